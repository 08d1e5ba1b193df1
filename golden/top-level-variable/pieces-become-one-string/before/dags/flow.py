from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

# How long logs are kept.
DAYS = Variable.get("days", 30)
CONFIG = Variable.get("config", deserialize_json=True)
HOST = CONFIG["host"]

with DAG("flow", schedule=None):
    url = "db://" + Variable.get("user") + ":" + Variable.get("port") + "/x"
    BashOperator(task_id="url", bash_command="echo " + url + ".")
    BashOperator(task_id="days", bash_command="echo " + str(DAYS) + f" {DAYS} {HOST} .")
    BashOperator(task_id="long", bash_command="""echo "a"\necho '""" + Variable.get("user") + """'.""")
