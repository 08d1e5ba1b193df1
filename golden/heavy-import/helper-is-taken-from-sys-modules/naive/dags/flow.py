from airflow import DAG
from airflow.operators.python import PythonOperator
from registry import loaded


def total():
    """Import `total` only when the task runs."""
    from fares import total as _total

    return _total()


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
    PythonOperator(task_id="loaded", python_callable=loaded, retries=loaded())
