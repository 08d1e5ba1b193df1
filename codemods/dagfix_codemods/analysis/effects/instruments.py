"""Tests that may measure the code that they run, and so notice work that a fix moves into it.

All that a test takes from outside the project counts as an instrument, unless it is known to be blind.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from logging import Logger

from dagfix_codemods.airflow.names import canonical, is_operator_name
from dagfix_codemods.analysis.effects.execution import functions_reached
from dagfix_codemods.analysis.effects.readings import Time, measures_time, reads_all_output, times_given
from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, remembered, words_of
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.attachments import RUNS_TESTS
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    project_test,
    suite_files,
    tests_reaching,
    tests_using,
)
from dagfix_codemods.analysis.uses.reached_by_tests import may_reach
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.unknown_tools import is_used_outside_tests, outside_fixtures, suite_defines
from dagfix_codemods.analysis.values.evaluate import Value, constant
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.libraries.blind_tools import (
    BLIND_FIXTURES,
    BLIND_MARKS,
    OUTPUT_FIXTURES,
    OUTPUT_METHODS,
    is_blind,
)
from dagfix_codemods.libraries.calls import Effect, Kind, function_does, names_with
from dagfix_codemods.libraries.packages import is_known_package, is_standard
from dagfix_codemods.regex import regex

#: A limit of this many seconds leaves time for any import, look-up or read.
_AMPLE_SECONDS = 60
_MARK = "pytest.mark."
_STREAMS = ("sys.stdout", "sys.stderr")
_OUTPUT = (*_STREAMS, "logging.", "contextlib.redirect_")
#: The methods of a logger, but for those that only set or ask for its level.
_OF_LOGGERS = frozenset(dir(Logger)) - {"setLevel", "getEffectiveLevel", "isEnabledFor"}
_IMPORTED = regex(r"(?:from +([\w.]+) +)?import +(\([^)]*|(?:\\\n|[^\n;#])*)")
_DEFINITION = regex(r"(?m)^(?:async def|def|class) +(\w+)")
_PARAMETERS = regex(r"def \w+\(([^)]*)")
_IN_PYTEST_SECTION = regex(r"""(?m)^\[[\w.:]*pytest[\w.]*\](?:\n(?!\[).*)*?\ntimeout *= *["']?([\d.]+)""")
_AS_OPTION = regex(r"""(?:pytest|addopts|PYTEST_)(?:.|\n(?=[ \t]))*?(?:--timeout|TIMEOUT)[=: "']+([\d.]+)""")


def instrument_on(module: Module, places: Sequence[Site] | None = None) -> str | None:
    """The place of an instrument that may be on while a test runs a file's code, or these `places` in it."""
    project, path = module.project, module.path
    limit = project.fact("short limit for all tests", partial(_short_limit, project))
    among = None if limit else project.fact("tests with instruments", partial(_suspects, project))
    for test in tests_reaching(project, path, "", among=among):
        sites = (site for site in test.select(instruments_in) if not _covers_load(site, test, path))
        place = limit or next((site.seen_from(module) for site in sites), None)
        if place and test.runs(path) and (places is None or may_reach(test, places)):
            return place
    return None


def airflow_internals_in_tests(project: Project) -> Iterator[Site]:
    """Where tests use a part of Airflow that may find or load the DAG files itself, and report on them."""

    def may_use_one(path: str) -> bool:
        names = project.text_fact(path, _dotted_names) if "airflow" in project.text(path) else ()
        return any(name.startswith("airflow") and not is_blind(name, project.settings) for name in names)

    paths = sorted(
        {test for path in filter(may_use_one, suite_files(project)) for test in tests_using(project, path)}
    )
    for test in filter(None, (project_test(project, path) for path in paths)):
        unlisted = test.select(unlisted_names)
        yield from (site for site in unlisted if site.module.qualified(site.node).startswith("airflow."))


def load_listener(module: Module) -> str | None:
    """The place where a test takes in what loading a file prints or logs, and so may expect some of it."""
    for test in tests_reaching(module.project, module.path, *OUTPUT_FIXTURES, *OUTPUT_METHODS, "std", "logg"):
        loaders = {home.scopes.function(load) for home, load in test.loads_of(module.path)}
        for site in test.select(_output_readers):
            if site.module.scopes.function(site.node) in loaders:
                return site.seen_from(module)
    return None


def _covers_load(instrument: Site, test: ProjectTest, path: str) -> bool:
    """Whether a function starts an instrument and only then loads the file, so that it sees both times."""
    module, node = instrument
    function = module.scopes.function(node)
    loads = test.loads_of(path)
    if function is None or not all(home.scopes.function(load) is function for home, load in loads):
        return False
    own = (each for each in instruments_in(module) if module.scopes.function(each) is function)
    started = min(map(module.source.span, own))
    return node not in _output_readers(module) and all(started < module.source.span(n) for _, n in loads)


@remembered
def instruments_in(module: Module) -> list[ast.expr]:
    """What in a file of the suite may measure time, memory, calls or output."""
    clocks = (call for name, calls in module.calls_by_name.items() if _is_clock(name) for call in calls)
    fixtures = (
        node for node, name in outside_fixtures(module) if name not in (*BLIND_FIXTURES, *OUTPUT_FIXTURES)
    )
    found = [
        *(node for node in unlisted_names(module) if not module.qualified(node).startswith(_OUTPUT)),
        *(clock for clock in clocks if measures_time(module, clock)),
        *(node for node in _output_readers(module) if reads_all_output(module, node)),
        *fixtures,
        *_own_instruments(module),
    ]
    return sorted(found, key=lambda node: node.lineno)


def _own_instruments(module: Module) -> Iterator[ast.expr]:
    """Each use of a function or class that the project keeps outside its tests, and that may measure."""
    for name in sorted(_measuring_imports(module.project, module.path)):
        aliases = (a for s in module.scopes.imports for a in s.names if a.name == name)
        symbols = (*map(module.scopes.symbol_of.get, aliases), module.scopes.top.symbols.get(name))
        reads = {read: None for symbol in symbols if symbol for read in symbol.reads}
        for node in (*reads, *module.scopes.attributes.get(name, ())):
            if (tool := module.defined_as(node)) and _may_measure(Site(module, node), tool):
                yield node


def _may_measure(use: Site, tool: Site) -> bool:
    """Whether a function or class may measure other code, or tell a test how long something took."""
    words = use.module.project.text_fact(use.module.path, words_of)
    members = (each for each in walk(tool.node) if isinstance(each, Def))
    used = [each for each in members if each.name in words or each.name.startswith("__")]
    used = [tool.node] if isinstance(tool.node, Def) else used
    wraps = any(_wraps_code(tool.module, each) for each in used)
    own = [Site(tool.module, each) for each in used]
    user = use.module.parents[use.node]
    for home, code in (*own, *functions_reached(Site(tool.module, s) for each in used for s in each.body)):
        is_near = code in used or isinstance(tool.node, Def)
        for call in (node for node in walk(code) if isinstance(node, ast.Call)):
            name = home.qualified(call.func)
            if _is_clock(name):
                given = times_given(home, call)
                is_timed = (
                    given and is_near and isinstance(user, ast.Call) and measures_time(use.module, user)
                )
                if is_timed or Time.SPAN in given or (wraps and measures_time(home, call)):
                    return True
            elif (wraps or code in used) and _is_standard_tool(home.project, name):
                return True
    return False


def _wraps_code(module: Module, function: Def) -> bool:
    """Whether other code may run between a function's start and its end, or its object's."""
    called = (module.scopes.symbol_of.get(n.func) for n in walk(function) if isinstance(n, ast.Call))
    return (
        function.name.endswith("enter__")
        or any(symbol and any(type(b) is ast.arg for b in symbol.bindings) for symbol in called)
        or any("contextmanager" in last_name(each) for each in function.decorator_list)
    )


def _is_standard_tool(project: Project, name: str) -> bool:
    return is_standard(name) and not name.startswith(_OUTPUT) and not is_blind(name, project.settings)


def _measuring_imports(project: Project, path: str) -> set[str]:
    """The names in a file of the suite that, to judge by text, may be of the project's own instruments."""

    def names(other: str) -> set[str]:
        tools = (n for n in project.text_fact(other, _dotted_names) if _is_standard_tool(project, n))
        words = (*_clock_words(), *sorted(f"{name.rpartition('.')[2]}(" for name in tools))
        return project.text_fact(other, _defined_with, words)

    def find() -> set[str]:
        others = project.imports.dependencies(path).difference(suite_files(project))
        found = set[str]().union(*(project.fact(("may measure", p), partial(names, p)) for p in others))
        return found and found & project.text_fact(path, words_of)

    return project.fact(("measuring imports", path), find)


def _defined_with(text: str, words: tuple[str, ...]) -> set[str]:
    """The top-level functions and classes whose text holds one of the words, or the name of another such."""
    parts = _DEFINITION.split(text) if holds_any(text, words) else []
    bodies = dict(zip(parts[1::2], parts[2::2], strict=True))
    found: set[str] = set()
    while words := tuple(name for name in bodies if name not in found and holds_any(bodies[name], words)):
        found.update(words)
    return found


@cache
def _clock_words() -> list[str]:
    return sorted({f"{name.rpartition('.')[2].strip('*')}(" for name in names_with(Effect.CLOCK)})


def _is_clock(name: str) -> bool:
    return (does := function_does(name)) is not None and does.effect is Effect.CLOCK


@remembered
def unlisted_names(module: Module) -> list[ast.expr]:
    """The whole dotted names that a file takes from outside the project, and that are not known blind."""
    found: list[ast.expr] = []
    for node in module.outside_names(""):
        name = module.qualified(node)
        if not name or type(module.parents[node]) is ast.Attribute or _is_harmless(module.project, name):
            continue
        if not name.startswith(_MARK) or not _is_blind_mark(module, node, name.removeprefix(_MARK)):
            found.append(node)
    return found


def _is_harmless(project: Project, name: str) -> bool:
    """Whether a name is blind, or of a package that dagfix does not know and that the DAGs are built on."""
    if is_blind(name, project.settings):
        return True
    package = name.partition(".")[0]
    if package in ("airflow", "pytest") or is_known_package(package, project.settings):
        return False
    return is_operator_name(name) or is_used_outside_tests(project, package)


def _is_blind_mark(module: Module, mark: ast.expr, name: str) -> bool:
    """A mark with no arguments only selects tests."""
    call = module.parents[mark]
    if name in BLIND_MARKS or not isinstance(call, ast.Call) or not (call.args or call.keywords):
        return True
    given = argument(call, "timeout", 0) if name == "timeout" else None
    seconds = constant(Value(module, given)) if given else None
    return isinstance(seconds, (int, float)) and not 0 < seconds < _AMPLE_SECONDS


@remembered
def _output_readers(module: Module) -> list[ast.expr]:
    """What gives a test the output or the log records of the code that it runs."""
    symbols = (scope.symbols.get(name) for scope in module.scopes.of.values() for name in OUTPUT_FIXTURES)
    asked = (module.parents[node] for node, name in outside_fixtures(module) if name in OUTPUT_FIXTURES)
    return [
        *(read for symbol in symbols if symbol for read in symbol.reads),
        *(call for call in asked if isinstance(call, ast.Call)),
        *(call for call in module.scopes.calls if _taps_logs(module, call)),
        *(
            n
            for n in unlisted_names(module)
            if module.qualified(n).startswith(_OUTPUT) and _is_kept(module, n)
        ),
        *(patch for patch, target in patch_targets(module).items() if target.startswith(_OUTPUT)),
    ]


def _taps_logs(module: Module, call: ast.Call) -> bool:
    name = last_name(call.func)
    if name in _OF_LOGGERS and isinstance(call.func, ast.Attribute):
        return kind_of(module, call.func.value) is Kind.LOGGER and call_does(module, call) is None
    return name in OUTPUT_METHODS


def _is_kept(module: Module, node: ast.expr) -> bool:
    """Whether a stream or a part of `logging` is used for more than to send the test's own output on."""
    user = module.parents[node]
    if last_name(node) == "basicConfig":
        given = (each.value for each in getattr(user, "keywords", ()) if each.arg not in ("level", "format"))
        return any(
            type(each) is not ast.Constant and module.qualified(each) not in _STREAMS for each in given
        )
    return not isinstance(user, ast.keyword) and last_name(node) not in ("write", "flush")


def _short_limit(project: Project) -> str | None:
    """The file that gives every test a timeout which moved work may use up."""
    own = ((path, project.text(path)) for path in project.paths if path.endswith(RUNS_TESTS))
    for path, text in (*own, *project.attachments(RUNS_TESTS)) if suite_files(project) else ():
        if "pytest" in text and ("timeout" in text or "TIMEOUT" in text):
            limits = (*_IN_PYTEST_SECTION.findall(text), *_AS_OPTION.findall(text))
            if any(re.fullmatch(r"\d*\.?\d+", each) and 0 < float(each) < _AMPLE_SECONDS for each in limits):
                return path
    return None


def _suspects(project: Project) -> set[str]:
    """The tests whose text does not show that they hold no instrument."""
    words = (
        *_clock_words(),
        *OUTPUT_METHODS,
        *_OUTPUT,
        "getLogger",
        "Handler",
        "Filter",
        "fixtures(",
        "fixturevalue(",
    )
    fixtures = suite_defines(project) | BLIND_FIXTURES | {"self", "cls"}

    def is_plain(path: str, name: str) -> bool:
        if _is_clock(name):
            return False
        package = name.partition(".")[0]
        is_own = not package or (package != "airflow" and project.locator.find(path, package))
        return bool(is_own) or name.removeprefix(_MARK) in BLIND_MARKS or is_blind(name, project.settings)

    def may_hold_one(path: str) -> bool:
        return (
            project.text_fact(path, holds_any, words)
            or not fixtures.issuperset(project.text_fact(path, _parameters))
            or not all(is_plain(path, name) for name in project.text_fact(path, _dotted_names))
            or bool(_measuring_imports(project, path))
        )

    files = filter(may_hold_one, suite_files(project))
    return {test for path in files for test in tests_using(project, path)}


def _dotted_names(text: str) -> set[str]:
    """The names that a text takes from its imports. One that is renamed stands for all its members."""
    found: set[str] = set()
    for source, listed in _IMPORTED.findall(text):
        for words in (each.split() for each in re.sub(r"#.*|[(\\]", "", listed).split(",")):
            if words and (source or words[1:]):
                found.add(f"{source}.{words[0]}" if source else words[0])
            elif words:
                found.update(re.findall(rf"{re.escape(words[0].partition('.')[0])}\.[\w.]+", text))
    return set(map(canonical, found))


def _parameters(text: str) -> set[str]:
    return {name for each in _PARAMETERS.findall(text) for name in re.findall(r"(?:^|,)\s*(\w+)", each)}
