from airflow import DAG
from airflow.models import Variable
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

ZONE = Variable.get("zone")

with DAG("flow", schedule=None):
    SQLExecuteQueryOperator(
        task_id="ask",
        conn_id="store",
        sql=f"SELECT '{ZONE}' AS zone, :tier",
        parameters={"tier": Variable.get("tier")},
    )
