from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag("loans_due", schedule=None)
def loans(days=14, *, branch="main"):
    BashOperator(task_id="work", bash_command=COMMAND)


loans()
COMMAND = "echo done"

if __name__ == "__main__":
    print(COMMAND)
