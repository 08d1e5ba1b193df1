from airflow.models import Variable

BUCKET = Variable.get("bucket")
