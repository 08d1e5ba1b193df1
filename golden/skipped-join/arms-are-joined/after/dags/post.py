from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator


def by_size():
    return "letter" if len("envelope") < 10 else "parcel"


with DAG("post", schedule=None):
    sort = BranchPythonOperator(task_id="sort", python_callable=by_size)
    letter = EmptyOperator(task_id="letter")
    parcel = EmptyOperator(task_id="parcel")
    deliver = EmptyOperator(
        task_id="deliver",
        retries=2,
        trigger_rule="none_failed_min_one_success",
    )
    sort >> [letter, parcel] >> deliver >> EmptyOperator(task_id="sign")
