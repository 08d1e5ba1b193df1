"""What importing a module loads and costs. scripts/generate_import_costs.py writes the table.

A cost is a set of *parts*: rows of the table, such as `pandas` and `numpy` for `import pandas`. Two imports
share the parts that both load, so the cost of several imports is the union of their parts.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("import_costs.json")
#: Apart from the table, since few checks need it.
LOADERS = TABLE.with_name("submodule_loaders.json")
#: Ends the name of a part that is known to be heavy, and is not in the table.
UNMEASURED = "?"
_UNMEASURED_MS = 100

Parts = frozenset[str]


@cache
def measured_parts(module: str) -> Parts:
    """All that importing a dotted name loads, as far as the table knows."""
    rows = _table()["rows"]
    found = [name for name in enclosing(module) if name in rows]
    seen = set(found)
    for name in found:
        fresh = set(rows[name].split()[1:]) - seen
        seen |= fresh
        found += fresh
    return frozenset(seen)


@cache
def held_by_airflow(majors: frozenset[int]) -> Parts:
    """What the DAG processor has loaded before it reads any file, on any of these versions."""
    held = _table()["held"]
    return Parts().union(
        *(measured_parts(row) for major in majors for row in held[str(max(major, 2))].split())
    )


def milliseconds(parts: Iterable[str]) -> int:
    return sum(map(_own_milliseconds, parts))


def has_unmeasured(parts: Iterable[str]) -> bool:
    """Whether the time of these parts rests on a nominal figure."""
    return any(part.endswith(UNMEASURED) for part in parts)


def is_measured(module: str) -> bool:
    """Whether the table was made with the package of this dotted name installed."""
    return not _packages().isdisjoint(enclosing(module))


@cache
def is_namespace(package: str) -> bool:
    """Whether a package is a namespace: it only holds others, each of which is installed by itself."""
    return any(name.startswith(f"{package}.") for name in _packages())


def lists_submodules(package: str) -> bool:
    """Whether `unloaded_submodules` is complete for a package. The table stops at a depth."""
    is_shallow = package.count(".") < (3 if package.startswith("google.") else 2)
    return is_shallow and is_measured(package)


@cache
def unloaded_submodules(package: str) -> frozenset[str]:
    """The names of the modules in a package that neither importing it nor Airflow loads."""
    return frozenset(_table()["unloaded"].get(package, "").split())


def loads_submodule(module: str, submodule: str) -> bool:
    """Whether importing a dotted name is known to load a submodule, even one too cheap for a row."""
    parts = measured_parts(module)
    if any(submodule in enclosing(each) for each in (module, *parts)):
        return True
    is_near = any(part.startswith(f"{submodule.partition('.')[0]}.") for part in parts)
    return is_near and not parts.isdisjoint(_loaders().get(submodule, "").split())


def takes_only_keywords(function: str) -> bool:
    """Whether a dotted name is known to be an ordinary function whose only parameter is `**kwargs`."""
    module, _, name = function.rpartition(".")
    return name in _table()["functions"].get(module, "").split()


def hook_fetches_connection(name: str) -> bool | None:
    """Whether the constructor of a provider's hook does. None for a class that the table lacks."""
    hooks = _table()["hooks"]
    return True if name in hooks["fetch"].split() else False if name in hooks["lazy"].split() else None


@cache
def enclosing(module: str) -> tuple[str, ...]:
    """The modules that Python imports for a dotted name, in order: `a`, `a.b` and `a.b.c` for `a.b.c`."""
    names = module.split(".")
    return tuple(".".join(names[:end]) for end in range(1, len(names) + 1))


@cache
def _packages() -> frozenset[str]:
    return frozenset(_table()["packages"]["measured"].split())


@cache
def _own_milliseconds(part: str) -> int:
    row = _table()["rows"].get(part)
    return int(row.partition(" ")[0]) if row else _UNMEASURED_MS


@cache
def _loaders() -> dict[str, str]:
    loaders: dict[str, str] = json.loads(LOADERS.read_bytes())
    return loaders


@cache
def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = json.loads(TABLE.read_bytes())
    return table
