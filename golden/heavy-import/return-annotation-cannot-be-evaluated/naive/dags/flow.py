from __future__ import annotations

from airflow import DAG
from airflow.decorators import task


@task(multiple_outputs=True)
def means() -> dict[Year, np.float64]:
    import numpy as np

    return {2024: float(np.mean([1, 2]))}


class Year(int):
    pass


with DAG("flow", schedule=None):
    means()
