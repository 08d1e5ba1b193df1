from airflow import DAG
from airflow.models import Variable

from factories import export

with DAG("flow", schedule=None):
    for table in ("trips", "stops"):
        export(table, Variable.get("bucket"))
