from airflow import DAG
from airflow.sensors.http_sensor import HttpSensor

with DAG("flow", schedule=None):
    HttpSensor(task_id="ping", endpoint="health")
