from airflow.models import Variable

REGION = Variable.get("region")
