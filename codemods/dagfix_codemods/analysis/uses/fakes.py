"""Finds tests that replace a package with a fake, so that it matters when a module imports it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from itertools import chain
from posixpath import basename

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any
from dagfix_codemods.analysis.uses.patches import module_table_uses, strings_around, suite_files_spelling
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    suite_files,
    tests_mentioning,
    tests_reaching,
    tests_using,
)
from dagfix_codemods.analysis.uses.reached_by_tests import may_reach
from dagfix_codemods.analysis.uses.receivers import (
    strings,
)
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

#: `sys.modules` is written to, or handed to something that may write to it.
_SETS_MODULE = regex(r"""modules(?:\[[^\n]*\] *=[^=]|["']?\s*,|\.(?:update|setdefault)| *\|?= )""")


def faked_by_test(module: Module, alias: ast.alias) -> str | None:
    """A test that replaces what an import gives for a while, so that it matters when the import runs."""
    project = module.project
    dotted = ".".join(filter(None, (getattr(module.parents[alias], "module", None), alias.name)))
    package = dotted.partition(".")[0]
    if package == "airflow" or is_standard(package):
        return None
    names = dotted.split(".")
    keys = [".".join(names[: count + 1]) for count in range(len(names))]
    words = (*_quoted(*keys), f'"{dotted}.', f"'{dotted}.", f"{package}=")
    among = project.fact("tests that fake modules", partial(_faking_tests, project))
    faking = tests_reaching(project, module.path, *words, among=among) if among else ()
    is_named = len(names) > 1 and any(
        dotted in project.text(p) for p in suite_files_spelling(project, names[-1])
    )
    patching = tests_reaching(project, module.path, *_quoted(dotted)) if is_named else ()
    suspects = chain(
        (test for test in faking if _fakes_for_a_while(test, dotted)),
        _loading_before_a_fake(module, keys) if among else (),
        (test for test in patching if _patched_while_loading(test, module.path, dotted)),
    )
    symbol = module.scopes.symbol_of.get(alias)
    places = [Site(module, node) for node in (symbol.reads if symbol else [alias])]

    def gets_there(test: ProjectTest) -> bool:
        return test.runs(module.path) and may_reach(test, places)

    loading = []
    for test in suspects:
        if gets_there(test):
            return test.path
        loading.append(test)
    # A module is imported once, so other tests get it as one of these loaded it.
    for other in tests_reaching(project, module.path, "") if loading else ():
        first = next((test for test in loading if _may_load_first(test, other, module.path)), None)
        if first and gets_there(other):
            return first.path
    return None


def _may_load_first(test: ProjectTest, other: ProjectTest, path: str) -> bool:
    """Whether a test may load a file before another does. pytest imports all tests before it runs one."""
    if not all(load.module.scopes.function(load.node) for load in test.loads_of(path)):
        return True
    early = (target for site, target in other.imports if site.module.parents[site.node] is site.module.tree)
    return path not in early


def _loading_before_a_fake(module: Module, keys: list[str]) -> Iterator[ProjectTest]:
    """The tests that may load a module before a fake is installed.

    pytest imports every test file before it runs one, so a fake that one sets for good reaches all, and
    replaces that of an earlier file.
    """
    project, quoted = module.project, _quoted(*keys)
    setters = [
        path
        for path in project.fact("faking files", partial(_faking_files, project))
        if basename(path) != "conftest.py" and project.text_fact(path, holds_any, tuple(quoted))
    ]
    for test in tests_reaching(project, module.path, "import") if setters else ():
        tables = [site for site in test.select(module_table_uses) if is_set_for_good(*site)]
        fakes = [site for site in tables if any(q in site.module.source.text for q in quoted)]
        is_replaced = any(path != test.path and _replaces_fakes(project, path) for path in setters)
        is_early = (
            not is_replaced
            and any(fake.module is not load.module or fake.node.lineno < load.node.lineno for fake in fakes)
            for load in test.loads_of(module.path)
            if not load.module.scopes.function(load.node)
        )
        if not all(is_early):
            yield test


def _replaces_fakes(project: Project, path: str) -> bool:
    """Whether a test file, as it is imported, overwrites entries of `sys.modules`."""
    module = project.module_or_none(path) if path in tests_mentioning(project, "") else None
    tables = module_table_uses(module) if module else ()
    users = [module.parents[each] for each in tables if module and is_set_for_good(module, each)]
    sets = any(isinstance(each, ast.Subscript) or last_name(each) == "update" for each in users)
    return sets and not any(isinstance(each, ast.Compare) for each in users)


def _quoted(*texts: str) -> list[str]:
    return [f"{quote}{text}{quote}" for text in texts for quote in "\"'"]


def _faking_files(project: Project) -> list[str]:
    texts = ((path, project.text(path)) for path in suite_files(project))
    return [path for path, text in texts if "modules" in text and _SETS_MODULE.search(text)]


def _faking_tests(project: Project) -> set[str]:
    faking = project.fact("faking files", partial(_faking_files, project))
    return {test for path in faking for test in tests_using(project, path)}


def _fakes_for_a_while(test: ProjectTest, dotted: str) -> bool:
    """Whether a test may fake a module for part of the run, not just once before anything runs."""
    tables = test.select(module_table_uses)
    keyword = f"{dotted.partition('.')[0]}="
    spelt = any(
        keyword in module.source.text
        or any(
            f"{dotted}.".startswith(f"{text}.") or text.startswith(f"{dotted}.") for text in strings(module)
        )
        for module in (test.modules if tables else ())
    )
    return spelt and not all(is_set_for_good(*site) for site in tables)


def fakes_module_of(test: ProjectTest, dotted: str) -> bool:
    """Whether a test may put an object of its own in `sys.modules`, for the module that gives a name."""
    faking = test.modules[0].project.fact("faking files", partial(_faking_files, test.modules[0].project))
    homes = {site.module for site in test.select(module_table_uses) if site.module.path in faking}
    return any(f"{dotted}.".startswith(f"{text}.") for home in homes for text in strings(home))


def is_set_for_good(module: Module, table: ast.expr) -> bool:
    """Whether `table[key] = value`, or its like, runs once as pytest starts, with nothing to undo it."""
    match module.parents[table]:
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(_, "setdefault" | "update") | ast.Compare():
            return runs_at_start(module, table)
    return False


def runs_at_start(module: Module, node: ast.AST) -> bool:
    """Whether a node runs before any test: at a file's top level, or in one of pytest's hooks."""
    function = module.scopes.function(node)
    return function is None or getattr(function, "name", "") in ("pytest_configure", "pytest_sessionstart")


def _patched_while_loading(test: ProjectTest, path: str, dotted: str) -> bool:
    """Whether a test loads a file while a dotted name is patched.

    `from boto3 import client` keeps the mock of a `patch("boto3.client")` around the load.
    """
    return any(dotted in strings_around(load) for load in test.loads_of(path))
