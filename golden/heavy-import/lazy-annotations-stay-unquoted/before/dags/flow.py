from __future__ import annotations

from typing import Any

import pandas as pd
from airflow import DAG
from airflow.decorators import task


def size(frame: pd.DataFrame) -> Any:
    return len(frame)


@task
def total():
    return size([1])


with DAG("flow", schedule=None):
    total()
