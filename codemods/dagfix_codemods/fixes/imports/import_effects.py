"""What an import statement is there for, besides the functions that read its name."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable

from dagfix_codemods.analysis.cost.imports import import_of
from dagfix_codemods.analysis.index.annotations import annotation_around, quoted_names
from dagfix_codemods.analysis.index.calls import operator_name, passed_to
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.libraries.packages import imported_for_effect, names_registered_by

CALLABLE = "python_callable"
#: These call their function in the task's own process, and do no more with it.
_CALLERS = tuple(
    f"airflow.{name}"
    for name in ("PythonOperator", "BranchPythonOperator", "ShortCircuitOperator", "PythonSensor")
)


def is_unread(module: Module, alias: ast.alias) -> bool:
    symbol = module.scopes.symbol_of.get(alias)
    return symbol is not None and not symbol.reads and symbol.name not in quoted_names(module)


def is_imported_for_effect(module: Module, alias: ast.alias) -> bool:
    """Whether the package is known to register something, or an unread name is marked as wanted."""
    if imported_for_effect(import_of(module, alias).name):
        return True
    if not is_unread(module, alias):
        return False
    marked = re.search(r"noqa(?!:)|F401|unused-import|W0611", module.source.line(alias.lineno))
    return bool(marked) or alias.asname == alias.name or module.path.endswith("__init__.py")


def user_of_registered_name(
    module: Module, imported: Iterable[str], homes: Collection[ast.AST]
) -> Site | None:
    """Code outside the `homes` that asks a package, by text, for what these imports may register with it."""
    project = module.project
    words = tuple(word for name in imported for word in names_registered_by(name))
    near = (
        path
        for path in (project.containing(*words) if words else ())
        if project.imports.meet(path, module.path)
    )
    for other in project.live_modules(near):
        for text, nodes in strings(other).items():
            for node in nodes if text.removesuffix("_r") in words else ():
                if not any(above in homes for above, _ in other.scopes.ancestors(node)):
                    return Site(other, node)
    return None


def task_callable(module: Module, read: ast.expr) -> ast.expr | None:
    """The name or dotted name that starts with a read, if a stock operator gets it as its function."""
    while isinstance(parent := module.parents[read], ast.Attribute):
        read = parent
    call, way = passed_to(module, read) or (None, None)
    return read if call and way == CALLABLE and module.qualified(call.func) in _CALLERS else None


@remembered
def is_read_on_import(module: Module, alias: ast.alias) -> bool:
    """Whether the file's top level uses an imported name in a way that no fix changes. A cheap filter."""
    symbol = module.scopes.symbol_of.get(alias)
    for read in symbol.reads if symbol else ():
        function = module.scopes.function(read)
        if (function is None or builds_graph(module, function)) and not annotation_around(module, read):
            statement = module.scopes.statement(read)
            makes_value = isinstance(statement, (ast.Assign, ast.AnnAssign)) and not any(
                isinstance(above, ast.Call) and operator_name(module, above)
                for above, _ in module.scopes.ancestors(read)
            )
            if not (makes_value or never_runs_in_airflow(module, read) or task_callable(module, read)):
                return True
    return symbol is None
