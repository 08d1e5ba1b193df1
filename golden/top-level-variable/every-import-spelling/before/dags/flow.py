import airflow.models.variable
from airflow import DAG, models
from airflow.operators.bash import BashOperator

try:
    from airflow.sdk import Variable as Var
except ImportError:
    from airflow.models import Variable as Var

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command='echo "$A$B$C"',
        env={
            "A": Var.get("a"),
            "B": models.Variable.get("b"),
            "C": airflow.models.variable.Variable.get(key="c"),
        },
    )
