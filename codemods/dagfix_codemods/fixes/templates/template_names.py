"""In a module that others import, a constant that comes to hold a template says so: `HOST_TEMPLATE`.

Otherwise the next person to use it in Python would get Jinja where they expect the value.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from dagfix_codemods.analysis.index.project import Site
from dagfix_codemods.analysis.index.scopes import Symbol
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.edits import Edit, Replace
from dagfix_codemods.fixes.move.defer import early_reads
from dagfix_codemods.fixes.move.movable import Movable
from dagfix_codemods.fixes.places import edit_import, is_free, is_placed, name_span

#: Templates are expected among the items of these, as in `env` or `default_args`.
_CONTAINERS = (ast.Dict, ast.List, ast.Tuple, ast.Set, ast.DictComp, ast.ListComp)


def template_names(
    root: Movable, dropped: Collection[Movable] = (), *, is_moved: bool = True
) -> Iterator[Edit]:
    """The edits that rename shared constants to `NAME_TEMPLATE`.

    `root` is the statement that gets the template. Those that are `dropped` leave no constant behind.
    If it `is_moved` too, the reads that need the value itself get that from the move.
    """
    for movable in root.family():
        module, value = movable.module, getattr(movable.statement, "value", None)
        project, symbol = module.project, movable.symbols[0] if len(movable.symbols) == 1 else None
        if (
            symbol
            and not symbol.scope.parent
            and movable not in dropped
            and early_reads(movable)
            and not isinstance(value, _CONTAINERS)
            and not (isinstance(value, ast.Call) and module.qualified(value.func) == "builtins.dict")
            and not symbol.name.lower().endswith("template")
            and any(not project.layout.is_test(e.importer) for e in project.imports.edges_to(module.path))
        ):
            yield from _renamed(movable, symbol, is_moved)


def _renamed(movable: Movable, symbol: Symbol, is_moved: bool) -> Iterator[Edit]:
    """The edits that rename one constant at all its uses. Nothing, unless every use can follow."""
    name = symbol.name + ("_TEMPLATE" if symbol.name.isupper() else "_template")
    known = uses(movable.module, symbol)
    # These get the value itself, from a task's own copy or from an accessor.
    unrendered = (read for read, child in movable.derived if not early_reads(child))
    leaving = {*movable.late, *unrendered} if is_moved else set()
    reads = [read for read in known.reads if read not in leaving]
    imports = [(module, alias) for module, alias in known.imports if alias.name != "*"]
    bound = [module.scopes.symbol_of[alias] for module, alias in imports]
    if (
        known.hidden
        or not all(is_free(module, name) for module in {movable.module, *(m for m, _ in known.imports)})
        or not all(is_placed(*read) for read in reads)
        or [type(binding) for binding in symbol.bindings] != [ast.Name]
        or any(len(each.bindings) > 1 for each in bound)
        or len({each.scope for each in bound}) < len(bound)
    ):
        return
    for site in (*(Site(movable.module, binding) for binding in symbol.bindings), *reads):
        yield Replace(site.module.path, name_span(*site), name)
    for (module, alias), local in zip(imports, bound, strict=True):
        served = uses(module, local).reads
        yield edit_import(
            module, alias, remove=True, add="" if served and leaving.issuperset(served) else name
        )
