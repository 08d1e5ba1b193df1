from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator


@task.branch
def pick():
    return "round_" + min(["east", "west"])


@task
def report():
    return "done"


with DAG("rounds", schedule=None):
    choice = pick()
    end = report()
    for area in ("east", "west"):
        choice >> EmptyOperator(task_id=f"round_{area}") >> end
    report.override(task_id="weekly")()
