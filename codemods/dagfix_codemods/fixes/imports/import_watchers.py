"""Code that can tell when an import runs, without using what it imports.

An import enters modules in `sys.modules`, and may give warnings. It can move only if nothing is
seen to depend on that.
"""

from __future__ import annotations

import ast
from collections.abc import Collection
from functools import partial
from posixpath import basename

from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.order import is_over_before
from dagfix_codemods.analysis.uses.dynamic_imports import module_tables
from dagfix_codemods.analysis.uses.project_tests import tests_reaching
from dagfix_codemods.analysis.uses.reached_by_tests import may_reach
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.steps import Step, To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_NAMES_TABLE = ("sys.modules", "import modules")
_WRITES_TABLE = ("pop", "setdefault", "update")
#: The filters under which a warning is at most printed.
_ONLY_PRINT = ("ignore", "default", "always", "all", "module", "once")
_FILTERS = ("simplefilter", "filterwarnings")
_MAY_WATCH = regex(
    r"""(?:simplefilter|filterwarnings)\b(?!\(\s*(?:action=)?["']ignore)|catch_warnings\([^)]"""
)


def module_table_reader(module: Module, packages: Collection[str], helpers: Collection[str]) -> Site | None:
    """Code in the same process that may expect one of these packages or files in `sys.modules`."""
    project = module.project
    names = {*(name for each in packages for name in each.split(".")), *map(basename, map(stem, helpers))}
    names.discard("airflow")
    find = partial(_expecting, names)
    suspects = project.search(_may_read_table, _may_read_table)
    for other in project.live_modules(p for p in suspects if project.imports.meet(p, module.path)):
        for node in find(other):
            return Site(other, node)
    tests = tests_reaching(project, module.path, *_NAMES_TABLE) if suspects else ()
    return next((site for test in tests for site in test.select(find)), None)


def _may_read_table(text: str) -> bool:
    return "modules" in text and holds_any(text, _NAMES_TABLE)


def _expecting(names: set[str], module: Module) -> list[ast.expr]:
    return [node for node, key in _table_reads(module) if UNKNOWN in key or names & {*key.split(".")}]


@remembered
def _table_reads(module: Module) -> list[tuple[ast.expr, str]]:
    """Each read of `sys.modules` with the name that it asks for, but for code that only rearranges it."""
    tables = module_tables(module)
    writes = [table for table in tables if _is_written(module, table)]
    owners = {module.scopes.function(table) or module.tree for table in writes}
    keeping = {each for each in owners if not any(isinstance(node, ast.Assert) for node in walk(each))}
    reads = (
        t for t in tables if t not in writes and (module.scopes.function(t) or module.tree) not in keeping
    )
    return [(table, _name_asked(module, table)) for table in reads]


def _is_written(module: Module, table: ast.expr) -> bool:
    step = steps(module, table)[0]
    return step.to is To.OVERWRITTEN or step.name in _WRITES_TABLE or step.node in patch_targets(module)


def _name_asked(module: Module, table: ast.expr) -> str:
    match steps(module, table)[0]:
        case (
            Step(To.ITEM, _, _, ast.expr() as key)
            | Step(To.METHOD, ast.Call(_, [key, *_]), "get")
            | Step(To.TESTED, ast.Compare(key, [ast.In() | ast.NotIn()]))
        ):
            # A module that is running, or that made an object, is loaded.
            return "" if last_name(key) in ("__name__", "__module__") else known_text(module, key)
    return UNKNOWN


def warning_watcher(statement: Site, homes: list[Site]) -> Site | None:
    """Code that may raise or record a warning which an import gives in the `homes`, and does not today."""
    module, project = statement.module, statement.module.project
    suspects = project.search(_may_watch, _may_watch)
    for other in project.live_modules(p for p in suspects if project.imports.meet(p, module.path)):
        for site in (Site(other, node) for node in _watchers(other)):
            if other.scopes.function(site.node) or not is_over_before(site, statement):
                return site
    for test in tests_reaching(project, module.path, "warnings", "recwarn", "warns(", "assertWarns"):
        if (sites := test.select(_watchers)) and test.runs(module.path) and may_reach(test, homes):
            return sites[0]
    return None


def _may_watch(text: str) -> bool:
    return "warnings" in text and _MAY_WATCH.search(text) is not None


@remembered
def _watchers(module: Module) -> list[ast.expr]:
    """What in a file does more with warnings than print or hide them."""
    found: list[ast.expr] = []
    for call in module.scopes.calls:
        name = module.qualified(call.func).rpartition(".")[2] or last_name(call.func)
        action = argument(call, "action", 0) if name in (*_FILTERS, "catch_warnings") else None
        raises = action and known_text(module, action).partition(":")[0] not in _ONLY_PRINT
        is_kept = getattr(module.parents[call], "optional_vars", None)
        if raises or (is_kept and name.startswith(("catch_warnings", "warns", "assertWarns"))):
            found.append(call)
    fixtures = (scope.symbols.get("recwarn") for scope in module.scopes.of.values())
    return [*found, *(read for symbol in fixtures if symbol for read in symbol.reads)]
