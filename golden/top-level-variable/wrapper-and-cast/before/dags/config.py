from airflow.models import Variable


def setting(name, fallback="none"):
    return Variable.get(name, default_var=fallback)


def number(name, fallback):
    return int(Variable.get(name, fallback))
