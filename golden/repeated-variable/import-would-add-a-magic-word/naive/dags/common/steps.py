from airflow.operators.bash import BashOperator

from dags.variable_cache import cached_variable
from .names import PREFIX


def step(name):
    return BashOperator(
        task_id=f"{PREFIX}_{name}", bash_command="true", queue=cached_variable("queue", "default")
    )
