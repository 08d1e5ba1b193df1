from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = {"owner": "parks"}

for gate in ("north", "south"):
    if gate == "north":
        pass
    with DAG(f"gates_{gate}", schedule=None, default_args=ARGS):
        BashOperator(task_id="work", bash_command="echo done")
