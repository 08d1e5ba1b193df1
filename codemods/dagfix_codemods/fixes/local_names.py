"""Names a constant that has moved into a function as PEP 8 names a local: `BUCKET` becomes `bucket`."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from collections.abc import Iterator, Sequence

from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.string_names import may_spell
from dagfix_codemods.edits import Defer, Edit, Replace
from dagfix_codemods.fixes.places import is_placed

_READS_BY_NAME = ("eval", "exec", "locals", "vars")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower() if not name.isupper() else name.lower()


def local_names(old: Module, new: Module, edits: Sequence[Edit]) -> Iterator[Replace]:
    """The edits that give moved constants lower-case names. `new` is what `edits` have made of `old`."""
    spans = [edit.statement for edit in edits if isinstance(edit, Defer) and (edit.into or edit.accessor)]
    moved = {
        name
        for name, symbol in (old.scopes.top.symbols.items() if spans else ())
        if name != name.lower()
        for binding in symbol.bindings
        if isinstance(binding, ast.Name) and any(a <= old.source.span(binding).start < b for a, b in spans)
    }
    own = {(owner.name, name) for owner, names in _functions(old, moved) for name in names}
    for function, names in _functions(new, moved):
        taken = _names_in(new, function)
        for name in names:
            symbol = new.scopes.of[function].symbols[name]
            wanted = (snake_case(name), f"{snake_case(name)}_value")
            local = next((each for each in wanted if each not in taken), None)
            if local and (function.name, name) not in own and _can_rename(new, function, symbol):
                taken.add(local)
                nodes = (*symbol.bindings, *symbol.reads)
                yield from (
                    Replace(new.path, new.source.span(n), local) for n in nodes if isinstance(n, ast.Name)
                )


def _functions(module: Module, names: set[str]) -> Iterator[tuple[Def, list[str]]]:
    """The functions that have any of these as locals."""
    for owner, scope in module.scopes.of.items() if names else ():
        if isinstance(owner, Def) and (found := sorted(names.intersection(scope.symbols))):
            yield owner, found


def _names_in(module: Module, function: Def) -> set[str]:
    """The names that a new local of a function would capture or hide."""
    scopes = module.scopes
    inside = list(walk(function))
    around = [parent for parent, _ in scopes.ancestors(function)]
    names = {name for node in (*inside, *around) if node in scopes.of for name in scopes.of[node].symbols}
    names.update(node.id for node in inside if isinstance(node, ast.Name))
    names.update(
        name for node in inside if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names
    )
    return names | {*dir(builtins), *keyword.kwlist}


def _can_rename(module: Module, function: Def, symbol: Symbol) -> bool:
    """Whether a local can be renamed.

    Not if the function may spell the name in a string, as `eval` and pandas' `query("@NAME")` let it.
    """
    nodes = (*symbol.bindings, *symbol.reads)
    return (
        all(isinstance(node, ast.Name) and is_placed(module, node) for node in nodes)
        and not any(isinstance(node, ast.Name) and node.id in _READS_BY_NAME for node in walk(function))
        and not any(isinstance(node, ast.Nonlocal) and symbol.name in node.names for node in walk(function))
        and not may_spell(module, function, symbol.name)
    )
