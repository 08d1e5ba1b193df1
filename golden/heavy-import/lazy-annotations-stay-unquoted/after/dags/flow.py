from __future__ import annotations

from typing import TYPE_CHECKING, Any

from airflow import DAG
from airflow.decorators import task

if TYPE_CHECKING:
    import pandas as pd


def size(frame: pd.DataFrame) -> Any:
    return len(frame)


@task
def total():
    return size([1])


with DAG("flow", schedule=None):
    total()
