"""Python's scoping rules: which definition each name in a file reads.

This is the only walk over a whole tree, so it also collects what other questions look up.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from dagfix_codemods.analysis.index.tree import CHILDREN

Def = ast.FunctionDef | ast.AsyncFunctionDef
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_position = attrgetter("lineno", "col_offset")
_FUNCTIONS = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda})


class Symbol:
    """A name in one scope, with its bindings and reads."""

    __slots__ = ("bindings", "name", "reads", "scope")

    def __init__(self, name: str, scope: Scope, binding: ast.AST) -> None:
        self.name = name
        self.scope = scope
        #: Each `Name` stored or deleted, import `alias`, `arg`, `def` and `class` that binds it.
        self.bindings = [binding]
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
        if name in self.symbols:
            self.symbols[name].bindings.append(node)
        else:
            self.symbols[name] = Symbol(name, self, node)

    def is_nested(self) -> bool:
        """Whether the scope is inside a function."""
        outer = self.parent
        while outer and type(outer.node) is ast.ClassDef:
            outer = outer.parent
        return outer is not None and outer.parent is not None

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
        #: Every dict display, set display, binary operation and `if`, by its class.
        self.nodes: dict[type, list[Any]] = {kind: [] for kind in _LISTED}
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
        """Breaks reference cycles.

        A scope and its symbols are a cycle, which would hold the whole tree until a collection.
        """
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
        function: Function | None = self._holder(node, _FUNCTIONS)
        return function

    def scope(self, node: ast.AST) -> Scope:
        """The function, class or module scope that holds a node."""
        return self.of.get(self._holder(node, _DEFINITIONS), self.top)

    def _holder(self, node: ast.AST, kinds: frozenset[type]) -> Any:
        """The innermost definition of these kinds whose body holds a node."""
        parents = self.parents
        while (parent := parents.get(node)) is not None:
            if type(parent) in kinds and (isinstance(node, ast.stmt) or node is parent.body):
                return parent
            node = parent
        return None

    def _walk(self, scope: Scope, stack: list[Any]) -> None:
        """Records the names and calls of one scope.

        An eighth of a check's time goes here, so the commonest nodes are spelt out.
        """
        owner: Any = scope.node
        calls = self.calls_in[owner if type(owner) in _FUNCTIONS else self.function(owner)]
        parents, loads, attributes, push = self.parents, scope.loads, self.attributes, stack.append
        name, constant, attribute, call, load = _COMMONEST
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is call:
                calls.append(node)
                child = node.func
                parents[child] = node
                push(child)
                for child in node.args:
                    parents[child] = node
                    if type(child) is not constant:
                        push(child)
                for passed in node.keywords:
                    parents[passed] = node
                    child = passed.value
                    parents[child] = passed
                    if type(child) is not constant:
                        push(child)
                continue
            while kind is attribute:
                attributes[node.attr].append(node)
                child = node.value
                parents[child] = node
                node, kind = child, type(child)
            if kind is name:
                if type(node.ctx) is load:
                    loads.append(node)
                else:
                    scope.bind(node.id, node)
            elif kind in CHILDREN:
                if kind in _LISTED:
                    self.nodes[kind].append(node)
                for child in CHILDREN[kind](node):
                    if child is not None:
                        parents[child] = node
                        if type(child) is not constant:
                            push(child)
            elif kind is call:
                push(node)
            elif kind in _IMPORTS:
                self._import(node, scope)
            elif kind in _DEFINITIONS:
                stack += self._define(node, scope)
            elif kind is not constant:
                stack += self._other(node, scope)

    def _import(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        self.imports.append(statement)
        for alias in statement.names:
            self.parents[alias] = statement
            if alias.name != "*":
                scope.bind(bound_name(alias), alias)

    def _define(self, node: Any, scope: Scope) -> list[Any]:
        """Opens the scope of a function or class. Returns the children that run outside it."""
        body = [node.body] if type(node) is ast.Lambda else list(node.body)
        inner = self._open(node, scope, body)
        outside = [*getattr(node, "decorator_list", ()), *getattr(node, "type_params", ())]
        if type(node) is ast.ClassDef:
            outside += (*node.bases, *node.keywords)
        elif returns := getattr(node, "returns", None):
            outside.append(returns)
        self._adopt(node, (*body, *outside))
        if type(node) is not ast.Lambda:
            scope.bind(node.name, node)
        if type(node) is ast.ClassDef:
            return outside
        signature = node.args
        self.parents[signature] = node
        named = (*signature.posonlyargs, *signature.args, signature.vararg, *signature.kwonlyargs)
        for parameter in self._adopt(signature, (*named, signature.kwarg)):
            inner.bind(parameter.arg, parameter)
            if parameter.annotation:
                outside += self._adopt(parameter, (parameter.annotation,))
        return self._adopt(signature, (*signature.defaults, *signature.kw_defaults)) + outside

    def _other(self, node: Any, scope: Scope) -> list[Any]:
        """Records what a rarer node binds. Returns the children that belong to the same scope."""
        children = self._adopt(node, ast.iter_child_nodes(node))
        kind = type(node)
        if kind in _COMPREHENSIONS:
            first = node.generators[0]
            children.remove(first)
            self._adopt(first, (first.target, first.iter, *first.ifs))
            self._open(node, scope, [*children, first.target, *first.ifs])
            return [first.iter]
        if kind is ast.NamedExpr:
            while scope.parent and type(scope.node) in _COMPREHENSIONS:
                scope = scope.parent
            scope.bind(node.target.id, node.target)
            return [node.value]
        if kind in (ast.Global, ast.Nonlocal):
            scope.declared.update(dict.fromkeys(node.names, kind is ast.Global))
        elif kind in _CAPTURES and (name := getattr(node, "name", None) or getattr(node, "rest", None)):
            scope.bind(name, node)
        return children

    def _adopt(self, parent: ast.AST, children: Iterable[Any]) -> list[Any]:
        adopted = [child for child in children if child is not None]
        for child in adopted:
            self.parents[child] = parent
        return adopted

    def _open(self, node: ast.AST, parent: Scope, body: list[Any]) -> Scope:
        scope = self.of[node] = Scope(node, parent)
        self._todo.append((scope, body))
        return scope

    def _resolve(self) -> None:
        top, symbol_of = self.top, self.symbol_of
        for scope in self.of.values():
            for name, is_global in scope.declared.items() if scope.parent else ():
                if local := scope.symbols.pop(name, None):
                    outer = None if is_global else scope.lookup(name)
                    for binding in local.bindings:
                        (outer.scope if outer else top).bind(name, binding)
        for scope in self.of.values():
            symbols = scope.symbols
            for own in symbols.values():
                for binding in own.bindings:
                    symbol_of[binding] = own
            further = scope.lookup if scope.is_nested() else top.symbols.get
            for read in reversed(scope.loads):
                name = read.id
                if symbol := symbols.get(name) or further(name):
                    symbol.reads.append(read)
                    symbol_of[read] = symbol
                else:
                    self.unbound[name].append(read)
            # `pd = pd` in a class body reads the global: a class falls back on it until it binds.
            for own in symbols.values() if type(scope.node) is ast.ClassDef else ():
                if outer := top.symbols.get(own.name):
                    outer.reads += own.reads


_COMMONEST = ast.Name, ast.Constant, ast.Attribute, ast.Call, ast.Load
_LISTED = frozenset({ast.Dict, ast.Set, ast.BinOp, ast.If})
_IMPORTS = frozenset({ast.Import, ast.ImportFrom})
_DEFINITIONS = _FUNCTIONS | {ast.ClassDef}
_COMPREHENSIONS = frozenset({ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp})
_CAPTURES = frozenset({ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping})


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
