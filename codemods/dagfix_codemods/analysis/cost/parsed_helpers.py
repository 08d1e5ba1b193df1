"""Finds helper files that Airflow parses on every sweep, though they provably build no DAG."""

from __future__ import annotations

import ast
from functools import partial

from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR, TASK_GROUP_DECORATOR
from dagfix_codemods.analysis.cost.imports import import_of, statements_on_import
from dagfix_codemods.analysis.effects.execution import calls_made
from dagfix_codemods.analysis.effects.purity import effect_in, effect_of, guessed_call, methods_called_back
from dagfix_codemods.analysis.index.annotations import annotation_around
from dagfix_codemods.analysis.index.calls import (
    argument,
    callee,
    decorator_name,
    has_unpacked_arguments,
    is_overridden,
    lineage,
    metaclasses,
    task_kind,
)
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.timing.loading import dag_files_loading, loads
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.libraries.packages import (
    is_known_package,
    package_configured_by,
)
from dagfix_codemods.regex import regex

#: Calls whose effect ends with the process.
_LOCAL = frozenset(
    f"{owner}.{name}"
    for owner, names in {
        "sys.path": "append insert extend remove",
        "os.environ": "get setdefault update pop copy",
        "logging": "basicConfig StreamHandler NullHandler Formatter addLevelName captureWarnings disable",
        "warnings": "warn filterwarnings simplefilter",
        "dotenv": "load_dotenv find_dotenv dotenv_values",
        "urllib3": "disable_warnings",
    }.items()
    for name in names.split()
)
#: Calls that run code which source does not show.
_RUNS_CODE = (
    "builtins.exec",
    "builtins.eval",
    "builtins.__import__",
    "importlib.",
    "runpy.",
    "pickle.",
    "dill.",
)
#: Measured packages that build DAGs.
_BUILDERS = ("cosmos.",)
_IMPORTS_DAG = regex(r"import (?:\([^)]*?|[^\n]*?)\b(?:DAG|dag|asset)\b|\.DAG\b")


def is_needlessly_parsed(project: Project, path: str) -> bool:
    """Whether parsing a scanned file builds no DAG, and does nothing that a DAG file's parse does not."""
    return _builds_nothing(project, path) and _is_dag_folder(project, project.layout.dag_folder(path))


def _is_dag_folder(project: Project, folder: str | None) -> bool:
    """Whether Airflow may scan a folder named `dags`. Of several, one that builds no DAG is a library's."""
    layout = project.layout
    if len(layout.dag_folders) == 1 or project.settings.dag_folders:
        return True

    def may_build(path: str) -> bool:
        users = (edge.importer for edge in project.imports.edges_to(path))
        is_library = any(layout.dag_folder(each) != folder and not layout.is_test(each) for each in users)
        return layout.dag_folder(path) == folder and not is_library and not _builds_nothing(project, path)

    return project.fact(("is DAG folder", folder), lambda: any(map(may_build, layout.scanned)))


def _builds_nothing(project: Project, path: str) -> bool:
    return project.fact(("needlessly parsed", path), partial(_is_needlessly_parsed, project, path))


def _is_needlessly_parsed(project: Project, path: str) -> bool:
    layout = project.layout
    if not layout.is_scanned(path) or layout.dag_folder(path) is None or layout.is_loaded_as_plugin(path):
        return False
    # With nobody to import it, a file that names `DAG` is a DAG file that is unfinished or switched off.
    if not project.imports.edges_to(path) and _names_dag(project, path):
        return False
    return all(
        project.fact(("gives nothing", each), partial(_gives_nothing, project, each))
        for each in (path, *sorted(loads(project, path)))
    )


def _gives_nothing(project: Project, path: str) -> bool:
    module = project.module_or_none(path)
    if module is None or not all(_is_plain_import(module, a) for s in module.scopes.imports for a in s.names):
        return False
    # What a DAG file's parse runs too goes on happening.
    is_repeated = any(each != path for each in dag_files_loading(project, path))
    for statement in statements_on_import(module):
        for node in running(statement):
            if not all(_is_plain_decorator(module, each) for each in getattr(node, "decorator_list", ())):
                return False
            if isinstance(node, ast.ClassDef) and not _has_known_bases(module, node):
                return False
            if isinstance(node, Def) and any(_may_act(module, each) for each in _defaults(node)):
                return False
        calls = calls_made(module, statement)
        # Loading a pickle changes nothing outside, but may give any object.
        runs_code = any(owner.qualified(call.func).startswith(_RUNS_CODE) for owner, call in calls)
        if (runs_code or _may_act(module, statement)) and not all(
            _is_harmless(site, is_repeated) for site in calls
        ):
            return False
    return True


def _has_known_bases(module: Module, definition: ast.ClassDef) -> bool:
    """Whether a class has only known bases and metaclasses.

    An unknown base or metaclass may build a DAG for each subclass.
    """
    outside = (*lineage(module, definition).outside, *metaclasses(module, definition).outside)
    return all(_is_known(module, base) or base.startswith("airflow.") for base in outside)


def _may_act(module: Module, node: ast.AST) -> bool:
    return bool(effect_in(module, node) or guessed_call(module, node))


def _defaults(function: Def) -> list[ast.expr]:
    return [*function.args.defaults, *filter(None, function.args.kw_defaults)]


def _is_plain_import(module: Module, alias: ast.alias) -> bool:
    """Whether an import cannot bring a DAG into the file.

    A name from an unknown package may be a DAG, unless a function uses it, or it stands for a type.
    """
    each = import_of(module, alias)
    if each.files or _is_known(module, each.name) or When.PARSE not in when(module, alias):
        return True
    symbol = module.scopes.symbol_of.get(alias)
    if f"{each.name}.".startswith("airflow."):
        return "example_dags" not in each.name
    return symbol is not None and any(
        module.scopes.function(read)
        or annotation_around(module, read)
        or type(module.parents[read]) is ast.ClassDef
        for read in symbol.reads
    )


def _is_known(module: Module, name: str) -> bool:
    is_library = is_known_package(name, module.settings)
    return is_library and not name.startswith((*_RUNS_CODE, *_BUILDERS, "airflow."))


def _is_plain_decorator(module: Module, decorator: ast.expr) -> bool:
    """Whether a decorator is known to build no DAG.

    The project's own are judged by their effects. An uncalled `@dag` is a DAG that is meant to be.
    """
    name = decorator_name(module, decorator)
    if name in (DAG, DAG_DECORATOR) or name.startswith("airflow.asset"):
        return False
    if not name and (own := module.definition(getattr(decorator, "func", decorator))):
        return not _may_reach_builder(own.module)
    is_accessor = isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter")
    is_airflows = name == TASK_GROUP_DECORATOR or name.startswith("airflow.utils.")
    return bool(is_accessor or is_airflows or task_kind(module, decorator) or _is_known(module, name))


def _is_harmless(call: Site, is_repeated: bool) -> bool:
    """Whether a call builds no DAG, and changes nothing that would be missed."""
    module, node = call
    name = module.qualified(node.func)
    if node in getattr(module.parents[node], "decorator_list", ()) and name:
        return True  # `_is_plain_decorator` has judged it
    if name.startswith(_RUNS_CODE) or is_overridden(module, node):
        return False
    own = module.defined_as(node.func)
    if own and isinstance(own.node, ast.ClassDef):
        acting = [each for each in methods_called_back(module, node) if effect_of(*each)]
        if acting and (not is_repeated or _may_reach_builder(own.module)):
            return False
        return all(
            _is_known(module, base) or base.endswith(("Hook", "Notifier")) for base in lineage(*own).outside
        )
    if target := callee(module, node):
        return DAG_DECORATOR not in (decorator_name(target.module, d) for d in target.function.decorator_list)
    is_local = name in _LOCAL and not (argument(node, "filename") or has_unpacked_arguments(node))
    if not _may_act(module, node) or is_local or package_configured_by(name):
        return True
    return is_repeated and (_is_known(module, name) if name else not _may_reach_builder(module))


def _may_reach_builder(module: Module) -> bool:
    """Whether code that cannot be followed may lead to a file that names `DAG` or `@dag`."""
    project = module.project
    return any(
        _names_dag(project, path) for path in (module.path, *project.imports.dependencies(module.path))
    )


def _names_dag(project: Project, path: str) -> bool:
    return project.layout.defines_dag(path) or bool(_IMPORTS_DAG.search(project.text(path)))
