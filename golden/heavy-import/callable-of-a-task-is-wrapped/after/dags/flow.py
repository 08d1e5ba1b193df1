from airflow import DAG
from airflow.operators.python import BranchPythonOperator, PythonOperator


def pick(*op_args, **op_kwargs):
    """Import `ledgers.pick` only when the task runs."""
    import ledgers

    return ledgers.pick(*op_args, **op_kwargs)


def total(**context):
    """Import `total` only when the task runs."""
    from ledgers import total as _total

    return _total(**context)


def scaled(fare, run_id, factor):
    """Import `ledgers.scaled` only when the task runs."""
    import ledgers

    return ledgers.scaled(fare, run_id, factor)


# Sums up the day.
with DAG("flow", schedule=None):
    choose = BranchPythonOperator(task_id="choose", python_callable=pick, op_args=["total", "other"])
    choose >> [
        PythonOperator(task_id="total", python_callable=total, op_kwargs={"unit": "EUR"}),
        PythonOperator(task_id="other", python_callable=total, op_kwargs={"unit": "USD"}),
    ]
    PythonOperator(task_id="scaled", python_callable=scaled, op_args=[3], op_kwargs={"factor": 5})
