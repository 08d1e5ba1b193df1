import ledgers
from airflow import DAG
from airflow.operators.python import BranchPythonOperator, PythonOperator
from ledgers import total

# Sums up the day.
with DAG("flow", schedule=None):
    choose = BranchPythonOperator(task_id="choose", python_callable=ledgers.pick, op_args=["total", "other"])
    choose >> [
        PythonOperator(task_id="total", python_callable=total, op_kwargs={"unit": "EUR"}),
        PythonOperator(task_id="other", python_callable=total, op_kwargs={"unit": "USD"}),
    ]
    PythonOperator(task_id="scaled", python_callable=ledgers.scaled, op_args=[3], op_kwargs={"factor": 5})
