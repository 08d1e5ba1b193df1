from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


class Base:
    def region(self):
        return Variable.get("region")

    def build(self):
        return BashOperator(task_id="b", bash_command=f"echo {self.region()} x")


class Us(Base):
    def region(self):
        return "us"


with DAG("flow", schedule=None):
    Us().build()
