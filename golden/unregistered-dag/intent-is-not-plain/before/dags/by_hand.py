from airflow import DAG
from airflow.operators.bash import BashOperator

if __name__ == "__main__":
    with DAG("trial", schedule=None):
        BashOperator(task_id="work", bash_command="echo done")
