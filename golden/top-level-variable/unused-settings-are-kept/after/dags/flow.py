from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

from queues import (
    ORDERS_TEMPLATE,
    # RETURNS,  TODO uncomment once infra is ready
)


@lru_cache
def get_big_cluster():
    return {
        # sized for the nightly load
        "node": Variable.get("big_node"),
        "workers": 20,  # do not raise
        "conf": {"spark.sql.shuffle.partitions": 800},
    }


with DAG("flow", schedule=None):
    BashOperator(task_id="a", bash_command=f"echo {ORDERS_TEMPLATE} --all")
