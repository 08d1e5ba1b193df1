from airflow.decorators import dag, task
from airflow.models import Variable


@dag(schedule=None)
def flow():
    zone = Variable.get("zone")

    @task
    def show():
        return zone

    show()


dag = flow()
