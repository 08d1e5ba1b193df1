from airflow import DAG

from factories import export

with DAG("flow", schedule=None):
    for table in ("trips", "stops"):
        export(table, "{{ var.value.bucket }}")
