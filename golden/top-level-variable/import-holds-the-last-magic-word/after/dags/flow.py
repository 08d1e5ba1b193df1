from kit import DAG, BashOperator

# Airflow only imports files that hold the words "airflow" and "dag".

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": "{{ var.value.zone }}"})
