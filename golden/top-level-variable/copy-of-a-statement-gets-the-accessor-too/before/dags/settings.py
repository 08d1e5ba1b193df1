from airflow.models import Variable

OWNER = "data"
REGION = Variable.get("region")
