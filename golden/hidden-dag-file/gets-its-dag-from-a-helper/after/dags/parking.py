from plans import make

# Airflow only imports files that hold the words "airflow" and "dag".

make("parking")
