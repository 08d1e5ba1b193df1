from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

CONFIG = Variable.get("config", deserialize_json=True)

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command=f"echo {CONFIG['db']['port']} {CONFIG['items']} {CONFIG.get('tier', 'low')} $A.",
        env={"A": str(CONFIG["on"])},
    )
