"""Python's scoping rules: which definition each name in a file reads.

This is the only walk over a whole tree, so it also collects what other questions look up.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, cast

Def = ast.FunctionDef | ast.AsyncFunctionDef
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_NOT_NODES = {"ctx", "op", "ops", "type_comment", "type_ignores", "level", "is_async", "conversion", "simple"}
_IMPORTS = ast.Import | ast.ImportFrom
_position = attrgetter("lineno", "col_offset")
_FUNCTIONS = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda})
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


class Symbol:
    """One name in one scope."""

    __slots__ = ("bindings", "name", "reads", "scope")

    def __init__(self, name: str, scope: Scope) -> None:
        self.name = name
        self.scope = scope
        #: Each `Name` stored or deleted, import `alias`, `arg`, `def` and `class` that binds it.
        self.bindings: list[ast.AST] = []
        self.reads: list[ast.Name] = []


class Scope:
    __slots__ = ("declared", "loads", "node", "parent", "symbols")

    def __init__(self, node: ast.AST, parent: Scope | None) -> None:
        self.node = node
        self.parent = parent
        self.symbols: dict[str, Symbol] = {}
        self.loads: list[ast.Name] = []
        #: Names under `global` (True) or `nonlocal` (False).
        self.declared: dict[str, bool] = {}

    def bind(self, name: str, node: ast.AST) -> None:
        if name not in self.symbols:
            self.symbols[name] = Symbol(name, self)
        self.symbols[name].bindings.append(node)

    def lookup(self, name: str) -> Symbol | None:
        scope: Scope | None = self
        only_global = False
        while scope is not None:
            hidden = scope.parent and (
                only_global or (scope is not self and type(scope.node) is ast.ClassDef)
            )
            if not hidden:
                if name in scope.symbols:
                    return scope.symbols[name]
                only_global = scope.declared.get(name, False)
            scope = scope.parent
        return None


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.top = Scope(tree, None)
        self.of: dict[ast.AST, Scope] = {tree: self.top}
        self.parents: dict[ast.AST, Any] = {}
        self.calls: list[ast.Call] = []
        #: Calls by the function whose body makes them.
        self.calls_in: defaultdict[Function | None, list[ast.Call]] = defaultdict(list)
        self.attributes: defaultdict[str, list[ast.Attribute]] = defaultdict(list)
        self.imports: list[ast.Import | ast.ImportFrom] = []
        self.symbol_of: dict[ast.AST, Symbol] = {}
        #: Reads of names that the file does not bind: builtins, star imports and mistakes.
        self.unbound: defaultdict[str, list[ast.Name]] = defaultdict(list)
        self._todo: list[tuple[Scope, list[Any]]] = [(self.top, [tree])]
        while self._todo:
            self._walk(*self._todo.pop())
        self._resolve()
        for calls in self.calls_in.values():
            calls.sort(key=_position)
            self.calls += calls
        self.calls.sort(key=_position)
        self.imports.sort(key=_position)

    def __del__(self) -> None:
        """A scope and its symbols are a cycle, which would hold the whole tree until a collection."""
        for scope in self.of.values():
            scope.symbols.clear()

    def ancestors(self, node: ast.AST) -> Iterator[tuple[Any, Any]]:
        """Each node that holds this one, innermost first, with its child on the way."""
        while (parent := self.parents.get(node)) is not None:
            yield parent, node
            node = parent

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def function(self, node: ast.AST) -> Function | None:
        """The function whose body holds a node. Decorators and defaults run outside it."""
        parents = self.parents
        while (parent := parents.get(node)) is not None:
            if type(parent) in _FUNCTIONS and _in_body(parent, node):
                return cast("Function", parent)
            node = parent
        return None

    def scope(self, node: ast.AST) -> Scope:
        """The function, class or module scope that holds a node."""
        for parent, child in self.ancestors(node):
            if isinstance(parent, Function | ast.ClassDef) and _in_body(parent, child):
                return self.of[parent]
        return self.top

    def _walk(self, scope: Scope, stack: list[Any]) -> None:
        """Most of a check's time goes here, so the commonest nodes are spelt out."""
        owner: Any = scope.node
        calls = self.calls_in[owner if type(owner) in _FUNCTIONS else self.function(owner)]
        parents, loads, attributes, push = self.parents, scope.loads, self.attributes, stack.append
        name, constant, attribute, call, load = _COMMONEST
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is name:
                if type(node.ctx) is load:
                    loads.append(node)
                else:
                    scope.bind(node.id, node)
            elif kind is constant:
                pass
            elif kind in _ONE_VALUE:
                if kind is attribute:
                    attributes[node.attr].append(node)
                child = node.value
                parents[child] = node
                if type(child) is not constant:
                    push(child)
            elif kind in _BINDERS:
                stack += self._bind(node, scope)
            else:
                if kind is call:
                    calls.append(node)
                    children = (node.func, *node.args, *node.keywords)
                elif kind in _SPELT_OUT:
                    children = _SPELT_OUT[kind](node)
                else:
                    stack += self._children(node)
                    continue
                for child in children:
                    parents[child] = node
                stack += children

    def _children(self, node: ast.AST) -> list[Any]:
        fields = _CHILD_FIELDS.get(type(node))
        if fields is None:
            fields = _CHILD_FIELDS[type(node)] = tuple(f for f in node._fields if f not in _NOT_NODES)
        children = []
        for name in fields:
            value = getattr(node, name)
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST):
                    self.parents[child] = node
                    children.append(child)
        return children

    def _bind(self, node: Any, scope: Scope) -> list[Any]:
        """Records what a node binds. Returns the children that belong to the same scope."""
        if isinstance(node, _IMPORTS):
            self.imports.append(node)
            for alias in node.names:
                self.parents[alias] = node
                if alias.name != "*":
                    scope.bind(bound_name(alias), alias)
            return []
        children = self._children(node)
        if isinstance(node, ast.arg):
            self.of[self.parents[self.parents[node]]].bind(node.arg, node)
            return children
        if isinstance(node, ast.Global | ast.Nonlocal):
            scope.declared.update(dict.fromkeys(node.names, isinstance(node, ast.Global)))
        elif isinstance(node, ast.NamedExpr):
            while scope.parent and isinstance(scope.node, Comprehension):
                scope = scope.parent
            scope.bind(node.target.id, node.target)
            return [node.value]
        elif isinstance(node, Comprehension):
            first = node.generators[0]
            children.remove(first)
            inner = [child for child in self._children(first) if child is not first.iter]
            self._open(node, scope, children + inner)
            return [first.iter]
        elif name := getattr(node, "name", None) or getattr(node, "rest", None):
            scope.bind(name, node)
        if isinstance(node, Function | ast.ClassDef):
            body = list(node.body) if type(node.body) is list else [node.body]
            self._open(node, scope, body)
            inside = set(body)
            return [child for child in children if child not in inside]
        return children

    def _open(self, node: ast.AST, parent: Scope, body: list[Any]) -> None:
        self.of[node] = Scope(node, parent)
        self._todo.append((self.of[node], body))

    def _resolve(self) -> None:
        for scope in self.of.values():
            for name, is_global in scope.declared.items() if scope.parent else ():
                if local := scope.symbols.pop(name, None):
                    outer = None if is_global else scope.lookup(name)
                    for binding in local.bindings:
                        (outer.scope if outer else self.top).bind(name, binding)
        for scope in self.of.values():
            for own in scope.symbols.values():
                for binding in own.bindings:
                    self.symbol_of[binding] = own
            in_class = type(scope.node) is ast.ClassDef
            for read in reversed(scope.loads):
                symbol = scope.symbols.get(read.id) or scope.lookup(read.id)
                if symbol is None:
                    self.unbound[read.id].append(read)
                    continue
                symbol.reads.append(read)
                self.symbol_of[read] = symbol
                # `pd = pd` in a class body reads the global: a class falls back on it until it binds.
                if in_class and symbol.scope is scope and (outer := self.top.symbols.get(read.id)):
                    outer.reads.append(read)


_COMMONEST = ast.Name, ast.Constant, ast.Attribute, ast.Call, ast.Load
_ONE_VALUE = frozenset({ast.Attribute, ast.keyword, ast.Expr})
_SPELT_OUT: dict[type, Callable[[Any], Any]] = {
    ast.Assign: lambda node: (*node.targets, node.value),
    ast.If: lambda node: (node.test, *node.body, *node.orelse),
    ast.Subscript: attrgetter("value", "slice"),
    ast.BinOp: attrgetter("left", "right"),
    ast.JoinedStr: attrgetter("values"),
    ast.List: attrgetter("elts"),
    ast.Tuple: attrgetter("elts"),
    ast.Dict: lambda node: (*filter(None, node.keys), *node.values),
    ast.FormattedValue: lambda node: (node.value, node.format_spec) if node.format_spec else (node.value,),
}
_BINDERS = frozenset(
    {
        *(ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.NamedExpr, ast.arg, ast.ExceptHandler),
        *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
        *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
        *(ast.MatchAs, ast.MatchStar, ast.MatchMapping),
    }
)


def _in_body(owner: Function | ast.ClassDef, child: ast.AST) -> bool:
    return isinstance(child, ast.stmt) or child is owner.body


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
