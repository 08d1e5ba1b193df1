from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

REGISTRY = Variable.get("registry")
with DAG("flow", schedule=None):
    lines = ["{% raw %}", "echo docker ps --format '{{.Names}}'"]
    lines.append(f"echo docker images {REGISTRY}/etl")
    lines.append("{% endraw %}")
    BashOperator(task_id="images", bash_command="\n".join(lines))
