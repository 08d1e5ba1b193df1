from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = {"email": ["a@b.c"]}
with DAG("a", schedule=None, default_args=ARGS) as dag:
    t = BashOperator(task_id="b", bash_command="true")
    t.email.append("z@b.c")
