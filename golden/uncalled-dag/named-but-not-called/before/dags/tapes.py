from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def tapes():
    BashOperator(task_id="work", bash_command="echo done")


if __name__ == "__main__":
    tapes().test()
