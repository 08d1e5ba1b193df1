from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def send(mode):
    target = "live" if mode == "on" else "sandbox"
    return BashOperator(task_id="send", bash_command=f"echo {target} {mode} .")


with DAG("flow", schedule=None):
    send(Variable.get("mode"))
