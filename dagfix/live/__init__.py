"""The commands that run the user's DAG files, in the user's own Airflow."""
