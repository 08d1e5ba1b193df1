from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None) as dag:
    BashOperator(task_id="show", bash_command="echo {{ var.value.zone }}")

for each in dag.tasks:
    each.doc_md = "\n".join(f"{name}: {getattr(each, name)}" for name in each.template_fields)
