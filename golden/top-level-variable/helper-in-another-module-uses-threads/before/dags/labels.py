from concurrent.futures import ThreadPoolExecutor

from airflow.models import Variable

ZONE = Variable.get("zone")


def label(number):
    return f"{ZONE}{number}"


def everything():
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(label, [1, 2]))
