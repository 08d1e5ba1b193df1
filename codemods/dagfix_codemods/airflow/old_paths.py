"""Airflow 2's old import paths, such as `airflow.hooks.S3_hook`. scripts/generate_old_paths.py lists them.

Such a module is empty until a name is taken from it, and then imports the provider that has the name now.
So the DAG processor's pre-import of it loads nothing, and every parse pays for the provider.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("old_paths.json")
#: The first Airflow whose old paths lead where the table says.
TABLE_HOLDS_FROM = 2, 7
_PACKAGES = ("airflow.contrib.", "airflow.hooks.", "airflow.operators.", "airflow.sensors.")


def current_path(module: str, name: str) -> str:
    """The module that `from module import name` loads the name from."""
    if name == "*" or not module.startswith(_PACKAGES):
        return module
    return _table().get(module) or _table().get(f"{module}.{name}", module)


@cache
def _table() -> dict[str, str]:
    table: dict[str, str] = json.loads(TABLE.read_bytes())
    return table
