"""The parts of generate_operators.py. All but `environments` run inside each Airflow, on Python 3.8 or later."""
