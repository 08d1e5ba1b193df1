from __future__ import annotations

import numpy as np
from airflow import DAG
from airflow.decorators import task


@task
def means() -> dict[Year, np.float64]:
    return {2024: float(np.mean([1, 2]))}


class Year(int):
    pass


with DAG("flow", schedule=None):
    means()
