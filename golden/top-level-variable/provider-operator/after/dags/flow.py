from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

ZONE = "{{ var.value.zone }}"

with DAG("flow", schedule=None):
    SQLExecuteQueryOperator(
        task_id="ask",
        conn_id="store",
        sql=f"SELECT '{ZONE}' AS zone, :tier",
        parameters={"tier": "{{ var.value.tier }}"},
    )
