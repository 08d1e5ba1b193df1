from airflow.decorators import dag, task
from airflow.models import Variable


@dag(schedule=None)
def d():
    """The landing bucket."""

    @task
    def a():
        bucket = Variable.get("bucket")

        return bucket

    a()


d()
