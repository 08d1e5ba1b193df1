"""The modules that Airflow itself imports late. Every parse pays for them, unless some file names them.

On Airflow 3, `@task` and the old path `airflow.operators.python` load the standard provider on first use.
On Airflow 2, each DAG is searched for sub-DAGs, which loads the base class of sensors.
"""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.cost.processor import plugin_files, pre_importers
from dagfix_codemods.analysis.index.project import Module, Project
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.regex import regex

#: Airflow 3 is never installed without this provider.
_PYTHON_OPERATORS = "airflow.providers.standard.operators.python"
_PYTHON_DECORATOR = "airflow.providers.standard.decorators.python"
STANDARD_MODULES = _PYTHON_OPERATORS, _PYTHON_DECORATOR
_OLD_PATH = "airflow.operators.python"
SENSOR_BASE, SENSOR_BASE_MS = "airflow.sensors.base", 1
#: From this many DAG files on, that is worth a line.
_MANY_FILES = 25
#: The kinds of `@task.kind` that extend `PythonOperator`.
_KINDS = ("python", "branch", "short_circuit", "virtualenv", "external_python")
_MAY_LOAD = regex(rf"@task\b(?:(?!\.)|\.(?:{'|'.join(_KINDS)})\b)|airflow\.operators\.python import")


def files_loading_late(project: Project) -> list[str]:
    """The scanned files that may, from their text."""
    paths = project.search(_MAY_LOAD, _MAY_LOAD.search) if project.settings.at_least(3) else ()
    return [path for path in paths if project.layout.is_scanned(path)]


def files_loading_sensors(project: Project) -> list[str]:
    """The DAG files that load the base class of sensors on each parse, if there are enough to matter."""

    def find() -> list[str]:
        layout, is_on_2 = project.layout, project.settings.at_least(2, 6) and not project.settings.may_be(3)
        if not is_on_2 or len(layout.scanned) < _MANY_FILES:
            return []
        holders = (*pre_importers(project), *map(project.text, plugin_files(project)))
        if any("sensor" in text or "airflow.decorators" in text for text in holders):
            return []
        paths = sorted(filter(layout.defines_dag, layout.scanned))
        return paths if len(paths) >= _MANY_FILES else []

    return project.fact("loading sensors", find)


def late_import(module: Module) -> tuple[ast.alias, str] | None:
    """A top-level import that leads to the provider, and the provider's module that it loads."""
    functions = (node for node in module.scopes.of if isinstance(node, Def))
    decorators = (getattr(each, "func", each) for node in functions for each in node.decorator_list)
    tasks: dict[Symbol | None, str] = {}
    for each in decorators:
        if isinstance(each, ast.Attribute) and each.attr in _KINDS:
            if module.qualified(each.value) == "airflow.task":
                tasks.setdefault(module.scopes.symbol_of.get(each.value), _PYTHON_OPERATORS)
        elif module.qualified(each) == "airflow.task":
            tasks[module.scopes.symbol_of.get(each)] = _PYTHON_DECORATOR
    for statement in module.tree.body:
        for alias in statement.names if isinstance(statement, ast.ImportFrom) else ():
            if alias.name != "*" and module.scopes.symbol_of[alias] in tasks:
                return alias, tasks[module.scopes.symbol_of[alias]]
            if getattr(statement, "module", "") == _OLD_PATH and alias.name.endswith("Operator"):
                return alias, _PYTHON_OPERATORS
    return None
