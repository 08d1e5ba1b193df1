import sys
from pathlib import Path

from airflow import DAG
from airflow.operators.python import PythonOperator

sys.path.insert(0, str(Path(__file__).parent / "north"))

sys.path.insert(0, str(Path(__file__).parent / "south"))


def total():
    """Import `total` only when the task runs."""
    from fares import total as _total

    return _total()


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
