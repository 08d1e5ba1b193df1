"""`dagfix doctor`: walks Airflow's path from a file to a DAG, and stops at what is in the way."""
