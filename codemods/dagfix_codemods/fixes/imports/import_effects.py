"""What an import statement is there for, besides the functions that read its name."""

from __future__ import annotations

import ast
import re
from posixpath import basename

from dagfix_codemods.analysis.cost.imports import Import, import_of
from dagfix_codemods.analysis.index.annotations import annotation_around, quoted_names
from dagfix_codemods.analysis.index.calls import operator_name, passed_to
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.timing.loading import loaders
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.libraries.packages import imported_for_effect

#: What leaves every folder on `sys.path`, so that an import finds later what it finds now.
_KEEPS_FOLDERS = ("append", "insert", "extend", "index", "count", "copy")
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


def later_path_change(module: Module, imported: Import) -> Site | None:
    """Code after which an import may find nothing, or another module of the same name."""
    project = module.project
    name = basename(stem(imported.files[-1])) if imported.files else ""
    has_namesake = len(project.locator.places_named(name)) > 1
    near = {module.path, *loaders(project, module.path)}
    for other in project.live_modules(p for p in project.containing("import sys", "from sys") if p in near):
        named = other.scopes.top.symbols.get("path")
        for node in (*other.scopes.attributes.get("path", ()), *(named.reads if named else ())):
            is_earlier = (
                other is module and node.lineno < imported.alias.lineno and not other.scopes.function(node)
            )
            may_shadow = (
                has_namesake and not is_earlier and getattr(other.parents[node], "attr", "") == "insert"
            )
            if other.qualified(node) == "sys.path" and (may_shadow or not _keeps_folders(other, node)):
                return Site(other, node)
    return None


def _keeps_folders(module: Module, path: ast.expr) -> bool:
    match module.parents[path]:
        case ast.Attribute(_, method):
            return method in _KEEPS_FOLDERS
        case (
            ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.FormattedValue() | ast.AugAssign() | ast.For()
        ):
            return True
        case ast.Call(func):
            return module.qualified(func).startswith("builtins.")
    return False


def task_callable(module: Module, read: ast.expr) -> ast.expr | None:
    """The name or dotted name that starts with a read, if a stock operator gets it as its function."""
    while isinstance(parent := module.parents[read], ast.Attribute):
        read = parent
    call, way = passed_to(module, read) or (None, None)
    return read if call and way == CALLABLE and module.qualified(call.func) in _CALLERS else None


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
