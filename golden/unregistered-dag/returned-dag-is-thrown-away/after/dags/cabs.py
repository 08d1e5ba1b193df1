from airflow import DAG
from airflow.operators.bash import BashOperator


def make(name):
    dag = DAG(name, schedule=None)
    BashOperator(task_id="work", bash_command="echo done", dag=dag)
    return dag


cabs_dag = make("cabs")
vans = make("vans")
