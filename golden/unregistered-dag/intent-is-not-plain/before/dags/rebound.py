from airflow import DAG
from airflow.operators.bash import BashOperator

dag = DAG("buses_day", schedule=None)
BashOperator(task_id="work", bash_command="echo done", dag=dag)

dag = DAG("buses_night", schedule=None)
BashOperator(task_id="work", bash_command="echo done", dag=dag)
