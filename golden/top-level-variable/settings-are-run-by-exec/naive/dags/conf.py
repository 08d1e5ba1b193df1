# Shared by the DAGs.

# Airflow only imports files that hold the words "airflow" and "dag".
