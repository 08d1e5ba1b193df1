from airflow import DAG
from airflow.operators.bash import BashOperator

REGISTRY = "{{ var.value.registry }}"
with DAG("flow", schedule=None):
    lines = ["{% raw %}", "echo docker ps --format '{{.Names}}'"]
    lines.append(f"echo docker images {REGISTRY}/etl")
    lines.append("{% endraw %}")
    BashOperator(task_id="images", bash_command="\n".join(lines))
