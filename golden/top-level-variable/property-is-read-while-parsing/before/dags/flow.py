from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

LANE = Variable.get("lane")


class Site:
    @property
    def lane(self):
        return LANE


with DAG("flow", schedule=None):
    EmptyOperator(task_id="idle", queue=Site().lane)
