from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

ZONE = Variable.get("zone")
ROOT = "/data/" + ZONE
FLAGS = ["--zone", ZONE, "--quiet"]

with DAG("flow", schedule=None):
    BashOperator(task_id="plus", bash_command="echo " + ROOT + "/in")
    BashOperator(task_id="percent", bash_command="echo %s-%s." % (ZONE, "a"))
    BashOperator(task_id="format", bash_command="echo {z}:{z}.".format(z=ZONE))
    BashOperator(task_id="join", bash_command="echo " + " ".join(FLAGS) + " .")
    BashOperator(task_id="direct", bash_command=f"echo {Variable.get('city')} .")
