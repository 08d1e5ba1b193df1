from airflow.models import Variable

REGION = Variable.get("region")


def region():
    return REGION
