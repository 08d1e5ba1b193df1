from airflow.models import Variable


def advance(v):
    Variable.set("watermark", v)
