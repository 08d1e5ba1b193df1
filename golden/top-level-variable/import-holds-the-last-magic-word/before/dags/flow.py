from airflow.models import Variable
from kit import DAG, BashOperator

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": Variable.get("zone")})
