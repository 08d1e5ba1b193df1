"""Whether code only computes a value, so that it can run later or not at all.

It does if each call is known only to read, connect or compute, and each object that it changes is its own.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.effects.execution import calls_made, functions_run_by
from dagfix_codemods.analysis.effects.lookups import direct_lookup, is_cached_get
from dagfix_codemods.analysis.index.calls import (
    callee,
    decorator_name,
    is_overridden,
    is_super_call,
    lineage,
    metaclasses,
    methods_of,
    passed_to,
    task_kind_of,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.project import Module, Site, assume, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.kinds import call_does, is_immutable, kind_of, returned_values
from dagfix_codemods.analysis.values.mutation import is_used_up
from dagfix_codemods.analysis.values.ownership import is_initialiser, is_own
from dagfix_codemods.analysis.values.steps import steps
from dagfix_codemods.libraries.calls import HARMLESS, Effect, Kind, function_does
from dagfix_codemods.libraries.packages import is_standard

_STATEMENTS_THAT_ACT = ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.Await, ast.AsyncWith
#: The commonest nodes that do nothing themselves, whatever their children do.
_NEVER_ACT = frozenset({ast.Constant, ast.keyword, ast.Assign, ast.Expr, ast.JoinedStr, ast.FormattedValue})
#: Packages whose base classes keep no list that other code reads.
_PLAIN_PACKAGES = (
    *("pydantic.", "requests.", "pandas.DataFrame", "pandas.Series", "numpy.ndarray", "sklearn."),
    *("torch.nn.", "torch.utils.data.", "typing_extensions."),
)
_CALL_NO_METHOD = ("airflow.", "builtins.", "typing.")


def effect_in(module: Module, node: ast.AST, fresh: frozenset[Symbol] = frozenset()) -> Site | None:
    """The first thing in a piece of code that may do more than compute a value, or build up a `fresh` one."""
    for child in running(node):
        if type(child) in _NEVER_ACT:
            continue
        if _acts(module, child, fresh):
            return Site(module, child)
        for function in (
            *functions_run_by(module, child),
            *_decorators_run(module, child),
            *methods_called_back(module, child),
        ):
            if effect := effect_of(*function):
                return effect
    return None


@remembered
def effect_of(module: Module, function: Def) -> Site | None:
    assume(effect_of, module, function, None)
    if (
        task_kind_of(module, function)
        or builds_graph(module, function)
        or unknown_decorators(module, function)
    ):
        return Site(module, function)
    return next(filter(None, (effect_in(module, statement) for statement in function.body)), None)


def guessed_call(module: Module, node: ast.AST) -> Site | None:
    """A call that `effect_in` passes only because its name suggests that it is harmless."""
    return next(
        (call for call in calls_made(module, node) if (row := call_does(*call)) and row.is_guess), None
    )


@remembered
def is_inert(module: Module) -> bool:
    """Whether nothing is lost if the module, with the project's modules that it loads, is not imported."""
    project = module.project
    packages = filter(None, map(project.locator.file, folders_above(module.path)))
    own = {module.path, *(p for p in packages if p.rpartition("/")[0] not in project.layout.dag_folders)}
    loaded = map(project.module_or_none, sorted(own.union(*(loads(project, path) for path in own))))
    return all(each is not None and _only_defines(each, each.tree) for each in loaded)


@remembered
def _only_defines(module: Module, tree: ast.Module) -> bool:
    assume(_only_defines, module, tree, True)
    statements = (each for each in tree.body if not _is_main_block(module, each))
    return not any(effect_in(module, each) or guessed_call(module, each) for each in statements)


def _is_main_block(module: Module, statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and never_runs_in_airflow(module, statement.body[0])


def _acts(module: Module, node: Any, fresh: frozenset[Symbol]) -> bool:
    """Whether one node may have a side effect, not counting the project's functions that it runs."""
    match node:
        case ast.Call():
            return _call_acts(module, node, fresh)
        case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
            return not is_own(module, node.value, fresh)
        case ast.Name() | ast.Attribute() if isinstance(node.ctx, ast.Load):
            if any(is_used_up(module, node, step) for step in steps(module, node)):
                return not is_own(module, node, fresh)
            return _is_unknown_callback(module, node)
        case ast.Subscript(owner) if _fills_itself(module, owner):
            return not is_own(module, owner, fresh)
        case ast.AugAssign(ast.Name() as target):  # `+=` extends a list in place
            in_place = kind_of(module, target) in (Kind.DATA, Kind.FRAME) or not is_immutable(
                module, node.value
            )
            return in_place and not is_own(module, target, fresh)
        case ast.BinOp(_, ast.RShift() | ast.LShift()):
            return kind_of(module, node) is not Kind.TEXT  # sets a dependency
        case ast.With(items):
            return any(kind_of(module, item.context_expr) in (Kind.FOREIGN, Kind.GRAPH) for item in items)
        case ast.Import() | ast.ImportFrom() if module.scopes.function(node):
            files = (file for alias in node.names for file in module.files_loaded(node, alias))
            return not all(map(is_inert, module.project.live_modules(files)))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return not all(_is_plain_decorator(module, each) for each in unknown_decorators(module, node))
        case ast.ClassDef():
            return _is_wrapped(module, node) or _runs_unknown_hooks(module, node)
    return isinstance(node, _STATEMENTS_THAT_ACT)


def _call_acts(module: Module, call: ast.Call, fresh: frozenset[Symbol]) -> bool:
    if direct_lookup(module, call):
        return is_cached_get(module, call)
    if call in getattr(module.parents[call], "decorator_list", ()):
        return False  # the definition answers for its decorators
    if module.qualified(call.func) == "builtins.setattr" and call.args and module.defined_as(call.args[0]):
        return module.scopes.symbol_of.get(call.args[0]) not in fresh
    does, own = call_does(module, call), module.defined_as(call.func)
    if own and isinstance(own.node, ast.ClassDef):
        classes, outside = lineage(*own)
        if any(each.node.keywords or _is_wrapped(*each) for each in classes):
            return True
        return does.effect not in HARMLESS if does else not all(map(_is_pure, outside))
    if does is None:
        if callee(module, call):
            return is_overridden(module, call)
        is_base_init = is_super_call(getattr(call.func, "value", call)) and is_initialiser(module, call)
        return not is_base_init and not any(functions_run_by(module, call))
    if does.changes and isinstance(call.func, ast.Attribute) and not is_own(module, call.func.value, fresh):
        return True
    return does.effect not in HARMLESS


def _is_wrapped(module: Module, definition: ast.ClassDef) -> bool:
    return not all(_is_plain_decorator(module, each) for each in definition.decorator_list)


def _runs_unknown_hooks(module: Module, definition: ast.ClassDef) -> bool:
    """Whether a class statement runs code of another package, which may keep the class or act on it."""
    outside = (*lineage(module, definition).outside, *metaclasses(module, definition).outside)
    return not all(map(_is_plain_base, outside))


def _is_plain_base(name: str) -> bool:
    return (
        is_standard(name)
        or name.startswith(_PLAIN_PACKAGES)
        or (
            name.startswith("airflow.")
            and name.endswith(("Hook", "Operator", "Sensor", "Notifier", "Exception"))
        )
    )


def methods_called_back(module: Module, node: ast.AST) -> list[Site]:
    """The project's methods that making an instance may run.

    The constructor of an outside base may run any method. Airflow's and the built-in ones run none.
    """
    own = module.defined_as(node.func) if type(node) is ast.Call else None
    if own is None or not isinstance(own.node, ast.ClassDef):
        return []
    classes, outside = lineage(*own)
    return [] if all(base.startswith(_CALL_NO_METHOD) for base in outside) else methods_of(classes)


def _fills_itself(module: Module, mapping: ast.expr) -> bool:
    """Whether a mapping is a `defaultdict`, to which reading a missing key adds it."""
    home, made, _ = resolve(Value(module, mapping))
    return isinstance(made, ast.Call) and home.qualified(made.func) == "collections.defaultdict"


def _is_pure(name: str) -> bool:
    return (does := function_does(name)) is not None and does.effect is Effect.PURE


def _is_unknown_callback(module: Module, node: ast.expr) -> bool:
    """Whether a node is a callback that may have side effects, as in `map(os.remove, paths)`."""
    name = module.qualified(node)
    if not name or not passed_to(module, node) or name.rpartition(".")[2][:1].isupper():
        return False
    if name.endswith(("__name__", "__version__", "__package__", "__doc__")):
        return False
    return (does := function_does(name)) is None or does.effect not in HARMLESS


def _is_plain_decorator(module: Module, decorator: ast.expr) -> bool:
    """Whether a decorator is known to be pure, or is the project's own, which is judged by its code."""
    own = module.defined_as(getattr(decorator, "func", decorator))
    if own is None:
        return _is_pure(decorator_name(module, decorator))
    return isinstance(own.node, Def) and (
        type(decorator) is not ast.Call or _functions_returned(*own) is not None
    )


@remembered
def _functions_returned(module: Module, factory: Def) -> list[Site] | None:
    """The functions that a factory of decorators may return. None if source does not show them."""
    assume(_functions_returned, module, factory, None)
    found: list[Site] = []
    for _, value in returned_values(module, factory) or ():
        if isinstance(value, ast.Lambda) and isinstance(value.body, ast.Name):
            continue
        own = module.defined_as(getattr(value, "func", value))
        if own is None or not isinstance(own.node, Def):
            return None
        more = _functions_returned(*own) if isinstance(value, ast.Call) else [own]
        if more is None:
            return None
        found += more
    return found


def _decorators_run(module: Module, definition: ast.AST) -> Iterator[Site]:
    for decorator in getattr(definition, "decorator_list", ()):
        own = module.defined_as(getattr(decorator, "func", decorator))
        if own and isinstance(own.node, Def):
            yield from (_functions_returned(*own) or ()) if type(decorator) is ast.Call else [own]
