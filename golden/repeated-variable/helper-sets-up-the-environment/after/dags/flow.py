from copy import deepcopy

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from boot import load_env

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


def make(name):
    return BashOperator(
        task_id=name, bash_command="echo {{ task.queue }}", queue=cached_variable("lane", "default")
    )


load_env()

with DAG("flow", schedule=None):
    make("a")
    make("b")
