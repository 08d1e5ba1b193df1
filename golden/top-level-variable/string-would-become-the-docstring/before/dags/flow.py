from airflow.decorators import dag, task
from airflow.models import Variable


@dag(schedule=None)
def d():
    bucket = Variable.get("bucket")
    """The landing bucket."""

    @task
    def a():
        return bucket

    a()


d()
