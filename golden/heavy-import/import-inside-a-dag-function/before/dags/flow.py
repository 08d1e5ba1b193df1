from airflow.decorators import dag, task


@dag(schedule=None)
def flow():
    import pandas as pd

    @task
    def total():
        return int(pd.Series([1]).sum())

    total()


flow()
