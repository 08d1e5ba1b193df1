from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator
from airflow.operators.bash import BashOperator
from airflow.sensors.bash import BashSensor


@task
def count():
    return 3


with DAG("lockers", schedule=None):
    BashSensor(task_id="wait", bash_command="true") >> count() >> EmptyOperator(task_id="gap")
    BashOperator(task_id="open", bash_command="echo open")
    BashOperator(task_id="shut", bash_command="echo shut", execution_timeout=None)
