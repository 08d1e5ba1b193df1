"""Fetches each Airflow Variable once while a file is parsed, however often it is asked for.

Only for code that runs at parse time. In a task, call Variable.get.
"""

import os
from copy import deepcopy

from airflow.models import Variable

_UNSET = object()
_fetched = {}


def cached_variable(key, default_var=_UNSET, deserialize_json=False):
    """Like Variable.get, but asks for each key only once."""
    slot = (os.getpid(), key, deserialize_json)  # a forked process starts afresh
    if default_var is _UNSET and _fetched.get(slot, _UNSET) is _UNSET:
        _fetched[slot] = Variable.get(key, deserialize_json=deserialize_json)
    elif slot not in _fetched:
        _fetched[slot] = Variable.get(key, _UNSET, deserialize_json)
    return default_var if _fetched[slot] is _UNSET else deepcopy(_fetched[slot])
