from airflow import DAG
from airflow.models import Variable
from airflow.operators.trigger_dagrun import TriggerDagRunOperator

with DAG("flow", schedule=None):
    TriggerDagRunOperator(task_id="next", trigger_dag_id="{{ var.value.next_dag }}")
