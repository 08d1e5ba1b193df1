from airflow.models import Variable

BUCKET = Variable.get("a_bucket")
