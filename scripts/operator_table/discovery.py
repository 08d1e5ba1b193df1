"""Find every operator class in this interpreter's Airflow, under every name that imports it."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_KINDS = {"operators", "sensors", "transfers"}
_BASES = {
    "airflow.models": ("BaseOperator",),
    "airflow.models.baseoperator": ("BaseOperator",),
    "airflow.sdk": ("BaseOperator", "BaseSensorOperator", "BaseBranchOperator"),
    "airflow.sdk.bases.branch": ("BaseBranchOperator",),
    "airflow.sdk.bases.operator": ("BaseOperator",),
    "airflow.sdk.bases.sensor": ("BaseSensorOperator",),
    "airflow.sensors.base": ("BaseSensorOperator",),
    "airflow.providers.common.compat.sdk": ("BaseOperator", "BaseSensorOperator"),
}


class Spelling(NamedTuple):
    name: str
    operator: type
    #: False for a name that a module merely imported for its own use.
    public: bool


def is_operator(value: object) -> bool:
    return isinstance(value, type) and any(base.__name__ == "BaseOperator" for base in value.__mro__)


def spellings(failures: dict[str, str]) -> Iterator[Spelling]:
    """Each name that gives an operator. Modules and names that do not import go into `failures`."""
    promised = {module: list(names) for module, names in _BASES.items()}
    for module in _operator_modules():
        namespace = _load(module, None, failures)
        members = dict(vars(namespace)) if namespace else {}
        operators = {name: value for name, value in members.items() if is_operator(value)}
        only_forwards = all(value.__module__ != module for value in operators.values())
        for name, value in operators.items():
            public = only_forwards or value.__module__ == module or value.__name__ != name
            yield Spelling(f"{module}.{name}", value, public and not name.startswith("_"))
        for old_module, names in members.get("__deprecated_classes", {}).items():
            old_module = old_module if old_module.startswith("airflow.") else f"{module}.{old_module}"
            promised.setdefault(old_module, []).extend(names)
        # 1.10 also offers the classes of a package's modules from the package itself.
        for name, home in members.get("_attribute_modules", {}).items():
            value = _load(f"{module}.{home}", name, failures)
            if is_operator(value):
                yield Spelling(f"{module}.{name}", value, True)
        promised.setdefault(module, []).extend(set(members.get("__all__", ())) - set(members))
    for module, names in promised.items():
        for name in names:
            value = _load(module, name, failures)
            if is_operator(value):
                yield Spelling(f"{module}.{name}", value, True)


def _operator_modules() -> Iterator[str]:
    root = Path(importlib.import_module("airflow").__path__[0])
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        if _KINDS.intersection(parts) and not any("example" in part for part in parts):
            yield ".".join(("airflow", *parts)).replace(".__init__", "")


def _load(module: str, name: str | None, failures: dict[str, str]) -> Any:
    try:
        loaded = importlib.import_module(module)
        return getattr(loaded, name) if name else loaded
    except Exception as error:
        failures[f"{module}.{name}" if name else module] = f"{type(error).__name__}: {error}"
        return None
