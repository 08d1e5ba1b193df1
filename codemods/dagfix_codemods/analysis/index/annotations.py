"""Names in annotations, which Python may evaluate, and libraries may read."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dagfix_codemods.analysis.index.project import Module, lasting, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk


class Annotation(NamedTuple):
    node: ast.expr
    #: The `def` whose signature it is in, or the annotated assignment.
    owner: Def | ast.AnnAssign


@lasting
def annotation_around(module: Module, node: ast.AST) -> Annotation | None:
    for parent, child in module.scopes.ancestors(node):
        if isinstance(parent, ast.arg):
            return Annotation(child, module.parents[module.parents[parent]])
        if isinstance(parent, ast.stmt):
            is_annotation = child is getattr(parent, "returns", None) or child is getattr(
                parent, "annotation", None
            )
            return (
                Annotation(child, parent)
                if is_annotation and isinstance(parent, (Def, ast.AnnAssign))
                else None
            )
    return None


@remembered
def quoted_names(module: Module) -> dict[str, list[ast.Constant]]:
    """The names inside annotations that are written as strings."""
    found = defaultdict(list)
    for annotation in _annotations(module):
        for node in () if type(annotation) is ast.Name else walk(annotation):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                for name in re.findall(r"(?<![\w.])\w+", node.value):
                    found[name].append(node)
    return found


def annotations_are_lazy(module: Module) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and alias.name == "annotations"
        for statement in module.scopes.imports[:3]
        for alias in statement.names
    )


def _annotations(module: Module) -> Iterator[ast.expr]:
    if "cast(" in module.source.text:
        yield from (call.args[0] for call in module.calls_by_name.get("typing.cast", ()) if call.args)
    for scope in module.scopes.of.values():
        if isinstance(scope.node, Def) and scope.node.returns:
            yield scope.node.returns
        for symbol in scope.symbols.values():
            for binding in symbol.bindings:
                owner = binding if type(binding) is ast.arg else module.parents[binding]
                if isinstance(owner, (ast.arg, ast.AnnAssign)) and owner.annotation:
                    yield owner.annotation
