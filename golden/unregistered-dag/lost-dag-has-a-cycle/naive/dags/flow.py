from airflow import DAG
from airflow.operators.bash import BashOperator

for line in ("ring", "red"):
    dag = DAG(f"metro_{line}", schedule=None)
    out = BashOperator(task_id="out", bash_command="true", dag=dag)
    back = BashOperator(task_id="back", bash_command="true", dag=dag)
    out >> back
    if line == "ring":
        back >> out
    globals()[dag.dag_id] = dag
