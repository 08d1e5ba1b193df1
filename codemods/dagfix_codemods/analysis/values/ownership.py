"""Whether an object is new, so that a change to it is seen only by the code that made it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dagfix_codemods.analysis.index.calls import callee, is_self, lineage
from dagfix_codemods.analysis.index.project import Module, Site, assume, remembered
from dagfix_codemods.analysis.index.scopes import Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.values.kinds import call_does, is_immutable, kind_of, returned_values
from dagfix_codemods.analysis.values.steps import To, outermost_part, root_of, steps
from dagfix_codemods.libraries.calls import MUTATORS, Effect, Kind

_INITIALISERS = ("__init__", "__post_init__")
_MAX_DEPTH = 8
_MAKE_AN_OBJECT = (
    *(ast.Constant, ast.JoinedStr, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Lambda),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)


def is_initialiser(module: Module, node: ast.AST) -> bool:
    return getattr(module.scopes.function(node), "name", "") in _INITIALISERS


def is_own(module: Module, node: ast.expr, fresh: frozenset[Symbol] = frozenset()) -> bool:
    """Whether nothing but the code that changes an object can see it: it is new, or `self` in `__init__`.

    The `fresh` names count as locals do.
    """
    root = root_of(node)
    symbol = module.scopes.symbol_of.get(root)
    if symbol is None:
        return is_new(module, root) and (node is root or not _holds_shared_object(module, root, _depth(node)))
    if is_self(module, root) and is_initialiser(module, root):
        return node is root or _is_own_attribute(module, module.parents[root], node)
    is_local = symbol.scope.node is module.scopes.function(root)
    holders = [module.parents[each] for each in symbol.bindings]
    if symbol not in fresh and not is_local and not all(type(each) is ast.withitem for each in holders):
        return False
    values = [_value_of(module, binding) for binding in symbol.bindings]
    made = (value for value, holder in zip(values, holders, strict=True) if type(holder) is not ast.AugAssign)
    if symbol not in fresh and not all(value and is_new(module, value) for value in made):
        return False
    return node is root or not _may_lead_to_shared(module, values, symbol.reads, _depth(node))


def _value_of(module: Module, target: ast.AST) -> ast.expr | None:
    """What is assigned or added to a target, or entered for it."""
    match module.parents[target]:
        case ast.withitem(value) | ast.AugAssign(_, _, value):
            return value
    return module.assigned_to(target)


def _depth(node: ast.expr) -> int:
    """The number of subscripts and attributes in a chain."""
    return 1 + _depth(node.value) if isinstance(node, (ast.Attribute, ast.Subscript)) else 0


def _is_own_attribute(module: Module, attribute: ast.expr, changed: ast.expr) -> bool:
    """Whether a constructor has itself made the object in an attribute of `self`."""
    function, name = module.scopes.function(attribute), getattr(attribute, "attr", "")
    named = [
        each for each in module.scopes.attributes.get(name, ()) if module.scopes.function(each) is function
    ]
    values = [module.assigned_to(each) for each in named if type(each.ctx) is ast.Store]
    if not values or not all(value and is_new(module, value) for value in values):
        return False
    reads = [each for each in named if type(each.ctx) is ast.Load]
    return changed is attribute or not _may_lead_to_shared(module, values, reads, _depth(changed) - 1)


def _may_lead_to_shared(
    module: Module, values: list[ast.expr | None], reads: Iterable[ast.expr], depth: int
) -> bool:
    """Whether a name may lead to a shared object in `depth` steps, by its values or what its reads put in."""
    found = [(value, depth) for value in values]
    for read in reads:
        part = outermost_part(module, read)
        if (left := depth - _depth(part) + _depth(read)) > 0:
            found += _put_into(module, part, left)
    return any(value is None or _may_share(module, (value, left)) for value, left in found)


def _put_into(module: Module, container: ast.expr, depth: int) -> Iterator[tuple[ast.expr | None, int]]:
    """What one use may put into a container, and how deep that counts. None if source does not show it."""
    for step in steps(module, container):
        if step.to is To.OVERWRITTEN and type(step.node.ctx) is ast.Store:
            yield _value_of(module, step.node), depth - 1
        elif step.to is To.METHOD and (step.name in MUTATORS or callee(module, step.node)):
            yield from ((each, depth) for each in _arguments(step.node))
        elif step.to is To.ARGUMENT and callee(module, step.node):
            yield None, depth


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


@remembered
def _may_share(module: Module, asked: tuple[ast.expr, int]) -> bool:
    """Whether a value, or a part at most so many steps inside it, may be mutable and seen by other code."""
    assume(_may_share, module, asked, True)
    value, depth = asked
    if (
        is_immutable(module, value)
        or module.qualified(value).startswith("builtins.")
        or module.defined_as(value)
    ):
        return False
    if depth > _MAX_DEPTH:
        return True
    symbol = module.scopes.symbol_of.get(root_of(value))
    if symbol and symbol.scope.node is module.scopes.function(value):
        values = [_value_of(module, binding) for binding in symbol.bindings]
        return _may_lead_to_shared(module, values, symbol.reads, depth + _depth(value))
    return not is_new(module, value) or (depth > 0 and _holds_shared_object(module, value, depth))


def _holds_shared_object(module: Module, made: ast.expr, depth: int) -> bool:
    """Whether a new object may hold a mutable one that exists. It may hold whatever it is made from."""
    items: list[ast.expr] = []
    sources: list[ast.expr] = []
    match made:
        case _ if kind_of(module, made) is Kind.FRAME:
            pass
        case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item):
            items = [item]
        case ast.List(items) | ast.Tuple(items):
            pass
        case ast.Dict(keys, values):
            for key, value in zip(keys, values, strict=True):
                (items if key else sources).append(value)
        case ast.Call(func):
            does = call_does(module, made)
            if does and (does.is_deep or does.effect is Effect.READS):
                return False
            if any(_may_share(home, (each, depth)) for home, each in _taken_in_by_code(module, made)):
                return True
            sources = _arguments(made)
            is_new_client = does is not None and does.effect is Effect.CONNECTS
            if isinstance(func, ast.Attribute) and not (
                module.qualified(func) or module.defined_as(func) or is_new_client
            ):
                sources.append(func.value)
        case _:
            sources = [each for each in ast.iter_child_nodes(made) if isinstance(each, ast.expr)]
    return any(_may_share(module, (each, depth - 1)) for each in items) or any(
        _may_share(module, (each, depth)) for each in sources
    )


def _taken_in_by_code(module: Module, call: ast.Call) -> Iterator[Site]:
    """What the project's own function returns, or its class keeps, apart from the call's arguments."""
    own, target = module.defined_as(call.func), callee(module, call)
    if own and isinstance(own.node, ast.ClassDef):
        for home, definition in lineage(*own).own:
            stores = (each for each in walk(definition) if type(getattr(each, "ctx", None)) is ast.Store)
            kept = (
                each
                for each in stores
                if type(each) is ast.Attribute or home.scopes.scope(each).node is definition
            )
            values = filter(None, map(home.assigned_to, kept))
            yield from (Site(home, value) for value in values if not _is_parameter(home, value))
    elif target:
        yield from returned_values(target.module, target.function) or ()


def _is_parameter(module: Module, node: ast.expr) -> bool:
    symbol = module.scopes.symbol_of.get(node)
    return symbol is not None and all(type(binding) is ast.arg for binding in symbol.bindings)


@remembered
def is_new(module: Module, value: ast.expr) -> bool:
    """Whether an expression makes a new object, and does not give one that exists."""
    assume(is_new, module, value, False)
    if not isinstance(value, ast.Call):
        return isinstance(value, _MAKE_AN_OBJECT)
    own, target = module.defined_as(value.func), callee(module, value)
    if own and isinstance(own.node, ast.ClassDef):
        return not any("__new__" in home.scopes.of[each].symbols for home, each in lineage(*own).own)
    if target is None:
        does = call_does(module, value)
        return kind_of(module, value) not in (None, Kind.LOGGER) and not (does and does.is_view)
    returned = returned_values(target.module, target.function) or ()
    return not target.function.decorator_list and all(is_own(*each) for each in returned)
