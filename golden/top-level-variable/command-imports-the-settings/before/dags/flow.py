import sys
from pathlib import Path

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

from settings import region

SCRIPT = """import settings as s
print(s.REGION)"""

with DAG("flow", schedule=None):
    PythonOperator(task_id="region", python_callable=region)
    BashOperator(
        task_id="show",
        bash_command=f"cd {Path(__file__).parent} && {sys.executable} - <<'END'\n{SCRIPT}\nEND",
        env={"AIRFLOW_VAR_REGION": "north"},
        append_env=True,
    )
