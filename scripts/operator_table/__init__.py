"""The parts of generate_operators.py.

All but `environments` run inside each Airflow, so they keep to Python 3.8.
"""
