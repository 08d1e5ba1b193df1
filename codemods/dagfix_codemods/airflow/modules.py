"""What can be imported from Airflow. scripts/generate_modules.py writes the answers to modules.json."""

from __future__ import annotations

import json
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dagfix_codemods.settings import Version

#: Names that Airflow 3 dropped, and what DAG files use in their place.
_SUCCESSORS = {
    "days_ago": "write a fixed date",
    "DummyOperator": "use `EmptyOperator`, from `airflow.providers.standard.operators.empty`",
    "SubDagOperator": "use a `TaskGroup`",
}
_TYPO = 0.85
#: The providers' classes have long names that differ little.
_TYPO_IN_PROVIDER = 0.97


class Lack(NamedTuple):
    #: The dotted name of the first part that is not there.
    missing: str
    remedy: str


def lack(module: str, name: str, version: Version) -> Lack | None:
    """Why `from module import name`, or with no name `import module`, fails. None if it works, or may."""
    if module.startswith("airflow.providers."):
        return _misspelt_operator(module, name)
    tables = _tables()
    if version.major not in tables or module.partition(".")[0] != "airflow":
        return None
    minor, own = tables[version.major]
    parts = [*module.split("."), *([name] if name not in ("", "*") else [])]
    if not (missing := _first_missing(own, parts, is_name=len(parts) > module.count(".") + 1)):
        return None
    owner, _, last = missing.rpartition(".")
    elsewhere = any(missing in table or last in table.get(owner, "").split() for _, table in tables.values())
    near = None if elsewhere else _nearest(last, _members(own, owner), _TYPO)
    # The table is of one minor version. In another, only a typo or a name of the other major is surely wrong.
    if version.minor not in (None, minor) and not (near or elsewhere):
        return None
    return Lack(missing, f"write `{near}` for `{last}`" if near else _advice(own, name, version.major))


def _first_missing(table: dict[str, str], parts: list[str], is_name: bool) -> str | None:
    for depth in range(2, len(parts) + 1):
        owner, dotted = ".".join(parts[: depth - 1]), ".".join(parts[:depth])
        if dotted in table:
            continue
        names = table[owner].split()
        unlisted = names == ["*"] or parts[depth - 1].startswith("_") or (depth > 4 and not is_name)
        named = is_name and depth == len(parts) and parts[-1] in names
        return None if unlisted or named else dotted
    return None


def _members(table: dict[str, str], module: str) -> list[str]:
    children = (name.rpartition(".") for name in table)
    return [*table[module].split(), *(last for owner, _, last in children if owner == module)]


def _advice(table: dict[str, str], name: str, major: int) -> str:
    if major >= 3 and name in _SUCCESSORS:
        return _SUCCESSORS[name]
    homes = [module for module, names in table.items() if name in names.split()]
    # A module that only uses a name has it too. Its home is the one that is named most like it.
    words = name.lower()
    preferred = ("airflow.sdk",) if major >= 3 else ("airflow", "airflow.decorators", "airflow.models")
    named = (home for home in homes if words.startswith(home.rpartition(".")[2].replace("_", "")))
    current = sorted(named, key=lambda home: ("providers" not in home, "contrib" in home, len(home)))
    home = next((each for each in preferred if each in homes), None) or next(iter(current), None)
    return (
        f"import `{name}` from `{home}`"
        if home
        else "import it from where this version, or a provider, has it"
    )


def _misspelt_operator(module: str, name: str) -> Lack | None:
    """Which providers are installed is unknown, so only a slip in a known operator's name is reported."""
    operators, dotted = _operators(), f"{module}.{name}"
    if not name[:1].isupper() or dotted in operators:
        return None
    near = _nearest(dotted, operators, _TYPO_IN_PROVIDER)
    # Providers add classes, and one that merely extends a known name is as likely new as misspelt.
    if near is None or abs(len(near) - len(dotted)) > 1 or any(c.isdigit() for c in set(near) ^ set(dotted)):
        return None
    home, _, correct = near.rpartition(".")
    return Lack(dotted, f"write `from {home} import {correct}`")


def _nearest(word: str, known: Iterable[str], cutoff: float) -> str | None:
    by_lower = {each.lower(): each for each in known}
    found = get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[found[0]] if found else None


@cache
def _tables() -> dict[int, tuple[int, dict[str, str]]]:
    """For each major: the minor that was read, and its modules with their names."""
    tables = json.loads(Path(__file__).with_name("modules.json").read_bytes())
    return {int(version[0]): (int(version[2:]), table) for version, table in tables.items()}


@cache
def _operators() -> frozenset[str]:
    return frozenset(json.loads(Path(__file__).with_name("operators.json").read_bytes()))
