from airflow.decorators import dag
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.operators.empty import EmptyOperator


@dag(schedule=None)
def daily():
    EmptyOperator(task_id="load")


daily()


@dag(schedule=None)
def office_hours():
    BranchDateTimeOperator(
        task_id="pick",
        follow_task_ids_if_true="day",
        follow_task_ids_if_false="night",
        target_lower=None,
        target_upper=None,
    )
