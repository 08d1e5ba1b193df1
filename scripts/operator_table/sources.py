"""The syntax trees of installed classes and functions."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# Python 3.8, which Airflow 1.10 needs, has no functools.cache.
cache = functools.lru_cache(maxsize=None)


class Function(NamedTuple):
    node: ast.FunctionDef
    module: str
    #: The class that defines it, if it is a method.
    owner: type | None = None

    def is_decorated(self, ending: str) -> bool:
        names = (getattr(node, "id", getattr(node, "attr", "")) for node in self.node.decorator_list)
        return any(name.endswith(ending) for name in names)

    def positional(self) -> list[str]:
        """The parameters that a caller can fill by position, without `self`."""
        names = [argument.arg for argument in self.node.args.args]
        return names[1:] if self.owner and not self.is_decorated("staticmethod") else names

    def parameters(self) -> list[str]:
        return self.positional() + [argument.arg for argument in self.node.args.kwonlyargs]


def own_classes(operator: type) -> list[type]:
    """The classes of the MRO that are no part of BaseOperator, nor of logging, which 3 mixes in apart."""
    base = next(cls for cls in operator.__mro__ if cls.__name__ == "BaseOperator")
    return [cls for cls in operator.__mro__ if cls not in base.__mro__ and cls.__name__ != "LoggingMixin"]


@cache
def methods(cls: type) -> list[Function]:
    """The methods that the class statement itself defines."""
    statements = [
        node for node in _definitions(cls.__module__, cls.__name__) if isinstance(node, ast.ClassDef)
    ]
    return [
        Function(node, cls.__module__, cls)
        for statement in statements
        for node in _through_conditions(statement.body)
        if isinstance(node, ast.FunctionDef)
    ]


def find_method(classes: Sequence[type], name: str) -> Function | None:
    for cls in classes:
        for method in reversed(methods(cls)):
            if method.node.name == name and not method.is_decorated("setter"):
                return method
    return None


def find_function(module: str, name: str) -> Function | None:
    """The function of Airflow's that a global name of this module refers to."""
    value = vars(sys.modules[module]).get(name)
    home = getattr(value, "__module__", "")
    for node in _definitions(home, getattr(value, "__name__", "")):
        if isinstance(node, ast.FunctionDef):
            return Function(node, home)
    return None


@cache
def walk(tree: ast.AST) -> list[ast.AST]:
    return list(ast.walk(tree))


def parent(node: ast.AST) -> ast.AST:
    found: ast.AST = vars(node)["parent"]
    return found


@cache
def attributes_of(name: str, tree: ast.AST) -> list[ast.Attribute]:
    """Each `name.something` in the tree."""
    return [node for node in walk(tree) if isinstance(node, ast.Attribute) and is_name(node.value, name)]


def is_name(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Name) and node.id in names


def called_name(call: ast.AST) -> str:
    """`f` for both `f()` and `x.f()`."""
    function = call.func if isinstance(call, ast.Call) else None
    return getattr(function, "id", getattr(function, "attr", ""))


def strings(tree: ast.AST) -> set[str]:
    return {
        node.value for node in walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }


def _definitions(module: str, name: str) -> list[ast.stmt]:
    if not module.startswith("airflow."):
        return []
    return [node for node in _through_conditions(_tree(module).body) if getattr(node, "name", None) == name]


def _through_conditions(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, (ast.If, ast.Try)):
            handlers = [handler.body for handler in getattr(node, "handlers", ())]
            for block in (node.body, node.orelse, *handlers):
                yield from _through_conditions(block)
        else:
            yield node


@cache
def _tree(module: str) -> ast.Module:
    tree = ast.parse(Path(str(sys.modules[module].__file__)).read_bytes())
    for node in ast.walk(tree):
        for child in ast.iter_child_nodes(node):
            vars(child)["parent"] = node
    return tree
