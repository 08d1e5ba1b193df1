from plans import make

make("parking")
# airflow dag
