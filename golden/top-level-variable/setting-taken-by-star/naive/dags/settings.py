from airflow.models import Variable

def get_region():
    return Variable.get("region")
