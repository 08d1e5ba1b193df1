from airflow.decorators import dag
from airflow.operators.bash import BashOperator

for floor in ("ground", "first"):

    @dag(dag_id=f"shelves_{floor}", schedule=None)
    def shelves():
        BashOperator(task_id="work", bash_command="echo done")
