from airflow.models import Variable
from airflow.operators.python import PythonOperator


def current():
    return Variable.get("lane")


def step(name):
    retries = Variable.get("retries", deserialize_json=True)[name]
    return PythonOperator(task_id=name, python_callable=current, retries=retries, queue=Variable.get("lane"))
