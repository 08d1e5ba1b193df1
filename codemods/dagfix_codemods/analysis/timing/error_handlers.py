"""The code that may catch an error, and carry on without what failed.

An `except`, a `finally`, a `with` or a decorator counts unless it is known to let every error through.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, starmap

from dagfix_codemods.analysis.index.calls import (
    callee,
    class_of,
    decorator_name,
    decorator_names,
    find_method,
    last_name,
    lineage,
    parameter,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.control_flow import binding_at, may_leave
from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.analysis.index.project import Module, Project, Site, assume, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import loaders
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, When, when
from dagfix_codemods.analysis.uses.dynamic_imports import loaders_of, loads_in
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, tests_reaching
from dagfix_codemods.analysis.uses.receivers import is_unresolved
from dagfix_codemods.analysis.uses.scripts_in_tests import failures_expected_of_script
from dagfix_codemods.analysis.uses.suite_flow import next_holders
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.kinds import kind_of, returned_values
from dagfix_codemods.analysis.values.steps import Step, To
from dagfix_codemods.libraries.calls import Kind
from dagfix_codemods.libraries.loaders import loader_named
from dagfix_codemods.libraries.packages import is_standard

_IN_AIRFLOW = MAYBE_PARSE | When.TASK | When.ISOLATED
_LEADS_THERE = Role.CALL, Role.ESCAPE, Role.NAMESAKE
#: The standard library's context managers that can swallow an error.
_SWALLOWING = ("contextlib.suppress", "contextlib.ExitStack", "contextlib.AsyncExitStack", "unittest.")
_EXPECTS = ("raises", "assertRaises")
#: A test that lets an import fail holds one of these.
_TOLERATES = ("except", "suppress", "skip", "xfail", *_EXPECTS)
_NO_FAILURES = ("AirflowSkip", "AirflowReschedule")
#: With these options, a retry decorator returns once it gives up.
_GIVES_UP_QUIETLY = ("retry_error_callback", "raise_on_giveup", None)


def handler_around(module: Module, node: ast.AST) -> ast.AST | None:
    """What may swallow a node's error, within the node's own function."""
    for parent, child in module.scopes.ancestors(node):
        if isinstance(parent, Function):
            break
        if isinstance(parent, (ast.Try, ast.TryStar)) and child not in parent.finalbody:
            for handler in parent.handlers if child in parent.body else ():
                if not _always_fails(module, handler.body):
                    return handler
            if jump := next(filter(may_leave, parent.finalbody), None):
                return jump
        elif isinstance(parent, (ast.With, ast.AsyncWith)):
            entered = parent.items[: parent.items.index(child)] if child in parent.items else parent.items
            if not all(_lets_errors_through(module, item.context_expr) for item in entered):
                return parent
    return None


def handler_in_decorator(module: Module, function: Function) -> Site | None:
    """A decorator that may swallow a function's errors."""
    unknown = unknown_decorators(module, function)
    for decorator in getattr(function, "decorator_list", ()):
        if decorator in unknown and not _only_wraps(module, decorator):
            return Site(module, decorator)
        is_retry = decorator_name(module, decorator).startswith(("tenacity.", "backoff."))
        if is_retry and any(each.arg in _GIVES_UP_QUIETLY for each in getattr(decorator, "keywords", ())):
            return Site(module, decorator)
    return None


def handler_above(start: Site) -> Site | None:
    """What may swallow an error at a node, or at a parse-time call or an import that leads to it."""
    for module, node in _ways_to(start, MAYBE_PARSE):
        if handler := handler_at(module, node):
            return handler
        if not module.scopes.function(node) and (guard := import_handler(module.project, module.path)):
            home = module.project.module(guard[0])
            return Site(home, next(n for n in walk(home.tree) if getattr(n, "lineno", 0) == guard[1]))
    return None


def import_handler(project: Project, path: str, failing: Collection[str] = ()) -> tuple[str, int] | None:
    """The file and line of a handler that lets an import of this file fail, in a parse, a task or a test.

    `failing` names the packages whose absence is asked about, if no other error matters.
    """

    def in_code() -> list[tuple[str, int]]:
        targets = (path, *sorted(loaders(project, path)))
        guards = (project.fact(("guards", t), partial(_guards_of_imports, project, t)) for t in targets)
        return [
            place for each in guards for place in each if not _has_surely_imported(project, place[0], path)
        ]

    def in_tests() -> tuple[str, int] | None:
        tests = tests_reaching(project, path, *_TOLERATES)
        guards = (guard for test in tests for guard in _guards_in_test(test, path))
        found = chain(guards, failures_expected_of_script(project, path))
        return next(((module.path, node.lineno) for module, node in found), None)

    for place in project.fact(("import handlers", path), in_code):
        if not failing or not _needs_to_load(project.module(place[0])).issuperset(failing):
            return place
    return project.fact(("import handler in a test", path), in_tests)


@remembered
def _needs_to_load(module: Module) -> set[str]:
    """What a file's unconditional imports name, so that its handlers never run where one is missing."""
    plain = (each for each in module.tree.body if isinstance(each, (ast.Import, ast.ImportFrom)))
    names = (module.import_meanings(alias) for each in plain for alias in each.names)
    return {name for meanings in names for name in meanings if isinstance(name, str)}


def _guards_in_test(test: ProjectTest, path: str) -> Iterator[Site]:
    """What makes a test expect a file's import to fail, or skip code that it would otherwise run."""
    loads = test.loads_of(path)
    skips = test.select(_skips_for_a_dag) if not set(test.bags).isdisjoint(loads) else []
    for module, node in loads:
        handler = handler_around(module, node)
        while handler and _is_plain_fixture(test, module, handler):
            handler = handler_around(module, handler)
        managers = (item.context_expr for item in getattr(handler, "items", ()))
        if any(last_name(getattr(each, "func", each)).startswith(_EXPECTS) for each in managers):
            yield Site(module, node)
        elif handler or module.qualified(getattr(node, "func", node)) == "pytest.importorskip":
            skips.append(Site(module, node))
        elif function := module.scopes.function(node):
            calls = next_holders(module, Step(To.RETURNED, function), test.modules) or ()
            loads += (call for call in calls if type(call.node) is ast.Call and call not in loads)
    if skips and test.runs(path):
        yield skips[0]


def _is_plain_fixture(test: ProjectTest, module: Module, block: ast.AST) -> bool:
    """Whether each manager of a `with` lets errors through, or comes from a fixture that holds no handler."""

    def is_plain(manager: ast.expr) -> bool:
        name = last_name(getattr(manager, "func", manager))
        fixtures = [site for site in test.code if isinstance(site.node, Def) and site.node.name == name]
        yields = [(home, n) for home, each in fixtures for n in walk(each) if isinstance(n, ast.Yield)]
        return _lets_errors_through(module, manager) or (
            bool(yields) and not any(starmap(handler_around, yields))
        )

    return isinstance(block, ast.With) and all(is_plain(item.context_expr) for item in block.items)


def _skips_for_a_dag(module: Module) -> list[ast.expr]:
    """The skips whose condition may look at a DagBag, which keeps a file's error and does not raise it."""
    found: list[ast.expr] = []
    for call in module.scopes.calls:
        if last_name(call.func).startswith(("skip", "xfail")):
            tests = (each.test for each, _ in module.scopes.ancestors(call) if isinstance(each, ast.If))
            names = (n for test in (*call.args[:1], *tests) for n in walk(test) if type(n) is ast.Name)
            found += [call] if any(is_unresolved(module, name) for name in names) else []
    return found


def _has_surely_imported(project: Project, importer: str, path: str) -> bool:
    """Whether a file cannot be loaded without this other one, so that its handlers never see that fail."""

    def step(each: str) -> list[str]:
        return [edge.target for edge in project.imports.edges_from(each) if edge.nested_at is None]

    return importer == path or path in closure(importer, step, project.fact("sure imports", dict))


def _guards_of_imports(project: Project, path: str) -> list[tuple[str, int]]:
    imports = dict(_imports_in_blocks(project, path))
    starts = (Site(module, node) for node, module in imports.items() if when(module, node) & _IN_AIRFLOW)
    handlers = filter(None, (handler_at(*site) for each in starts for site in _ways_to(each, _IN_AIRFLOW)))
    # Trying the same file by another name is no fallback: it fails in the same way.
    return [
        (module.path, node.lineno)
        for module, node in handlers
        if not (isinstance(node, ast.ExceptHandler) and any(each in imports for each in node.body))
    ]


def _imports_in_blocks(project: Project, path: str) -> Iterator[tuple[ast.AST, Module]]:
    """The indented statements, and the calls, that may import a file."""
    for edge in project.imports.edges_to(path):
        for module in project.live_modules([edge.importer] if edge.nested_at is not None else []):
            line = module.source.position(edge.nested_at or 0)[0]
            yield from ((s, module) for s in module.scopes.imports if s.lineno <= line <= (s.end_lineno or 0))
    for found in loaders_of(project, path):
        module = project.module(found.importer)
        # A look-up in `sys.modules` imports nothing.
        calls = (call for call, each in loads_in(module).items() if each == found)
        yield from ((c, module) for c in calls if loader_named(module.qualified(getattr(c, "func", c))))


def _ways_to(start: Site, times: When) -> Iterator[Site]:
    """A node, and the calls that lead to it at these times, nearest first."""
    todo, seen = [start], set()
    for module, node in todo:
        yield Site(module, node)
        function = module.scopes.function(node)
        if function and function not in seen:
            seen.add(function)
            todo += (s for role, s in callers(module, function) if role in _LEADS_THERE and when(*s) & times)


def handler_at(module: Module, node: ast.AST) -> Site | None:
    """What may swallow a node's error, within the node's own function or as its decorator."""
    if handler := handler_around(module, node):
        return Site(module, handler)
    function = module.scopes.function(node)
    return handler_in_decorator(module, function) if function else None


def _always_fails(module: Module, block: list[ast.stmt]) -> bool:
    """Whether every path through a block ends in an error."""
    if any(map(may_leave, block)):
        return False
    match block[-1:]:
        case [ast.Raise(error)]:
            return error is None or _is_failure(module, error)
        case [ast.Expr(ast.Call(func))] if module.project.layout.is_test(module.path):
            return last_name(func) == "fail"
        case [ast.If(_, body, otherwise)]:
            return _always_fails(module, body) and _always_fails(module, otherwise)
    return False


def _is_failure(module: Module, error: ast.expr) -> bool:
    """Whether what is raised is known to be an error. Airflow skips, defers and stops by exceptions too."""
    kind = getattr(error, "func", error)
    symbol = module.scopes.symbol_of.get(error)
    if symbol and all(isinstance(each, ast.ExceptHandler) for each in symbol.bindings):
        return True
    own = module.defined_as(kind)
    names = lineage(*own).outside if own and isinstance(own.node, ast.ClassDef) else [module.qualified(kind)]
    return all(name.endswith(("Error", "Exception")) and not holds_any(name, _NO_FAILURES) for name in names)


@remembered
def _lets_errors_through(module: Module, manager: ast.expr) -> bool:
    """Whether a context manager is known to swallow nothing."""
    assume(_lets_errors_through, module, manager, False)
    module, node, _ = resolve(Value(module, manager))
    if owner := class_of(module, node):
        classes, outside = lineage(*owner)
        if leave := find_method(classes, "__exit__"):
            results = returned_values(*leave)
            return results is not None and all(
                isinstance(r.node, ast.Constant) and not r.node.value for r in results
            )
        return bool(outside) and all(map(_is_known_manager, outside))
    if isinstance(node, ast.Call):
        if _is_known_manager(module.qualified(node.func)):
            return True
        if target := callee(module, node):
            home, function, _ = target
            if "contextlib.contextmanager" in decorator_names(home, function):
                return not any(handler_around(home, n) for n in walk(function) if isinstance(n, ast.Yield))
            results = returned_values(home, function)
            return bool(results) and all(_lets_errors_through(*each) for each in results or ())
    if isinstance(node, ast.Name) and isinstance(given := binding_at(module, node), ast.arg):
        function = module.parents[module.parents[given]]
        passed = [
            _argument_for(given, *site) if role is Role.CALL else None
            for role, site in callers(module, function)
        ]
        return all(each and _lets_errors_through(*each) for each in passed)
    return kind_of(module, node) not in (None, Kind.FOREIGN)


def _argument_for(given: ast.arg, module: Module, call: ast.AST) -> Site | None:
    if not isinstance(call, ast.Call) or (target := callee(module, call)) is None:
        return None
    ways: list[tuple[int | str, ast.expr]] = [
        *enumerate(call.args),
        *((k.arg, k.value) for k in call.keywords if k.arg),
    ]
    return next((Site(module, value) for way, value in ways if parameter(target, way) is given), None)


def _is_known_manager(name: str) -> bool:
    is_plain = is_standard(name) and not name.startswith(_SWALLOWING)
    return is_plain or name.startswith(("airflow.", "unittest.mock."))


def _only_wraps(module: Module, decorator: ast.expr) -> bool:
    """Whether a decorator is Airflow's, Python's, or one of the project's that holds no handler."""
    own = module.defined_as(getattr(decorator, "func", decorator))
    if own is None:
        return _is_known_manager(decorator_name(module, decorator))
    if isinstance(own.node, Def) and own.node.decorator_list:
        return _lets_errors_through(module, decorator)
    return not any(handler_around(own.module, each) for each in walk(own.node) if isinstance(each, ast.Call))
