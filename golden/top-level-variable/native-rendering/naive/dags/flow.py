from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

@task
def double(options):
    return options["width"] * 2


with DAG("flow", schedule=None, render_template_as_native_obj=True):
    double("{{ var.json.shape }}")
