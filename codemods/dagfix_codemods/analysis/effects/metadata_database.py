"""The calls in a file that open a session on Airflow's metadata database."""

from __future__ import annotations

import ast

from dagfix_codemods.airflow.database import OPENS_SESSION, PROVIDE_SESSION
from dagfix_codemods.analysis.index.calls import callee, decorator_names, has_unpacked_arguments, parameter
from dagfix_codemods.analysis.index.project import Module


def opens_session(module: Module, call: ast.Call) -> bool:
    """Whether a call opens a database session, itself or by `@provide_session`, and is not passed one."""
    passed: list[int | str] = [*range(len(call.args)), *(each.arg for each in call.keywords if each.arg)]
    if name := module.qualified(call.func):
        return name in OPENS_SESSION and "session" not in passed
    target = callee(module, call)
    if not target or set(decorator_names(*target[:2])).isdisjoint(PROVIDE_SESSION):
        return False
    filled = (parameter(target, each) for each in passed)
    return not has_unpacked_arguments(call) and not any(arg and arg.arg == "session" for arg in filled)


def session_calls(module: Module) -> list[ast.Call]:
    names = sorted(module.calls_by_name.keys() & OPENS_SESSION)
    if module.project.containing("provide_session"):
        names.append("")
    calls = (call for name in names for call in module.calls_by_name.get(name, ()))
    return [call for call in calls if opens_session(module, call)]
