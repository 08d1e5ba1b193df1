from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator, Variable


class Login(BaseOperator):
    template_fields = ("password",)

    def __init__(self, password, **kwargs):
        super().__init__(**kwargs)
        self.password = password

    def execute(self, context):
        return [value for value in vars(self).values() if isinstance(value, str)]


@task
def report(settings):
    print(settings)


with DAG("flow", schedule=None):
    report(Login(task_id="login", password=Variable.get("password")).output)
