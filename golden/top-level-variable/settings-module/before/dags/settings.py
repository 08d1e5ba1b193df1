"""Shared settings."""

from airflow.models import Variable

OWNER = "ops"
REGION = Variable.get("region")
COUNT = int(Variable.get("count", 3))
