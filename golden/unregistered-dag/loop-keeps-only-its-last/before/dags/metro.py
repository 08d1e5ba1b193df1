from airflow import DAG
from airflow.operators.bash import BashOperator

for line in ("red", "green", "blue"):
    dag = DAG(f"metro_{line}", schedule=None)
    BashOperator(task_id="work", bash_command="echo done", dag=dag)
