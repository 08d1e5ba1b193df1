from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def price():
    """What a ticket costs."""
    # Set by the finance team.
    RATE = float(Variable.get("rate", default_var="1.5"))  # a factor
    LIMITS = Variable.get("limits", deserialize_json=True)
    TOP = LIMITS["top"] * 2

    try:
        return RATE * TOP
    except TypeError:
        return None


with DAG("flow", schedule=None):
    price()
