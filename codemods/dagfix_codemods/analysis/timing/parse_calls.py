"""The functions that surely run while a DAG file is parsed, and whether more than once."""

from __future__ import annotations

import ast
from collections import Counter

from dagfix_codemods.analysis.index.calls import CACHE_DECORATORS, callee, decorator_names, unknown_decorators
from dagfix_codemods.analysis.index.control_flow import in_loop
from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.scopes import Function
from dagfix_codemods.analysis.timing.loading import (
    loads,
)
from dagfix_codemods.analysis.timing.when import never_runs_in_airflow

#: A file and the line of a `def` in it. Line 0 is the file's top level.
Place = tuple[str, int]
MANY = 2


def place_of(module: Module, function: Function | None) -> Place:
    return module.path, function.lineno if function else 0


def runs_while_parsing(project: Project, dag_file: str) -> Counter[Place]:
    """How often each function runs: once, or at least MANY times."""

    def add_up() -> Counter[Place]:
        total: Counter[Place] = Counter()
        for path in (dag_file, *loads(project, dag_file)):
            total.update(runs_on_import(project, path))
        return total

    return project.fact(("runs while parsing", dag_file), add_up)


def runs_on_import(project: Project, path: str) -> Counter[Place]:
    """The functions that importing one file surely runs."""
    return project.fact(("runs", path), lambda: _runs_on_import(project, path))


def _runs_on_import(project: Project, path: str) -> Counter[Place]:
    runs: Counter[Place] = Counter()
    module = project.module_or_none(path)
    todo = [(Site(module, None), 1)] if module else []
    for (owner, function), times in todo:
        place = place_of(owner, function)
        times = min(times, MANY - runs[place])
        if times == 0:
            continue
        runs[place] += times
        todo += ((target, max(times, each)) for target, each in _called_by(owner, function))
    return runs


@remembered
def _called_by(module: Module, function: Function | None) -> list[tuple[Site, int]]:
    """The function that each call in a function or at the top level surely runs, and how often."""
    return [
        (Site(target.module, target.function), MANY if in_loop(module, call) else 1)
        for call in module.scopes.calls_in.get(function, ())
        if (target := callee(module, call))
        and not never_runs_in_airflow(module, call)
        and not unknown_decorators(*target[:2])
    ]


def runs_once(module: Module, function: Function) -> bool:
    """Whether a function has a cache and no parameters."""
    caches = not CACHE_DECORATORS.isdisjoint(decorator_names(module, function))
    return caches and not ast.unparse(function.args)
