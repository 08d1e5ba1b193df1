from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command="echo {{ var.json.config.db.port }} {{ var.json.config['items'] }} {{ var.json.config.get('tier', 'low') }} $A.",
        env={"A": "{{ var.json.config.on }}"},
    )
