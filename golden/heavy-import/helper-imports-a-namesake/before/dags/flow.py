import sys
from pathlib import Path

from airflow import DAG
from airflow.operators.python import PythonOperator

sys.path.insert(0, str(Path(__file__).parent / "north"))
from fares import total

sys.path.insert(0, str(Path(__file__).parent / "south"))

with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
