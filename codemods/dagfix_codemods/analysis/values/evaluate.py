"""Evaluates an expression to a constant, text or dict, given a call's arguments or a loop's iteration."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from dagfix_codemods.analysis.index.calls import (
    Callee,
    defaults,
    has_unpacked_arguments,
    parameter,
)
from dagfix_codemods.analysis.index.control_flow import binding_at, overriding_star
from dagfix_codemods.analysis.index.project import Module, assume, remembered
from dagfix_codemods.analysis.index.scopes import Comprehension, Function, Symbol
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import (
    UNKNOWN,
    StringParts,
    format_parts,
    percent_parts,
    placeholder,
)
from dagfix_codemods.libraries.calls import MUTATORS

_MAX_DEPTH = 12
_MAX_TURNS = 200
_REFERENCES = frozenset({ast.Name, ast.Attribute, ast.Subscript})
#: Of a longer text only the two ends are kept, since constants built from constants can double at each step.
_MAX_TEXT = 20_000
_STRING_METHODS = ("replace", "lower", "upper", "strip", "rstrip", "removesuffix", "split", "rsplit")


class Value(NamedTuple):
    module: Module
    node: Any
    #: What parameters and loop variables stand for.
    frame: Mapping[Symbol, Value] = MappingProxyType({})

    def at(self, node: ast.AST) -> Value:
        return Value(self.module, node, self.frame)


Frame = Mapping[Symbol, Value]


def resolve(value: Value) -> Value:
    """Follows names and the keys of literal dicts to the expression that makes the value."""
    for _ in range(_MAX_DEPTH):
        step = _step(value) if type(value.node) in _REFERENCES else None
        if step is None:
            break
        value = step
    return value


def _step(value: Value) -> Value | None:
    module, node, frame = value
    match node:
        case ast.Name() if (symbol := module.scopes.symbol_of.get(node)) and symbol in frame:
            return frame[symbol]
        case ast.Name() | ast.Attribute() if (own := module.definition(node)) and overriding_star(*own):
            return None
        case ast.Name() if (binding := binding_at(module, node)) and not isinstance(binding, ast.alias):
            assigned = module.assigned_to(binding)
            return value.at(assigned) if assigned else None
        case ast.Name() | ast.Attribute():
            found = module.value_of(node)
            return found and Value(*found, frame)
        case ast.Subscript(owner, ast.Constant(str(key))):
            known = entries(value.at(owner), _MAX_DEPTH - 2) if frame else _entries_under(module, owner)
            return known.items.get(key) if known.complete else None
    return None


class Entries(NamedTuple):
    items: dict[str, Value]
    #: There are no other keys, and these have no other values.
    complete: bool


def _entries_under(module: Module, owner: ast.expr) -> Entries:
    """The items of a dict, outside any call. A name that is bound once has the same at every read."""
    symbol = module.scopes.symbol_of.get(owner)
    first = symbol.reads[0] if symbol and symbol.reads and len(symbol.bindings) == 1 else owner
    return _entries_at(module, first if module.scopes.symbol_of.get(first) is symbol else owner)


@remembered
def _entries_at(module: Module, owner: ast.expr) -> Entries:
    return entries(Value(module, owner), _MAX_DEPTH - 2)


def entries(value: Value, depth: int = 0) -> Entries:
    """The items of a dict, through copies and merges."""
    changed = _is_changed(value)
    value = resolve(value) if depth < _MAX_DEPTH and not isinstance(value.node, ast.Subscript) else value
    pairs: list[tuple[object, ast.expr]]
    name = value.module.qualified(value.node.func) if isinstance(value.node, ast.Call) else ""
    match value.node:
        case ast.Dict(keys, values):
            pairs = [(k and getattr(k, "value", k), v) for k, v in zip(keys, values, strict=True)]
        case ast.Call(_, args, keywords) if name in _DICT_COPIES:
            pairs = [*((None, arg) for arg in args), *((k.arg, k.value) for k in keywords)]
        case ast.Call(ast.Attribute(owner, "copy"), []):
            pairs = [(None, owner)]
        case ast.BinOp(left, ast.BitOr(), right):
            pairs = [(None, left), (None, right)]
        case ast.Constant(None):
            pairs = []
        case _:
            return Entries({}, complete=False)
    merged = merge(value, pairs, depth)
    return Entries(merged.items, merged.complete and not changed)


_DICT_COPIES = ("builtins.dict", "copy.copy", "copy.deepcopy", "types.MappingProxyType")


def merge(context: Value, pairs: list[tuple[object, ast.expr]], depth: int = 0) -> Entries:
    """Items by key, later ones winning. A key of None unpacks its value."""
    items, complete = {}, True
    for key, node in pairs:
        if isinstance(key, str):
            items[key] = context.at(node)
        elif key is None:
            inner = entries(context.at(node), depth + 1)
            items.update(inner.items)
            complete &= inner.complete
        else:
            complete = False
    return Entries(items, complete)


def _is_changed(value: Value) -> bool:
    """Whether a dict or list is changed under the name that is read here."""
    symbol = value.module.scopes.symbol_of.get(value.node)
    return symbol is not None and _has_changing_read(value.module, symbol)


@remembered
def _has_changing_read(module: Module, symbol: Symbol) -> bool:
    taken = (step for read in symbol.reads for step in steps(module, read))
    return any(
        step.to is To.OVERWRITTEN or (step.to is To.METHOD and step.name in MUTATORS) for step in taken
    )


def constant(value: Value) -> object:
    """A literal's value, or UNKNOWN."""
    node = resolve(value).node
    return node.value if isinstance(node, ast.Constant) else UNKNOWN


def string(value: Value, depth: int = 0, literals: list[str] | None = None) -> str:
    """A string's text, with UNKNOWN for what source does not show. Its `literals` are added to that list."""
    if literals is None and not value.frame:
        return known_text(value.module, value.node)
    return _as_text(_evaluate(value, depth, literals))


@remembered
def known_text(module: Module, node: ast.expr | str) -> str:
    """The text of an expression, whatever the arguments of the function around it."""
    if isinstance(node, str):
        return node
    assume(known_text, module, node, UNKNOWN)
    return _as_text(_evaluate(Value(module, node), 0, None))


def _as_text(found: str | list[str]) -> str:
    if not isinstance(found, str):
        return UNKNOWN
    return found if len(found) <= _MAX_TEXT else found[: _MAX_TEXT // 4] + UNKNOWN + found[-_MAX_TEXT // 4 :]


def _evaluate(value: Value, depth: int, literals: list[str] | None) -> str | list[str]:
    if depth > _MAX_DEPTH:
        return UNKNOWN
    value = resolve(value)
    module, node, _ = value

    def text(part: ast.expr | str) -> str:
        return part if isinstance(part, str) else string(value.at(part), depth + 1, literals)

    name = module.qualified(node.func) if isinstance(node, ast.Call) else ""
    match node:
        case ast.Constant(literal):
            if literals is not None:
                literals.append(str(literal))
            return str(literal)
        case ast.Name("__file__"):
            return f"{UNKNOWN}/{module.path}"
        case ast.Call(_, [path]) if name in ("pathlib.Path", "os.path.abspath", "os.path.realpath"):
            return text(path)
        case ast.Call(_, [path]) if name == "os.path.basename":
            return posixpath.basename(text(path))
        case ast.Call(_, [path]) if name == "os.path.dirname":
            folder, last = posixpath.split(text(path))
            return UNKNOWN if UNKNOWN in last else folder
        case ast.Call(_, [path]) if name == "os.path.splitext":
            return list(posixpath.splitext(text(path)))
        case ast.Attribute(path, "name" | "stem" as part):
            base = posixpath.basename(text(path))
            return base if part == "name" else posixpath.splitext(base)[0]
        case ast.Subscript(owner, ast.Constant(int(index))):
            parts = _evaluate(value.at(owner), depth + 1, literals)
            return parts[index] if isinstance(parts, list) and index < len(parts) else UNKNOWN
        case ast.Call(ast.Attribute(owner, method), args, []) if method in _STRING_METHODS:
            whole, arguments = text(owner), [text(arg) for arg in args]
            if UNKNOWN in "".join((whole, *arguments)):
                return UNKNOWN
            try:
                result: str | list[str] = getattr(whole, method)(*arguments)
            except (TypeError, ValueError):
                return UNKNOWN
            return result
    pieces = parts_of(module, node)
    return "".join(map(text, pieces)) if pieces else UNKNOWN


def called_with(call: Value, target: Callee) -> Frame:
    """The frame inside a function. It keeps the caller's, which a nested function may read."""
    signature, node = target.function.args, call.node
    given: dict[ast.arg | None, Value] = {}
    keywords = merge(call, [(keyword.arg, keyword.value) for keyword in node.keywords])
    if not has_unpacked_arguments(node):
        given = {arg: Value(target.module, default) for arg, default in defaults(signature).items()}
    for position, passed in enumerate(node.args):
        if isinstance(passed, ast.Starred):
            break
        given[parameter(target, position)] = call.at(passed)
    given.update((parameter(target, name), passed) for name, passed in keywords.items.items())
    symbol_of = target.module.scopes.symbol_of
    return {
        **call.frame,
        **{
            symbol_of[arg]: passed
            for arg, passed in given.items()
            if arg and arg not in (signature.vararg, signature.kwarg) and len(symbol_of[arg].bindings) == 1
        },
    }


def turns(value: Value) -> list[Frame]:
    """A frame for each iteration of the loops around a node. A loop that cannot be unrolled gives one."""
    loops: list[ast.For | ast.comprehension] = []
    for parent, child in value.module.scopes.ancestors(value.node):
        if isinstance(parent, Function):
            break
        if isinstance(parent, ast.For) and child is not parent.iter:
            loops.append(parent)
        elif isinstance(parent, Comprehension) and not isinstance(child, ast.comprehension):
            loops += reversed(parent.generators)
    frames = [value.frame]
    for loop in reversed(loops):
        unrolled = [turn for frame in frames for turn in _unroll(Value(value.module, loop, frame))]
        frames = unrolled if len(unrolled) <= _MAX_TURNS else frames
    return frames


def _unroll(loop: Value) -> Iterator[Frame]:
    rows = None if getattr(loop.node, "ifs", None) else _items(loop.at(loop.node.iter))
    target = loop.node.target
    names = target.elts if isinstance(target, ast.Tuple) else [target]
    for row in rows or [[]]:
        if len(row) == 1 < len(names):
            whole = resolve(row[0])
            row = [whole.at(item) for item in getattr(whole.node, "elts", ())]
        pairs = zip(names, row, strict=True) if len(row) == len(names) else ()
        symbols = [(loop.module.scopes.symbol_of.get(name), item) for name, item in pairs]
        yield {**loop.frame, **{s: item for s, item in symbols if s and not _is_rebound_in(loop, s)}}


def _is_rebound_in(loop: Value, symbol: Symbol) -> bool:
    inside = [b for b in symbol.bindings if any(p is loop.node for p, _ in loop.module.scopes.ancestors(b))]
    return len(inside) > 1


def _items(looped: Value) -> list[list[Value]] | None:
    method = ""
    match looped.node:
        case ast.Call(ast.Attribute(owner, "items" | "values" | "keys" as method), []):
            looped = looped.at(owner)
    if _is_changed(looped):
        return None
    looped = resolve(looped)
    match looped.node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            plain = not any(isinstance(item, ast.Starred) for item in items)
            return [[looped.at(item)] for item in items] if plain else None
        case ast.Dict(keys, values) if None not in keys:
            wanted = {"items": slice(2), "values": slice(1, 2)}.get(method, slice(1))
            return [[looped.at(k), looped.at(v)][wanted] for k, v in zip(keys, values, strict=True) if k]
    return None


def parts_of(module: Module, node: ast.AST) -> StringParts | None:
    """The pieces of an expression that builds a string. An expression among them is put in as it is."""
    match node:
        case ast.JoinedStr(values):
            return [placeholder(value) for value in values]
        case ast.BinOp(_, ast.Add()):
            parts: list[str | ast.expr] = []
            while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                parts.append(node.right)
                node = node.left
            return [node, *reversed(parts)]
        case ast.BinOp(left, ast.Mod(), right):
            return percent_parts(known_text(module, left), right)
        case ast.Call(ast.Attribute(receiver, "format")):
            return format_parts(known_text(module, receiver), node)
        case ast.Call(
            ast.Attribute(ast.Constant(str(separator)), "join"), [ast.List(items) | ast.Tuple(items)]
        ):
            return [part for item in items for part in (separator, item)][1:]
        case ast.Call(func, [only], []) if module.qualified(func) in ("builtins.str", "textwrap.dedent"):
            return [only]
    return None


def builder_around(module: Module, node: ast.expr) -> tuple[ast.expr, StringParts] | None:
    """The string-building expression that puts a node's value in as it is."""
    parent = module.parents[node]
    if isinstance(parent, (ast.FormattedValue, ast.keyword, ast.Tuple, ast.List, ast.Dict)):
        parent = module.parents[parent]
    while isinstance(above := module.parents.get(parent), ast.BinOp) and isinstance(parent, ast.BinOp):
        if (
            above.left is not parent
            or not isinstance(above.op, ast.Add)
            or not isinstance(parent.op, ast.Add)
        ):
            break
        parent = above
    parts = parts_of(module, parent)
    return (parent, parts) if parts and any(part is node for part in parts) else None


def whole_string(module: Module, piece: ast.Constant) -> ast.expr:
    """The expression that formats a literal, or joins it to other text. Otherwise the literal itself."""
    match parent := module.parents[piece]:
        case ast.JoinedStr() | ast.BinOp(_, ast.Mod()):
            return parent
        case ast.Attribute(_, "format") if isinstance(call := module.parents[parent], ast.expr):
            return call
    builder = builder_around(module, piece)
    return builder[0] if builder else piece
