from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

FLAGS = ["--zone", Variable.get("zone")]


@task
def show():
    return FLAGS


FLAGS.append("--dry-run")


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command="echo " + " ".join(FLAGS) + " .")
