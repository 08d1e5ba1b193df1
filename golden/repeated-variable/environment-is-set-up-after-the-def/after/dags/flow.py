import os
from copy import deepcopy

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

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


def make(t):
    return BashOperator(task_id=t, bash_command="true", pool=cached_variable("pool"))


os.environ.setdefault("AIRFLOW_VAR_POOL", "default_pool")
with DAG("flow", schedule=None):
    make("a")
    make("b")
