from airflow.models import Variable


def environment():
    return {"HOST": Variable.get("db_host"), "URL": f"db://{Variable.get('db_name')}/x"}


def environment_templates():
    """`environment` for operator arguments: Airflow fills it in when the task runs."""
    return {"HOST": "{{ var.value.db_host }}", "URL": "db://{{ var.value.db_name }}/x"}
