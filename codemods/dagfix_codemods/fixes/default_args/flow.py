"""Where a dict of default arguments goes: into which DAGs, and who reads or changes it on the way."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from dagfix_codemods.analysis.dags.dags import Dag, dags_in
from dagfix_codemods.analysis.effects.value_flow import reads_of
from dagfix_codemods.analysis.index.calls import (
    callee,
    operator_name,
    parameter,
)
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Def, Function, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.mutation import Changes, changes, direct_change
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

#: A dict with none of these keys is not worth following.
_TASK_ARGUMENT = regex(
    r"owner|email\w*|retr(?:ies|y_\w+)|(?:start|end)_date|depends_on_past|on_\w+_callback|pool|queue|env|sla"
    r"|execution_timeout|executor_config|(?:in|out)lets|op_kwargs|params|priority_weight|trigger_rule"
)


class Sharing(IntEnum):
    """How much of the dict an expression shares."""

    SAME = 0
    #: A shallow copy.
    VALUES = 1
    #: A deep copy, or what a function builds anew on each call.
    NOTHING = 2


class Use(NamedTuple):
    site: Site
    sharing: Sharing
    #: The key that it reads or changes the value of. None: any, or for a change, the dict itself.
    key: str | None = None


class DictUses:
    def __init__(self, maker: Function | None) -> None:
        #: The function that builds the dict, anew on each call.
        self.maker = maker
        self.dags: list[tuple[Dag, Sharing]] = []
        #: Something takes it as `default_args`.
        self.arrives = False
        self.reads: list[Use] = []
        self.changes: list[Use] = []
        #: Where it goes to code that we cannot follow.
        self.escapes: list[Use] = []
        #: The names that hold it.
        self.symbols: list[tuple[Module, Symbol]] = []
        #: The files that it passes through.
        self.paths: set[str] = set()

    @property
    def hidden(self) -> Refusal | None:
        """The refusal that applies if the dict may have uses that cannot be seen."""
        return next(filter(None, (uses(*each).hidden for each in self.symbols)), None)


def items_of(node: ast.expr) -> list[tuple[str, ast.expr]]:
    """The items that `{...}` or `dict(...)` spells out."""
    if isinstance(node, ast.Call):
        return [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
    assert isinstance(node, ast.Dict)
    keys = (key.value if isinstance(key, ast.Constant) else None for key in node.keys)
    return [(key, value) for key, value in zip(keys, node.values, strict=True) if isinstance(key, str)]


def candidates(module: Module) -> Iterator[ast.expr]:
    """The dicts written in this file that may be default arguments."""
    if "default_args" not in module.source.text and not module.project.imports.edges_to(module.path):
        return
    scopes = module.scopes
    keywords = (keyword for dag in dags_in(module) for keyword in getattr(dag.node, "keywords", ()))
    passed = [keyword.value for keyword in keywords if keyword.arg == "default_args"]
    named = {scopes.symbol_of.get(node) for node in passed}
    for literal in (*scopes.nodes[ast.Dict], *module.calls_by_name.get("builtins.dict", ())):
        whole = _merged_into(module, literal)
        if whole in passed or (
            (holders := _holders(module, whole))
            and (holders & named or any(_TASK_ARGUMENT.fullmatch(key) for key, _ in items_of(literal)))
        ):
            yield literal


def _merged_into(module: Module, node: ast.expr) -> ast.expr:
    parent = module.parents[node]
    if type(parent) is ast.BinOp and type(parent.op) is ast.BitOr:
        return _merged_into(module, parent)
    is_proxy = type(parent) is ast.Call and module.qualified(parent.func) == "types.MappingProxyType"
    return _merged_into(module, parent) if is_proxy else node


def _holders(module: Module, value: ast.expr) -> set[Symbol]:
    """The names that it is assigned to, or the function that ends by returning it or has it as a default."""
    parent, symbol_of = module.parents[value], module.scopes.symbol_of
    if isinstance(parent, (ast.Assign, ast.AnnAssign)):
        targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
        return {symbol_of[target] for target in targets if type(target) is ast.Name}
    owner = module.parents[parent]
    if isinstance(owner, Def) and (
        type(parent) is ast.arguments or (type(parent) is ast.Return and parent is owner.body[-1])
    ):
        return {symbol_of[owner]}
    return set()


def dict_uses(module: Module, literal: ast.expr) -> DictUses:
    found = DictUses(module.scopes.function(literal))
    found.escapes += trace([At(module, literal, Sharing.SAME)], partial(_advance, found))
    return found


def works_on_any_mapping(module: Module, read: ast.expr) -> bool:
    """Whether the code around a read only takes an item, lists the items or makes a dict of them."""
    return all(
        _item_taken(step) or _is_listing(step) or (_is_copy(module, step) and step.to is not To.OPERAND)
        for step in steps(module, read)
    )


def _is_copy(module: Module, step: Step) -> bool:
    match step:
        case Step(To.UNPACKED, ast.Dict()) | Step(To.OPERAND, ast.BinOp(_, ast.BitOr())):
            return True
        case Step(To.UNPACKED, ast.Call(func), "**") | Step(To.ARGUMENT, ast.Call(func), 0):
            return module.qualified(func) == "builtins.dict"
    return (step.to, step.name) == (To.METHOD, "copy")


def _item_taken(step: Step) -> ast.expr | None:
    """The key of `x[key]` or `x.get(key)`, whether it is read or written."""
    match step:
        case Step(To.ITEM | To.OVERWRITTEN, ast.Subscript(_, key)) | Step(
            To.METHOD, ast.Call(_, [key, *_]), "get"
        ):
            return key
    return None


def _is_listing(step: Step) -> bool:
    return step.to is To.METHOD and step.name in ("items", "keys", "values")


def _advance(found: DictUses, at: At[Sharing], step: Step) -> Iterator[At[Sharing] | Use]:
    """Records what a step does with the dict. Yields where it goes on, and each use that is an escape."""
    module, node, sharing = at
    found.paths.add(module.path)
    match step:
        case _ if _is_copy(module, step):
            yield At(module, step.node, max(sharing, Sharing.VALUES))
        case _ if key := _item_taken(step):
            _record_item(at, step, known_text(module, key), found)
        case Step(To.METHOD, call, method) if changes(module, node, step) is Changes.SURELY:
            found.changes.append(Use(Site(module, call.func), sharing))
            if method != "update" and steps(module, call)[0].to is not To.DROPPED:
                found.reads.append(Use(Site(module, call.func), sharing))  # as `pop` gives a value
        case _ if _is_listing(step):
            found.reads.append(Use(at.site, sharing))
        case Step(To.ASSIGNED, target):
            yield from _held_by(At(module, target, sharing), found)
        case Step(To.SAME):
            yield at.on(step.node)
        case Step(To.RETURNED, function):
            is_fresh = function is found.maker and not _is_global(module, node)
            for role, caller in callers(module, function):
                is_call = role is Role.CALL and isinstance(caller.node, ast.Call)
                yield (
                    At(*caller, Sharing.NOTHING if is_fresh else sharing) if is_call else Use(caller, sharing)
                )
        case Step(To.ARGUMENT, call, int() | str() as passed_as):
            yield from _passed(at, call, passed_as, found)
        case Step(To.TESTED, ast.Compare(_, [ast.In() | ast.NotIn()], [right])) if right is node:
            pass
        case Step(To.TESTED | To.DROPPED, user) if not isinstance(user, ast.Compare):
            pass
        case _:
            yield Use(at.site, sharing)


def _is_global(module: Module, node: ast.expr) -> bool:
    """Whether a returned expression may hold what a module's dict holds."""
    symbols = (module.scopes.symbol_of.get(name) for name in walk(node) if isinstance(name, ast.Name))
    return any(
        symbol
        and symbol.scope is module.scopes.top
        and isinstance(module.assigned_to(symbol.bindings[0]), ast.Dict)
        for symbol in symbols
    )


def _held_by(target: At[Sharing], found: DictUses) -> Iterator[At[Sharing] | Use]:
    module, name, sharing = target
    reads = reads_of(module, name)
    if reads is None:
        yield Use(target.site, sharing)
        return
    symbol = module.scopes.symbol_of[name]
    found.symbols.append((module, symbol))
    extended = (binding for binding in symbol.bindings if isinstance(module.parents[binding], ast.AugAssign))
    found.changes += (Use(Site(module, binding), sharing) for binding in extended)
    yield from (At(*read, sharing) for read in reads)


def _record_item(at: At[Sharing], step: Step, text: str, found: DictUses) -> None:
    module, item = at.module, step.node
    key = None if UNKNOWN in text else text
    use, statement = Use(Site(module, item), at.held), module.parents[item]
    if step.to is To.OVERWRITTEN:
        found.changes.append(use)
        if not isinstance(statement, ast.AugAssign):
            return
        is_changed = isinstance(statement.value, ast.List)
    else:
        is_changed = direct_change(module, item) is not None
    found.reads.append(use._replace(key=key))
    if is_changed:
        found.changes.append(use._replace(key=key or "?"))


def _passed(
    at: At[Sharing], call: ast.Call, passed_as: int | str, found: DictUses
) -> Iterator[At[Sharing] | Use]:
    module, _, sharing = at
    name, copied = module.qualified(call.func), max(sharing, Sharing.VALUES)
    dag = next((dag for dag in dags_in(module) if dag.node is call), None)
    helper = None if dag else callee(module, call)
    landing = helper and parameter(helper, passed_as)
    if name in ("copy.copy", "copy.deepcopy", "types.MappingProxyType"):
        yield At(module, call, Sharing.NOTHING if name == "copy.deepcopy" else copied)
    elif isinstance(call.func, ast.Attribute) and call.func.attr == "update":
        yield from _held_by(At(module, call.func.value, copied), found)
    elif helper and landing and landing not in (helper.function.args.kwarg, helper.function.args.vararg):
        yield from _held_by(At(helper.module, landing, sharing), found)
    else:
        taken = passed_as == "default_args"
        found.arrives |= taken
        if dag and taken:
            found.dags.append((dag, sharing))
        known = (
            name.startswith("airflow.")
            or operator_name(module, call)
            or (dag and not dag.class_mentions("default_args"))
        )
        if not (taken and known):
            yield Use(at.site, sharing)
