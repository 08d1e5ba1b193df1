from airflow import DAG
from airflow.operators.bash import BashOperator

CFG = [{"n": "a", "on": True}, {"n": "b", "on": False}, {"n": "c", "on": True}]
for c in CFG:
    dag = DAG(f"load_{c['n']}", schedule=None)
    if not c["on"]:
        continue
    BashOperator(task_id="b", bash_command="true", dag=dag)
