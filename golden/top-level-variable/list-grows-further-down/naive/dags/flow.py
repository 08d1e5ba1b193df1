from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

FLAGS = ["--zone", "{{ var.value.zone }}"]


@task
def show():
    return ["--zone", Variable.get("zone")]


FLAGS.append("--dry-run")


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command="echo " + " ".join(FLAGS) + " .")
