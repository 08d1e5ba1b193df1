from airflow import DAG

from operators import Export

with DAG("flow", schedule=None):
    Export(
        task_id="export", table="{{ var.value.table }}", bucket="{{ var.value.bucket }}"
    )
