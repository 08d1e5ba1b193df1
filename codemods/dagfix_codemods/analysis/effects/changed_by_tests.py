"""Whether a test may show code another world at the time that a fix gives it than at the time it has today.

A test's change counts unless it is known to hold at both times, or to be of nothing that the code uses.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from dagfix_codemods.analysis.effects.suite_changes import (
    MODULE_TABLE,
    STORED_DATA,
    Change,
    changes_in,
    writes_in,
)
from dagfix_codemods.analysis.effects.suite_set_up import left_behind, set_after_loading
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.uses.fake_answers import has_state
from dagfix_codemods.analysis.uses.fakes import runs_at_start
from dagfix_codemods.analysis.uses.lasting_patches import may_end_early, spans_each_test
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, tests_near, tests_reaching
from dagfix_codemods.analysis.uses.reached_by_tests import may_reach
from dagfix_codemods.analysis.uses.supplied_values import is_watched, may_hold_at_load
from dagfix_codemods.analysis.uses.watched_mocks import is_mock_watched
from dagfix_codemods.regex import regex

_MOCKING = regex(r"(?:import|from) (?:unittest|mock|pytest|requests_mock|moto|responses)\b")


def change_in_the_way(
    module: Module,
    matters: Callable[[ProjectTest, Change], bool],
    words: tuple[str, ...] = ("",),
    places: Callable[[], Iterable[Site]] | None = None,
    *,
    reads_data: bool = False,
) -> Site | None:
    """A change that `matters`, and may hold while a test loads a module but not later, or the reverse.

    Only tests with one of the `words` are read. The `places`, if given, are where the code will run.
    Writes to files are looked for only if the code `reads_data`.
    """
    path = module.path

    def gets_there(test: ProjectTest) -> bool:
        return test.runs(path) and (places is None or may_reach(test, places()))

    for test in tests_reaching(module.project, path, *words):
        loads = test.loads_of(path)
        writes = (Change(site, STORED_DATA) for site in (test.select(writes_in) if reads_data else ()))
        changes = chain(_made_by(test.modules[0], test), writes)
        relevant = [each for each in changes if matters(test, each)]
        if ordered := next(
            (each.site for each in relevant if _answers_in_order(test, each.site, loads)), None
        ):
            return ordered
        sites = [each.site for each in relevant if not _lasts(each, loads)]
        if not sites:
            continue
        if gets_there(test) or (places is None and any(is_watched(*load) for load in loads)):
            return sites[0]
        if places is None and any(is_mock_watched(test, site) for site in sites):
            return sites[0]
        # A module is imported once, so other tests get it as this one loaded it.
        first = next((site for site in sites if any(_may_cover(site, load) for load in loads)), None)
        if first and any(map(gets_there, tests_reaching(module.project, path, ""))):
            return first
    late = (each.site for each, test in set_after_loading(module).items() if matters(test, each))
    site = next(late, None)
    if site and any(map(gets_there, tests_reaching(module.project, path, ""))):
        return site
    left = left_behind(module.project) if tests_near(module.project, path) else []
    for test in tests_reaching(module.project, path, "") if left else ():
        found = (each.site for each in left if matters(test, each) and not _lasts(each, test.loads_of(path)))
        if (site := next(found, None)) and gets_there(test):
            return site
    return None


def _answers_in_order(test: ProjectTest, change: Site, loads: list[Site]) -> bool:
    """Whether a file may load under a fake with state, where one call gets the answer that another left."""
    return may_hold_at_load(change, loads) and has_state(test, change)


def instrument_in_the_way(
    module: Module, places: Sequence[Site] | None = None, *, logs: bool = False
) -> str | None:
    """Where a test may measure a file's code, or these `places` in it, and so notice work that moves there.

    If the work `logs`, a test may also miss its output while the file loads.
    """
    if not tests_near(module.project, module.path):
        return None
    from dagfix_codemods.analysis.effects.instruments import instrument_on, load_listener  # few have tests

    return instrument_on(module, places) or (load_listener(module) if logs else None)


@remembered
def _made_by(home: Module, test: ProjectTest) -> list[Change]:
    """The changes of a test and its fixtures, and of any other module with mocks that they import."""
    project, own = home.project, {module.path for module in test.modules}
    found = [each for module in test.modules for each in changes_in(module) if test.includes(*each.site)]
    imported = {path for each in own for path in project.imports.dependencies(each)} - own
    mocking = (path for path in sorted(imported) if project.text_fact(path, _MOCKING.search))
    return found + [
        each for module in filter(None, map(project.module_or_none, mocking)) for each in changes_in(module)
    ]


def _may_cover(change: Site, load: Site) -> bool:
    """Whether one function or `with` block both makes a change and loads a file."""
    holders = (each for each, _ in load.module.scopes.ancestors(load.node))
    blocks = {each for each in holders if isinstance(each, (ast.With, ast.FunctionDef))}
    return any(each in blocks for each, _ in change.module.scopes.ancestors(change.node))


def _lasts(change: Change, loads: list[Site]) -> bool:
    """Whether a conftest.py makes a change before these loads, and leaves it in place for each test."""
    module, node = change.site
    if not module.path.endswith("conftest.py"):
        return False
    if spans_each_test(change.site, loads):
        return change.target != MODULE_TABLE  # it drops what each test has imported
    statement = module.scopes.statement(node)
    is_started = isinstance(statement, ast.Expr) or last_name(module.parents[node]) == "start"
    is_made = isinstance(statement, (ast.Assign, ast.Expr)) and (is_started or type(node) is not ast.Call)
    return (
        is_made
        and runs_at_start(module, node)
        and not may_end_early(module, node)
        and not any(
            load.module is module and runs_at_start(*load) and load.node.lineno < node.lineno
            for load in loads
        )
    )
