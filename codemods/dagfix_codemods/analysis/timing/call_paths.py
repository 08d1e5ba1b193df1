"""The call paths from a task's entry function to a given node, and the threads or services on them."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.calls import decorator_names, enclosing_class, lineage
from dagfix_codemods.analysis.index.project import Module, Site, mentions
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.regex import regex

THREADS = (
    "threading",
    "ThreadPool",
    "thread_map",
    "to_thread",
    "concurrent.futures",
    "multiprocessing.dummy",
    "run_in_executor",
)
#: Classes whose methods the scheduler, the triggerer or the web server calls.
_SERVICE_BASE = regex(r"airflow\..*(?:Timetable|Trigger|Link|Strategy|Executor|Backend|Dep)$")


def call_paths(reads: list[Site]) -> tuple[list[Site], list[Site]]:
    """The functions that hold these reads or lead to them at task time, and each read or call on the way."""
    # Outermost first, so that each answer serves the next.
    late = [site for site in reversed(_calls_above(reads)) if When.TASK in when(*site)]
    steps = [*reads, *reversed(late)]
    return list(dict.fromkeys(_functions_around(steps))), steps


def is_near_threads(module: Module) -> bool:
    """Whether a process that imports a module may also import a file that starts threads. A cheap filter."""
    project, graph = module.project, module.project.imports

    def find() -> set[str]:
        starters = project.containing(*THREADS)
        return set(starters).union(*map(graph.dependents, starters))

    threaded = project.fact("threaded", find)
    return bool(threaded) and not threaded.isdisjoint((module.path, *graph.dependents(module.path)))


def thread_starter(read: Site) -> Site | None:
    """Where a function that leads to a read is handed on, in a file that starts threads."""
    for function in _functions_around([read, *_calls_above([read])]):
        for role, site in callers(*function):
            if role is Role.ESCAPE and mentions(site.module, THREADS):
                return site
    return None


def service_function(reads: list[Site]) -> Site | None:
    """A function that leads to these reads and runs in an Airflow service, not in a task or a parse."""
    return next(filter(_runs_in_service, _functions_around([*reads, *_calls_above(reads)])), None)


def _runs_in_service(function: Site) -> bool:
    module, node = function
    owner = enclosing_class(module, node)
    return (
        module.path.endswith("airflow_local_settings.py")
        or any(name.endswith(".hookimpl") for name in decorator_names(module, node))
        or (isinstance(owner, ast.ClassDef) and any(map(_SERVICE_BASE.match, lineage(module, owner).outside)))
    )


def _calls_above(reads: list[Site]) -> list[Site]:
    calls: list[Site] = []
    seen, todo = set(), _functions_around(reads)
    for function in todo:
        if function not in seen:
            seen.add(function)
            sites = [
                site for role, site in callers(*function) if role in (Role.CALL, Role.ESCAPE, Role.NAMESAKE)
            ]
            calls += sites
            todo += _functions_around(sites)
    return calls


def _functions_around(sites: list[Site]) -> list[Site]:
    return [Site(module, function) for module, node in sites if (function := module.scopes.function(node))]
