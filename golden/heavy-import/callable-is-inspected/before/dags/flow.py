from airflow import DAG
from airflow.operators.python import PythonOperator
from ledgers import total

with DAG("flow", schedule=None):
    count = PythonOperator(task_id="total", python_callable=total)
    count.doc_md = count.python_callable.__doc__
