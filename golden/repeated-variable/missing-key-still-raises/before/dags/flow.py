from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

def lane():
    try:
        return Variable.get("lane")
    except Exception:
        return "slow"


with DAG("flow", schedule=None):
    for name in ("a", "b"):
        EmptyOperator(task_id=name, queue=lane(), pool=Variable.get("pool"))
