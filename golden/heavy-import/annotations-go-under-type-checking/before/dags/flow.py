import pandas as pd
from airflow import DAG
from airflow.decorators import task


def size(frame: pd.DataFrame, other: "pd.Series | None" = None) -> int:
    return len(frame)


@task
def total(extra: pd.Series | None = None) -> dict[str, int]:
    return {"rows": size(pd.DataFrame({"a": [1]}))}


with DAG("flow", schedule=None):
    total()
