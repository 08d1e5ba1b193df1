from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator


def describe(port):
    return repr(port)


with DAG("flow", schedule=None, **Variable.get("options", deserialize_json=True)):
    PythonOperator(task_id="describe", python_callable=describe, op_args=[Variable.get("port")])
