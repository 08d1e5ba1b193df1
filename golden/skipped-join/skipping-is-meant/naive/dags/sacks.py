from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator


@task.branch
def weigh(kilos):
    return ["lift", "label"] if kilos > 20 else "carry"


with DAG("sacks", schedule=None):
    lift = EmptyOperator(task_id="lift")
    label = EmptyOperator(task_id="label")
    carry = EmptyOperator(task_id="carry")
    load = EmptyOperator(task_id="load", trigger_rule="none_failed_min_one_success")
    tidy = EmptyOperator(task_id="tidy", trigger_rule="all_done")
    weigh(5) >> [lift, label, carry]
    [lift, label, EmptyOperator(task_id="open_the_van")] >> load
    [load, carry] >> EmptyOperator(task_id="leave", trigger_rule="none_failed_min_one_success")
    lift >> tidy
    [tidy, label] >> EmptyOperator(task_id="invoice")
