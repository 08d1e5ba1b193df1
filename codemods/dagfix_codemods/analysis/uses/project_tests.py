"""What each of the project's tests can reach: through imports, fixtures, loaders and a DagBag.

A test file is parsed only if its text, or that of its fixtures, holds the words that a question is about.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Container, Iterator
from functools import cached_property, partial
from itertools import chain, filterfalse
from pathlib import PurePath
from posixpath import basename, join

from dagfix_codemods.airflow.context import BAG_CONTENTS, CALLABLE_ATTRIBUTES, INSPECTING_METHODS
from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.index.calls import argument, callee, is_self, last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import (
    Definition,
    Module,
    Package,
    Project,
    Site,
    holds_any,
    lasting,
    mentions,
    remembered,
    words_of,
)
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.dotted_names import module_names
from dagfix_codemods.analysis.uses.dynamic_imports import DynamicImport, loads_in
from dagfix_codemods.analysis.uses.module_values import is_handed_over
from dagfix_codemods.analysis.uses.receivers import is_unresolved
from dagfix_codemods.analysis.values.evaluate import Value, string
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.loaders import LOADER_WORDS
from dagfix_codemods.regex import regex

_LOADING_WORDS = (*LOADER_WORDS, "DagBag", "get_dag")
#: The ways from a function to its module.
TO_MODULE = ("__globals__", "__module__", "getmodule")
_TEST_FOLDER = regex(r"(?:^|/)\w*test\w*/")
#: pytest and its plugins pass these by name.
PYTEST_FIXTURES = frozenset(
    {"monkeypatch", "request", "subtests", "tmp_path", "tmp_path_factory", "tmpdir", "caplog", "capsys"}
    | {"recwarn", "pytestconfig", "metafunc", "mocker", "session_mocker", "module_mocker", "class_mocker"}
)
#: The methods that look at structure, and those of plain values.
HARMLESS_METHODS = INSPECTING_METHODS.union(*map(dir, (str, list, dict, set, PurePath)), ["total_seconds"])


class ProjectTest:
    """A test file, with the fixtures and helpers that it uses."""

    def __init__(self, module: Module) -> None:
        self.path = module.path
        self._project = module.project
        #: The top-level statements that may run for it.
        self.code = _code(module)
        self._loads: dict[str, list[Site]] = {}

    @cached_property
    def modules(self) -> list[Module]:
        return list(dict.fromkeys(site.module for site in self.code))

    def select(self, find: Callable[[Module], list[ast.expr]]) -> list[Site]:
        """What `find` finds in the code that may run for this test."""
        return [Site(m, node) for m in self.modules for node in find(m) if self.includes(m, node)]

    def includes(self, module: Module, node: ast.AST) -> bool:
        if module.path == self.path:
            return True
        while module.parents[node] is not module.tree:
            node = module.parents[node]
        return (module, node) in self.code

    @cached_property
    def bags(self) -> list[Site]:
        return self.select(bags_made)

    @cached_property
    def loaders(self) -> dict[Site, DynamicImport]:
        return {site: loads_in(site.module)[site.node] for site in self.select(_loader_calls)}

    @cached_property
    def imports(self) -> list[tuple[Site, str]]:
        """Each import statement, with a file of the project that it stands for."""
        return [
            (Site(module, statement), path)
            for module in self.modules
            for statement in module.scopes.imports
            if self.includes(module, statement)
            for alias in statement.names
            for path in module.files_loaded(statement, alias)
        ]

    def loads_of(self, path: str) -> list[Site]:
        """The imports, loader calls and DagBags that may run a file's top level."""
        if path not in self._loads:
            self._loads[path] = self._find_loads(path)
        return self._loads[path]

    def _find_loads(self, path: str) -> list[Site]:
        project = self._project
        above = chain([path], project.imports.dependents(path))
        live = project.fact(("live importers", path), lambda: set(filterfalse(project.layout.is_test, above)))
        return [
            *(site for site, target in self.imports if target in live),
            *(site for site, loader in self.loaders.items() if any(map(loader.may_load, live))),
            *(self.bags if self.bags and any(map(self._takes_from_bag, live)) else ()),
        ]

    def may_hold(self, path: str) -> bool:
        """Whether the test may have a module itself as a value, such as in a fixture's result."""
        names = set(module_names(self._project, path))
        return (
            any(target == path for _, target in self.imports)
            or any(loader.may_load(path) for loader in self.loaders.values())
            or any(names & m.scopes.attributes.keys() or mentions(m, TO_MODULE) for m in self.modules)
        ) and bool(self.loads_of(path))

    def runs(self, path: str) -> bool:
        """Whether the test may run a file's functions or tasks, and does not only load it."""
        loads = self.loads_of(path)
        if not loads or (not self.opens_bag and set(loads) <= set(self.bags)):
            return False
        above = {path, *self._project.imports.dependents(path)}
        if self._runs_unknown_code or not above.isdisjoint(self._files_called):
            return True
        return any(map(self.hands_over, above))

    def hands_over(self, path: str) -> bool:
        """Whether the test gives a module, or a package above it, to code that may run any of it."""
        return any(f"{stem(path)}/".startswith(f"{place}/") for place in self._handed_over)

    @cached_property
    def _handed_over(self) -> set[str]:
        names = (site for site in self._nodes if type(site.node) in (ast.Name, ast.Attribute))
        whole = (site for site in names if type(site.module.parents[site.node]) is not ast.Attribute)
        meant = ((site, meaning) for site in whole for meaning in site.module.meanings(site.node))
        held = [(site, meaning.place) for site, meaning in meant if isinstance(meaning, Package)]
        for site, loader in self.loaders.items():
            if site.module.qualified(getattr(site.node, "func", site.node)) == "importlib.import_module":
                held += ((site, stem(path)) for path in self._project.python_files if loader.may_load(path))
        given = {site for site in dict(held) if is_handed_over(site, self.modules)}
        return {place for site, place in held if site in given}

    @cached_property
    def opens_bag(self) -> bool:
        return bool(self._bag_reads)

    @cached_property
    def keeps_serialized_dags(self) -> bool:
        """Whether the test may compare every field of a DAG with a snapshot.

        Only serializing one is not that.
        """
        return not all(_is_thrown_away(*site) for site in self.select(_serializations))

    @cached_property
    def _bag_reads(self) -> list[Site]:
        return self.select(lambda m: [n for name in BAG_CONTENTS for n in m.scopes.attributes.get(name, ())])

    @cached_property
    def _ids(self) -> list[str] | None:
        """The ids that it asks a DagBag for. None if it may take any DAG."""
        ids = [_id_asked(*site) for site in self._bag_reads]
        known = ids and all(UNKNOWN not in each and self._files_spelling(each) for each in ids)
        return ids if known else None

    def _files_spelling(self, dag_id: str) -> list[str]:
        layout = self._project.layout
        return [p for p in self._project.containing(dag_id) if layout.is_scanned(p) and layout.defines_dag(p)]

    def _takes_from_bag(self, path: str) -> bool:
        if not self.bags or not self._project.layout.is_scanned(path):
            return False
        # A file that does not spell the id may still compute it from its own name.
        return self._ids is None or any(
            path in self._files_spelling(each) or basename(stem(path)) in each for each in self._ids
        )

    @cached_property
    def _nodes(self) -> list[Site]:
        return [Site(module, node) for module, statement in self.code for node in walk(statement)]

    @cached_property
    def _files_called(self) -> set[str]:
        """The files whose functions and classes it names."""
        meanings = (
            meaning
            for module, node in self._nodes
            for meaning in (
                module.import_meanings(node) if type(node) is ast.alias else module.meanings(node)
            )
        )
        defined = (each for each in meanings if isinstance(each, Definition))
        return {each.module.path for each in defined if isinstance(each.node, (Def, ast.ClassDef))}

    @cached_property
    def _runs_unknown_code(self) -> bool:
        return any(_may_run_a_task(*site) for site in self._nodes)


def tests_reaching(
    project: Project, path: str, *words: str, among: Container[str] | None = None
) -> Iterator[ProjectTest]:
    """The tests that may load a file, of those whose text or whose fixtures' holds one of the words."""
    for test in tests_near(project, path):
        if (among is None or test in among) and mentioned_by_test(project, test, *words):
            found = project_test(project, test)
            if found and found.loads_of(path):
                yield found


def tests_near(project: Project, path: str) -> list[str]:
    """The tests that import a file, or whose text shows that they may load any."""
    return project.fact(("tests near", path), partial(_tests_near, project, path))


def _tests_near(project: Project, path: str) -> list[str]:
    above, loading = project.imports.dependents(path), tests_mentioning(project, *_LOADING_WORDS)
    return [
        test for test in _tests(project) if test in loading or not above.isdisjoint(_support(project, test))
    ]


def tests_mentioning(project: Project, *words: str) -> dict[str, None]:
    """The test files, in order, whose text or whose fixtures' holds one of the words."""

    def find() -> dict[str, None]:
        return dict.fromkeys(test for test in _tests(project) if mentioned_by_test(project, test, *words))

    return project.fact(("tests mentioning", words), find)


def mentioned_by_test(project: Project, test: str, *words: str) -> bool:
    """Whether a test's text, or that of its fixtures, holds one of the words."""

    def find() -> bool:
        return any(project.text_fact(path, holds_any, words) for path in _support(project, test))

    return project.fact(("mentioned by test", test, words), find)


def project_test(project: Project, path: str) -> ProjectTest | None:
    """The test file at a path. None if it does not parse, and so cannot pass today either."""
    module = project.module_or_none(path)
    return _project_test(module) if module else None


@remembered
def _project_test(module: Module) -> ProjectTest:
    return ProjectTest(module)


def suite_files(project: Project) -> list[str]:
    """The tests, with their fixtures and helpers."""
    every = (path for test in _tests(project) for path in _support(project, test))
    return project.fact("suite files", lambda: sorted(set(every)))


def tests_using(project: Project, path: str) -> list[str]:
    """The tests that a file of `suite_files` may be part of."""
    using = (test for test in _tests(project) if path in _support(project, test))
    return project.fact(("tests using", path), lambda: list(using))


def _tests(project: Project) -> list[str]:
    def is_collected(path: str) -> bool:
        """Whether pytest may collect a file.

        pytest also collects a bare `def test():`, which is too common a name for `is_test` to trust.
        """
        layout = project.layout
        return layout.is_test(path) or ("def test" in project.text(path) and not layout.defines_dag(path))

    def find() -> list[str]:
        files = (path for path in project.python_files if "test" in path and is_collected(path))
        return [path for path in files if path not in _shared_fixtures(project)]

    return project.fact("tests", find)


def _shared_fixtures(project: Project) -> set[str]:
    """Each `conftest.py`, and each file of fixtures that one may load as a plugin."""

    def holds_only_fixtures(path: str) -> bool:
        text = project.text(path)
        return basename(path) == "conftest.py" or ("fixture" in text and "def test" not in text)

    files = filter(project.layout.is_test, project.python_files)
    return project.fact("fixtures", lambda: set(filter(holds_only_fixtures, files)))


def _support(project: Project, test: str) -> list[str]:
    return project.fact(("test support", test), partial(_find_support, project, test))


def _find_support(project: Project, test: str) -> list[str]:
    """A test file, then the files that its fixtures and helpers may come from."""
    above = {join(folder, "conftest.py") for folder in folders_above(test)}
    shared = sorted(p for p in _shared_fixtures(project) if p in above or basename(p) != "conftest.py")
    found = dict.fromkeys([test, *shared])
    layout = project.layout
    for path in sorted({p for each in found for p in project.imports.dependencies(each) if "test" in p}):
        if layout.is_test(path) or (_TEST_FOLDER.search(path) and not layout.is_scanned(path)):
            found[path] = None
    return list(found)


def _code(test: Module) -> dict[Site, None]:
    """The statements that may run for a test: all its file's, and its helpers' but for unused functions."""
    project = test.project
    found = dict.fromkeys(Site(test, statement) for statement in test.tree.body)
    waiting = [
        Site(module, statement)
        for module in filter(None, map(project.module_or_none, _support(project, test.path)[1:]))
        for statement in module.tree.body
    ]
    words = words_of(test.source.text) if waiting else set()
    while used := [site for site in waiting if site not in found and _is_used(*site, words)]:
        found |= dict.fromkeys(used)
        words.update(*(words_in(*site) for site in used))
    return found


@lasting
def words_in(module: Module, statement: ast.stmt) -> set[str]:
    return set(re.findall(r"\w+", module.source.text_of(statement)))


def _is_used(module: Module, statement: ast.stmt, words: set[str]) -> bool:
    if not isinstance(statement, Def) or statement.name in words or statement.name.startswith("pytest_"):
        return True
    options = (each for each in statement.decorator_list if isinstance(each, ast.Call))
    return any(argument(each, "autouse") or argument(each, "name") for each in options)


def bags_made(module: Module) -> list[ast.expr]:
    return [
        call
        for name, calls in module.calls_by_name.items()
        if name.startswith("airflow.") and name.endswith(("DagBag", ".get_dag", ".get_dags"))
        for call in calls
    ]


def _serializations(module: Module) -> list[ast.expr]:
    return [
        call
        for name, calls in module.calls_by_name.items()
        if re.match(r"airflow\.\w*Serializ\w+\.(?:to_|serialize)", name)
        for call in calls
    ]


def _is_thrown_away(module: Module, result: ast.expr) -> bool:
    """Whether a serialized DAG is dropped, perhaps after `json.dumps` or Airflow has tried it."""
    step = steps(module, result)[0]
    if step.to is To.ARGUMENT and module.qualified(step.node.func).startswith(("json.dumps", "airflow.")):
        return _is_thrown_away(module, step.node)
    return step.to is To.DROPPED or isinstance(step.node, ast.Assert)


def _loader_calls(module: Module) -> list[ast.expr]:
    return [*loads_in(module)]


def _id_asked(module: Module, read: ast.Attribute) -> str:
    parent = module.parents[read]
    if read.attr == "dags" and last_name(parent) == "get":
        parent = module.parents[parent]
    elif read.attr != "get_dag" and not isinstance(parent, ast.Subscript):
        return UNKNOWN
    asked = argument(parent, "dag_id", 0) if isinstance(parent, ast.Call) else getattr(parent, "slice", None)
    return string(Value(module, asked)) if asked and read.attr != "dag_ids" else UNKNOWN


def _may_run_a_task(module: Module, node: ast.AST) -> bool:
    """Whether a node may run a task: an unknown call on a DAG, task or module, or a use of its callable."""
    if isinstance(node, ast.Attribute) and node.attr in CALLABLE_ATTRIBUTES:
        user = module.parents[node]
        only_looks = isinstance(user, (ast.Compare, ast.Assert, ast.If, ast.BoolOp, ast.UnaryOp))
        return not only_looks and last_name(user) not in ("__name__", "__qualname__", "__doc__")
    if not isinstance(node, ast.Call) or callee(module, node) or module.qualified(node.func):
        return False
    func = node.func
    if not isinstance(func, ast.Attribute):
        return is_unresolved(module, func) and not module.defined_as(func) and not _is_fixture(module, func)
    root = func.value
    while isinstance(root, (ast.Attribute, ast.Call)):
        root = root.value if isinstance(root, ast.Attribute) else root.func
    if func.attr in HARMLESS_METHODS or last_name(root) in PYTEST_FIXTURES or is_self(module, func.value):
        return False
    return is_unresolved(module, func.value) and last_name(root) != "super" and func.attr != "exec_module"


def _is_fixture(module: Module, node: ast.expr) -> bool:
    """Whether a name is a parameter that pytest fills.

    The fixture's own code shows what a call of it does.
    """
    symbol = module.scopes.symbol_of.get(node)
    if symbol is None or not isinstance(symbol.bindings[0], ast.arg):
        return False
    return any(f"def {symbol.name}(" in module.project.text(p) for p in _support(module.project, module.path))
