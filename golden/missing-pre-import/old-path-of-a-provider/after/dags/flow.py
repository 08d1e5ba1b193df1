# Named here so that Airflow's DAG processor imports it once, and not on every parse.
import airflow.providers.http.sensors.http  # noqa: F401
from airflow import DAG
from airflow.sensors.http_sensor import HttpSensor

with DAG("flow", schedule=None):
    HttpSensor(task_id="ping", endpoint="health")
