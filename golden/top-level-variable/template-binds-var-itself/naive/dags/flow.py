from airflow import DAG
from airflow.operators.bash import BashOperator

E = "{{ var.value.env }}"
with DAG("flow", schedule=None):
    BashOperator(
        task_id="b",
        bash_command="{% for var in ['a', 'b'] %} echo {{ var }} " + E + "; {% endfor %}",
    )
