"""What an import statement is there for, besides the functions that read its name."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable
from posixpath import basename, dirname, normpath

from dagfix_codemods.analysis.cost.imports import Import, eager_imports, import_of, parts_loaded
from dagfix_codemods.analysis.index.annotations import annotation_around, quoted_names
from dagfix_codemods.analysis.index.calls import operator_name, passed_to
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.timing.loading import loaders
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.packages import imported_for_effect, names_registered_by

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
    changers = project.containing("sys.path", "from sys", "sys as")
    namesakes = _namesakes(module, imported) if changers else []
    running_later = {module.path, *loaders(project, module.path)}
    near = project.imports.companions(module.path) if namesakes else running_later
    for other in project.live_modules(p for p in changers if p in near):
        named = other.scopes.top.symbols.get("path")
        for node in (*other.scopes.attributes.get("path", ()), *(named.reads if named else ())):
            may_shadow = _puts_first(other, node, namesakes) and not _is_earlier(
                Site(other, node), module, imported
            )
            may_lose = other.path in running_later and not _keeps_folders(other, node)
            if other.qualified(node) == "sys.path" and (may_shadow or may_lose):
                return Site(other, node)
    return None


def _is_earlier(change: Site, module: Module, imported: Import) -> bool:
    """Whether code has surely run before an import: above it, or above each way to it in a DAG file."""
    other, node = change
    graph = module.project.imports
    if other.scopes.function(node) or other is module:
        return not other.scopes.function(node) and node.lineno < imported.alias.lineno
    earlier = (each for each in eager_imports(other) if each.alias.lineno < node.lineno)
    return not graph.edges_to(other.path) and not any(
        module.path in (path, *graph.dependencies(path)) for each in earlier for path in each.files
    )


def _puts_first(module: Module, path: ast.expr, places: list[str]) -> bool:
    """Whether a use of `sys.path` may put the folder of one of these modules before others."""
    method = module.parents[path]
    if not places or getattr(method, "attr", "") != "insert":
        return False
    arguments = getattr(module.parents[method], "args", ())
    folder = basename(normpath(known_text(module, arguments[-1]))) if arguments else UNKNOWN
    is_open = UNKNOWN in folder or not folder.strip(".")
    return is_open or any(basename(dirname(place)) in (folder, "") for place in places)


def _namesakes(module: Module, imported: Import) -> list[str]:
    """The project's modules that are named like one that an import loads, and may be another."""
    project, places = module.project, module.project.locator.places_named
    own = (places(basename(stem(path))) for path in imported.files)
    parts = parts_loaded(project, imported.files) if imported.files else imported.parts
    packages = {name.partition(".")[0] for name in (imported.name, *parts) if name}
    # A folder with no `__init__.py` hides no installed package.
    hiding = (place for name in packages for place in places(name) if project.locator.file(place))
    return [*hiding, *(place for alike in own if alike[1:] for place in alike)]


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
