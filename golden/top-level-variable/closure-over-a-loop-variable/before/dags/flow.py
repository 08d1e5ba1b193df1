from airflow.decorators import dag
from airflow.decorators import task
from airflow.models import Variable

for team in ["a", "b"]:

    @dag(dag_id=team, schedule=None)
    def p():
        path = Variable.get("region") + "/" + team

        @task
        def f():
            return path

        f()

    p()
