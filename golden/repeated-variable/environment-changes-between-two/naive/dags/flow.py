import os
from copy import deepcopy

from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

_UNSET = object()
_fetched = {}


def cached_variable(key, default_var=_UNSET, deserialize_json=False):
    """Like Variable.get, but asks for each key only once."""
    slot = (key, deserialize_json)
    if default_var is _UNSET and _fetched.get(slot, _UNSET) is _UNSET:
        _fetched[slot] = Variable.get(key, deserialize_json=deserialize_json)
    elif slot not in _fetched:
        _fetched[slot] = Variable.get(key, _UNSET, deserialize_json)
    return default_var if _fetched[slot] is _UNSET else deepcopy(_fetched[slot])


os.environ["AIRFLOW_VAR_LANE"] = "slow"
first = cached_variable("lane")
os.environ["AIRFLOW_VAR_LANE"] = "fast"

with DAG("flow", schedule=None, tags=[first]):
    for name in "ab":
        EmptyOperator(task_id=name, queue=cached_variable("lane"))
