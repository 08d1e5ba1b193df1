from airflow import DAG
from airflow.decorators import task
import shutil
import tempfile
from pathlib import Path
import pandas as pd

HERE = Path(__file__).parent
PART = str(Path(tempfile.mkdtemp(), "part.csv"))
shutil.copy(HERE / "east.csv", PART)
east = pd.read_csv(PART)
shutil.copy(HERE / "west.csv", PART)
west = pd.read_csv(PART)


@task
def t():
    return east.p.tolist(), west.p.tolist()


with DAG("flow", schedule=None):
    t()
