from airflow import DAG
from airflow.operators.bash import BashOperator

red = "echo done"

for line in ("red", "green"):
    dag = DAG(line, schedule=None)
    globals()[dag.dag_id] = dag
    BashOperator(task_id="work", bash_command=red, dag=dag)
