from airflow.models import Variable
from registry import register


def setting(key):
    return Variable.get(key)


@register
def sales():
    return 1
