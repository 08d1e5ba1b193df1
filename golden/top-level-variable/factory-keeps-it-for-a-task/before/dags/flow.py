from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

def step(zone):
    def show():
        return zone

    return PythonOperator(task_id="show", python_callable=show)


with DAG("flow", schedule=None):
    step(Variable.get("zone"))
