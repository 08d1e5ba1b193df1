"""Decides when a piece of code runs: at parse time, in a task, or outside Airflow."""

from __future__ import annotations

import ast
from enum import Flag, auto

from dagfix_codemods.airflow.names import DAG_DECORATOR, TASK_GROUP_DECORATOR
from dagfix_codemods.analysis.index.calls import decorator_names, last_name, task_kind_of
from dagfix_codemods.analysis.index.project import Module, Site, assume, known_answer, lasting, remembered
from dagfix_codemods.analysis.index.scopes import Function
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.class_users import class_users
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.uses.dynamic_imports import loaders_of


class When(Flag):
    """Every time at which a piece of code may run. Code that nothing reaches has none."""

    PARSE = auto()
    #: It is handed, while files are parsed, to code that we cannot follow.
    UNKNOWN = auto()
    TASK = auto()
    ISOLATED = auto()
    #: Under `__main__`, in a test, or in a script that nothing imports.
    OUTSIDE = auto()


NEVER = When(0)
MAYBE_PARSE = When.PARSE | When.UNKNOWN
_OF_ROLE = {Role.TASK: When.TASK, Role.HOOK: When.TASK, Role.ISOLATED: When.ISOLATED}


def when(module: Module, node: ast.AST) -> When:
    owner = _owner(module, node)
    return owner if isinstance(owner, When) else when_called(module, owner)


@remembered
def when_called(module: Module, function: Function) -> When:
    return _gather([(Site(module, function), False)])


@remembered
def builds_graph(module: Module, function: Function) -> bool:
    return any(name in (DAG_DECORATOR, TASK_GROUP_DECORATOR) for name in decorator_names(module, function))


def never_runs_in_airflow(module: Module, node: ast.AST) -> bool:
    """Whether a node is under `if __name__ == "__main__"` or `if TYPE_CHECKING`."""
    return node in _guarded(module)


@lasting
def _guarded(module: Module) -> set[ast.AST]:
    blocks = (each.body for each in module.scopes.nodes[ast.If] if _is_guard(each.test))
    return {node for block in blocks for statement in block for node in walk(statement)}


def _is_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return last_name(test) == "TYPE_CHECKING"


def _owner(module: Module, node: ast.AST) -> When | Function:
    """The time at which a node runs, or else the function whose calls decide that."""
    if never_runs_in_airflow(module, node) or _is_outside(module):
        return When.OUTSIDE
    function = module.scopes.function(node)
    if function is not None and not builds_graph(module, function):
        return function
    return When.UNKNOWN | When.TASK if _is_unimported(module) else When.PARSE


@remembered
def _is_outside(module: Module) -> bool:
    project, is_test = module.project, module.project.layout.is_test
    if not _is_unimported(module):
        return False
    return is_test(module.path) or all(is_test(each.importer) for each in loaders_of(project, module.path))


@remembered
def _is_unimported(module: Module) -> bool:
    """Whether nothing but a dynamic import can make Airflow run a file."""
    layout, path = module.project.layout, module.path
    if layout.is_scanned(path) or layout.is_plugin(path):
        return False
    return layout.is_test(path) or not module.project.imports.edges_to(path)


def _gather(todo: list[tuple[Site, bool]]) -> When:
    """Walks up the callers. The flag says that the way there went through code that we cannot follow."""
    found, seen = NEVER, set(todo)
    for (module, function), unsure in todo:
        known = known_answer(when_called, module, function)
        if known is not None:
            found |= _blur(known) if unsure else known
            continue
        direct, callers_above = _one_step_up(module, function, _counts_namesakes(module, function))
        if direct:
            found |= _blur(direct) if unsure else direct
        for site, is_blurred in callers_above:
            if (step := (site, unsure or is_blurred)) not in seen:
                seen.add(step)
                todo.append(step)
    return found


@remembered
def _one_step_up(module: Module, function: Function, namesakes: bool) -> tuple[When, list[tuple[Site, bool]]]:
    """The times that a function's own callers show, and the functions that hold the other callers."""
    reasons = callers(module, function)
    if not namesakes:
        reasons = [each for each in reasons if each.role is not Role.NAMESAKE]
        reasons += class_users(module, module.parents[function])
    found, above = NEVER, []
    for role, site in reasons:
        owner = _OF_ROLE.get(role) or _owner(*site)
        if isinstance(owner, When):
            found |= owner if role is Role.CALL else _blur(owner)
        else:
            above.append((Site(site.module, owner), role is not Role.CALL))
    return found, list(dict.fromkeys(above))


def _blur(time: When) -> When:
    return (time & ~When.PARSE) | When.UNKNOWN if When.PARSE in time else time


def _counts_namesakes(module: Module, function: Function) -> bool:
    """False for a method of a class that has no instance while files are parsed.

    A call of its name that is made then is of another class's method.
    """
    owner = module.parents[function]
    if type(owner) is not ast.ClassDef:
        return True
    has_any = Role.NAMESAKE in (caller.role for caller in callers(module, function))
    return not has_any or _instantiated_early(module, owner)


@remembered
def _instantiated_early(module: Module, owner: ast.ClassDef) -> bool:
    assume(_instantiated_early, module, owner, False)
    times = [_owner(*user.site) for user in class_users(module, owner)]
    sites = [Site(user.site.module, t) for user, t in zip(class_users(module, owner), times, strict=True)]
    direct = any(time is When.PARSE for time in times)
    return direct or bool(_gather([(s, False) for s in sites if not isinstance(s.node, When)]) & MAYBE_PARSE)


def is_task_body(module: Module, node: ast.AST) -> bool:
    """Whether a node is directly in a `@task` function. A shortcut that needs no look at other files."""
    function = module.scopes.function(node)
    return function is not None and task_kind_of(module, function) is not None
