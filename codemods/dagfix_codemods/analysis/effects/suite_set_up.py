"""What one test file sets up or leaves behind, after another has loaded a module.

pytest imports every test file before it runs one. So all tests see the last setting, while a module that
one of those files imports has seen an earlier one.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from dagfix_codemods.analysis.effects.suite_changes import ENVIRONMENT, Change, changes_in, modules_dropped
from dagfix_codemods.analysis.index.calls import argument
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.fakes import runs_at_start
from dagfix_codemods.analysis.uses.lasting_patches import runs_at_end
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, suite_files, tests_reaching
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.unknown_tools import NETWORK
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_MAY_SET_UP = regex(r"(?m)environ|chdir|dotenv|\.set\(|\.start\(\)|^\w+(?:\.\w+)+ *= ")
_MAY_REMOVE = (
    "sys.modules",
    "import modules",
    "Variable.delete",
    "Variable.update",
    "(Variable)",
    "utils.db",
)


@remembered
def set_after_loading(module: Module) -> dict[Change, ProjectTest]:
    """Each lasting change that may follow a test file's import of a module, with that test."""
    project = module.project
    settings = project.fact("set up by the suite", partial(_settings, project))
    found: dict[Change, ProjectTest] = {}
    for test in tests_reaching(project, module.path, "") if settings else ():
        for load in (each for each in test.loads_of(module.path) if runs_at_start(*each)):
            for rivals in settings:
                found |= dict.fromkeys(_overriding(rivals, test, load), test)
    return found


def _overriding(rivals: list[Change], test: ProjectTest, load: Site) -> Iterator[Change]:
    """Those changes of one thing that may follow a load, and leave it other than the load found it."""
    earlier = [each for each in rivals if _precedes(each.site, test, load)]
    forced = [each for each in earlier if not _is_default(each)] or earlier[:1]
    last = max(
        forced, key=lambda each: (each.site.module is load.module, each.site.node.lineno), default=None
    )
    for change in rivals:
        is_repeat = last and (_is_default(change) or _literal(*change.site) == (_literal(*last.site) or None))
        if not is_repeat and change not in earlier:
            yield change


def _precedes(change: Site, test: ProjectTest, load: Site) -> bool:
    if change.module is load.module:
        return bool(change.node.lineno < load.node.lineno)
    is_first = load.module.path == test.path or change.module.path.endswith("conftest.py")
    return is_first and change.module in test.modules


def _is_default(change: Change) -> bool:
    """Whether it leaves a variable alone that is set."""
    match change.site.module.scopes.statement(change.site.node):
        case ast.Expr(ast.Call(ast.Attribute(_, "setdefault"))):
            return change.target == ENVIRONMENT and UNKNOWN not in change.keys[0]
    return False


@remembered
def _literal(module: Module, node: ast.AST) -> str:
    """The statement of a change, if it does the same in any file. Otherwise empty."""
    statement = module.scopes.statement(node)
    is_fixed = all(
        module.qualified(each).startswith(("os", "dotenv", "airflow"))
        for each in walk(statement)
        if isinstance(each, ast.Name)
    )
    return ast.dump(statement) if is_fixed else ""


def _settings(project: Project) -> list[list[Change]]:
    """The changes that the suite makes as pytest starts, grouped by what they change."""
    suspects = (path for path in suite_files(project) if project.text_fact(path, _MAY_SET_UP.search))
    groups = defaultdict(list)
    for module in filter(None, map(project.module_or_none, suspects)):
        for change in (*changes_in(module), *_variables_set(module)):
            if is_made_at_start(*change.site):
                for key in change.keys:
                    groups[change.target, key].append(change._replace(keys=(key,), is_for_good=True))
    return list(groups.values())


def left_behind(project: Project) -> list[Change]:
    """The changes that any test or fixture makes with no patch to undo them, so that later tests see them."""

    def may_hold_one(path: str) -> bool:
        return bool(
            project.text_fact(path, _MAY_SET_UP.search) or project.text_fact(path, holds_any, _MAY_REMOVE)
        )

    paths = project.fact("may leave changes behind", lambda: list(filter(may_hold_one, suite_files(project))))
    return [each for module in filter(None, map(project.module_or_none, paths)) for each in _left_by(module)]


@remembered
def _left_by(module: Module) -> list[Change]:
    found = []
    for change in (*changes_in(module), *_variables_set(module), *modules_dropped(module)):
        node = change.site.node
        is_undone = change.target in (UNKNOWN, NETWORK) or (
            type(node) is ast.Call and node in patch_targets(module)
        )
        if not is_undone and not runs_at_start(module, node) and not runs_at_end(module, node):
            found.append(change._replace(is_for_good=True))
    return found


def is_made_at_start(module: Module, node: ast.AST) -> bool:
    """Whether a change is made as its file is imported, and not by a decorator or for a `with` block."""
    is_plain = isinstance(module.scopes.statement(node), (ast.Assign, ast.AugAssign, ast.Delete, ast.Expr))
    return is_plain and runs_at_start(module, node)


def _variables_set(module: Module) -> Iterator[Change]:
    for call in module.calls_by_name.get("airflow.Variable.set", ()):
        key = known_text(module, argument(call, "key", 0) or call)
        yield Change(Site(module, call), ENVIRONMENT, keys=(f"AIRFLOW_VAR_{key.upper()}",))
