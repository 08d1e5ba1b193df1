from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

R = Variable.get("region")
with DAG("flow", schedule=None) as d:
    BashOperator(task_id="b", bash_command=f"echo {R} x")
for job in d.tasks:
    job.doc_md = f"Runs `{job.bash_command}`"
