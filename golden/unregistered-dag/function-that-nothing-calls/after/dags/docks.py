from airflow import DAG
from airflow.operators.bash import BashOperator


def make_docks():
    dag = DAG("docks", schedule=None)
    BashOperator(task_id="work", bash_command="echo done", dag=dag)
    return dag


docks_dag = make_docks()
