import zones
from airflow import DAG
from airflow.operators.python import PythonOperator


def add_south(settings):
    settings.NAMES.append("south")


add_south(zones)


def total():
    """Import `total` only when the task runs."""
    from fares import total as _total

    return _total()


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
