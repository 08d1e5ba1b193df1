from airflow.models import Variable

BUCKET = Variable.get("b_bucket")
