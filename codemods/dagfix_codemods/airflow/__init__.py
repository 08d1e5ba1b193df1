"""What is true of Airflow, by version."""
