from airflow.models import Variable


def environment():
    return {"HOST": Variable.get("db_host"), "URL": f"db://{Variable.get('db_name')}/x"}
