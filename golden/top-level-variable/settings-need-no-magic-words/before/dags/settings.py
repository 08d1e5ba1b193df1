"""Settings that all DAGs share."""

from airflow.models import Variable

BUCKET = Variable.get("bucket")
OWNER = "x"
