from airflow.models import Variable

BUCKET = Variable.get("bucket")
OWNER = "x"
