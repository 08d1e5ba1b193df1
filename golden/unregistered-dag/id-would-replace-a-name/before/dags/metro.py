from airflow import DAG
from airflow.operators.bash import BashOperator

red = "echo done"

for line in ("red", "green"):
    dag = DAG(line, schedule=None)
    BashOperator(task_id="work", bash_command=red, dag=dag)
