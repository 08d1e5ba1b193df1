from airflow.models import Variable

OWNER = "ops"
LANE = Variable.get("lane")
