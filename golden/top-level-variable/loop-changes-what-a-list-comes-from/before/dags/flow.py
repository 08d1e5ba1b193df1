from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

CONFIG = Variable.get("export", deserialize_json=True)
TABLES = CONFIG["tables"]
NAMES = [table["name"] for table in TABLES]


def summary():
    return NAMES


@task
def load():
    for table in TABLES:
        table["name"] = "stg_" + table["name"]
    return summary()


with DAG("flow", schedule=None):
    load()
