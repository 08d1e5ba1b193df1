from airflow.decorators import dag
from airflow.decorators import task
from airflow.models import Variable

REGION = Variable.get("region")

for team in ["a", "b"]:

    @dag(dag_id=team, schedule=None)
    def p():
        path = REGION + "/" + team

        @task
        def f():
            return path

        f()

    p()
