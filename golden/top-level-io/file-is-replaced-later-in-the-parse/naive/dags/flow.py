from airflow import DAG
from airflow.decorators import task
import shutil
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
PART = str(Path(tempfile.mkdtemp(), "part.csv"))
shutil.copy(HERE / "east.csv", PART)
shutil.copy(HERE / "west.csv", PART)


@task
def t():
    import pandas as pd

    east = pd.read_csv(PART)
    west = pd.read_csv(PART)

    return east.p.tolist(), west.p.tolist()


with DAG("flow", schedule=None):
    t()
