from airflow.decorators import dag, task
from airflow.models import Variable


@dag(schedule=None)
def flow():
    @task
    def show():
        zone = Variable.get("zone")

        return zone

    show()


dag = flow()
