from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from settings import get_region

with DAG("flow", schedule=None):
    part = f"{get_region()[:2]}/{{{{ var.value.count | int(not_a_number) }}}}"

    @lru_cache
    def get_part():
        return f"{get_region()[:2]}/{int(Variable.get('count'))}"

    BashOperator(task_id="shell", bash_command="echo $PART .", env={"PART": part})
    PythonOperator(task_id="python", python_callable=lambda: get_part())
