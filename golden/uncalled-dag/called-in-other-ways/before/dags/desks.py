from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def desks():
    BashOperator(task_id="work", bash_command="echo done")


@dag(schedule=None)
def chairs():
    BashOperator(task_id="work", bash_command="echo done")


@dag(schedule=None)
def lamps():
    BashOperator(task_id="work", bash_command="echo done")


def factory():
    @dag(schedule=None)
    def rugs():
        BashOperator(task_id="work", bash_command="echo done")

    return rugs


for build in (chairs, lamps):
    build()

factory()()
dag = desks()
