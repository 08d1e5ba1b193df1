"""Airflow imports every DAG file about every 30 seconds, and with it everything that the file imports."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.packages import heavy_package
from dagfix_codemods.analysis.module import Module
from dagfix_codemods.analysis.timing import builds_graph, never_runs_in_airflow
from dagfix_codemods.model import Finding, Fix, Refusal, Rule
from dagfix_codemods.planning.imports import imported_name, move_import

NAME = "heavy-import"
#: Pod specs and mounts are arguments of tasks, so needing these while parsing is good code.
_DESCRIBES_TASKS = ("kubernetes", "docker")


def check(module: Module) -> Iterator[Finding]:
    for statement in module.scopes.imports:
        for alias in statement.names:
            written = alias.name if isinstance(statement, ast.Import) else f"{statement.module}.{alias.name}"
            package = heavy_package(written, module.settings)
            if not package or not _runs_on_every_parse(module, statement) or not imported_name(module, alias):
                continue
            remedy: Fix | Refusal
            if alias.name == "*":
                reason = "a function cannot hold `import *`"
                remedy = Refusal("star-import", reason, "import the names that the file needs one by one")
            else:
                remedy = move_import(module, module.scopes.symbol_of[alias])
            if isinstance(remedy, Refusal) and package in _DESCRIBES_TASKS:
                continue
            yield module.finding(NAME, alias, written, f"{package} is imported on every parse", remedy)


def _runs_on_every_parse(module: Module, statement: ast.stmt) -> bool:
    function = module.scopes.function(statement)
    return (function is None or builds_graph(module, function)) and not never_runs_in_airflow(
        module, statement
    )


RULE = Rule(NAME, "A heavy package is imported while DAG files are parsed", check)
