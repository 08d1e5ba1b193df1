from airflow import DAG
from airflow.operators.python import PythonOperator


def total(**context):
    from ledgers import total as _total

    return _total(**context)


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
