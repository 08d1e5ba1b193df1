from airflow import DAG
from airflow.operators.bash import BashOperator

# How long logs are kept.
DAYS = "{{ var.value.get('days', 30) }}"
HOST = "{{ var.json.config.host }}"

with DAG("flow", schedule=None):
    url = "db://{{ var.value.user }}:{{ var.value.port }}/x"
    BashOperator(task_id="url", bash_command="echo " + url + ".")
    BashOperator(task_id="days", bash_command="echo " + str(DAYS) + f" {DAYS} {HOST} .")
    BashOperator(task_id="long", bash_command="""echo "a"\necho '{{ var.value.user }}'.""")
