from airflow.decorators import dag, task


@dag(schedule=None)
def flow():
    @task
    def total():
        import pandas as pd

        return int(pd.Series([1]).sum())

    total()


flow()
