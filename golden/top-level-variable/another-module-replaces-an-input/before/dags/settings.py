from airflow.models import Variable

SUFFIX = "-early"
NAME = Variable.get("zone") + SUFFIX
