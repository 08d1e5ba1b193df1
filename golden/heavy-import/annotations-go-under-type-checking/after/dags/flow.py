from typing import TYPE_CHECKING

from airflow import DAG
from airflow.decorators import task

if TYPE_CHECKING:
    import pandas as pd


def size(frame: "pd.DataFrame", other: "pd.Series | None" = None) -> int:
    return len(frame)


@task
def total(extra: "pd.Series | None" = None) -> dict[str, int]:
    import pandas as pd

    return {"rows": size(pd.DataFrame({"a": [1]}))}


with DAG("flow", schedule=None):
    total()
