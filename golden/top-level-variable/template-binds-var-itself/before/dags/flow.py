from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

E = Variable.get("env")
with DAG("flow", schedule=None):
    BashOperator(
        task_id="b",
        bash_command="{% for var in ['a', 'b'] %} echo {{ var }} " + E + "; {% endfor %}",
    )
