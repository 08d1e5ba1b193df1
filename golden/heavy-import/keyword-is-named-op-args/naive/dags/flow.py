from airflow import DAG
from airflow.operators.python import PythonOperator


def total(*op_args, **op_kwargs):
    """Import `total` only when the task runs."""
    from fares import total as _total

    return _total(*op_args, **op_kwargs)


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total, op_args=[1], op_kwargs={"op_args": 2})
