from airflow.models import Variable
from airflow.operators.bash import BashOperator

from .names import PREFIX


def step(name):
    return BashOperator(
        task_id=f"{PREFIX}_{name}", bash_command="true", queue=Variable.get("queue", "default")
    )
