from airflow.models import Variable
from airflow.operators.empty import EmptyOperator


def step(name, lane):
    return EmptyOperator(task_id=name, queue=Variable.get("lane", lane))
