"""Reads of a submodule that the file never imports: `import boto3` does not load `boto3.s3`.

Such a read works only because other code loaded the submodule, so that code must stay where it is. The table
of imports says which submodules a package leaves unloaded. In a package that it lacks, any name may be one.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from dagfix_codemods.analysis.effects.execution import calls_made
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.timing.loading import policy_files
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.causes import Cause
from dagfix_codemods.libraries.import_costs import (
    enclosing,
    is_measured,
    is_namespace,
    lists_submodules,
    loads_submodule,
    measured_parts,
    unloaded_submodules,
)
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

#: Packages that the table lacks are known to load these by themselves.
_ALWAYS_LOADED = ("tensorflow.keras", "tensorflow.io", "torch.nn", "torch.optim", "torch.cuda", "torch.utils")
_PLAIN_IMPORT = regex(r"import ([\w.]+)(?: as (\w+))?")
_MODULE_LIKE = regex(r"[a-z_]\w*\.")


class _Borrowed(NamedTuple):
    read: ast.Attribute
    #: The imported name that it is read through.
    through: Symbol
    #: The submodule's dotted name.
    name: str


def needed_from_import(
    module: Module, symbol: Symbol, imported: Iterable[str], homes: Collection[ast.AST]
) -> Refusal | None:
    """Why the import that binds `symbol` must load these modules for more code than `homes`."""
    return _refusal(module, imported, "this import", symbol, homes)


def needed_from_statement(module: Module, statement: ast.stmt) -> Refusal | None:
    """Why a statement must stay: its calls into a package may load a submodule, as `boto3.client` does."""
    called = (owner.qualified(call.func) for owner, call in calls_made(module, statement))
    outside = {name for name in called if name and not is_standard(name) and not name.startswith("airflow.")}
    return _refusal(module, outside, f"line {statement.lineno}", None, (statement,)) if outside else None


def _refusal(
    module: Module, loaders: Iterable[str], what: str, symbol: Symbol | None, homes: Collection[ast.AST]
) -> Refusal | None:
    loaders = set(loaders)
    for other, (read, through, name) in _borrowed_near(module):
        is_served = through is symbol or any(above in homes for above, _ in other.scopes.ancestors(read))
        if not is_served and any(_may_load(each, name) for each in loaders) and not _is_dead(other, read):
            reason = f"{Site(other, read).seen_from(module)} uses `{name}`, which only {what} may be loading"
            return Refusal(Cause.SIDE_EFFECT, reason, f"import `{name}` by its own name")
    return None


@remembered
def _is_dead(module: Module, read: ast.Attribute) -> bool:
    """Whether a read is in a method of a plain class that nothing names, as in a generated client."""
    *_, method, top, _ = [read, *(above for above, _ in module.scopes.ancestors(read))]
    if not (isinstance(top, ast.ClassDef) and isinstance(method, Def) and module.scopes.function(read)):
        return False
    # A base, a metaclass or a decorator may register the method, and the class's body may call it.
    hooks = (*top.bases, *top.keywords, *top.decorator_list, *method.decorator_list)
    if not all(module.qualified(each).startswith("builtins.") for each in hooks):
        return False
    if any(each.reads for each in module.scopes.of[top].symbols.values()):
        return False
    known = uses(module, module.scopes.symbol_of[top])
    return not (known.reads or known.imports or known.hidden or module.path in policy_files(module.project))


def _may_load(imported: str, name: str) -> bool:
    # The packages of a namespace, such as `google.cloud`, come apart.
    package = next((each for each in enclosing(name)[:-1] if not is_namespace(each)), name.partition(".")[0])
    if any(package in enclosing(each) for each in (imported, *measured_parts(imported))):
        return True
    # An unknown package may load anything, and any package may load what is too cheap for the table to show.
    # That matters if the name is surely a submodule.
    is_unknown = not (is_measured(imported) or imported.startswith("airflow.")) or not measured_parts(name)
    return is_unknown and not is_standard(imported) and (is_measured(name) or is_standard(name))


def _borrowed_near(module: Module) -> Iterator[tuple[Module, _Borrowed]]:
    """The reads of submodules that lack their own import, in a file and those that share its process."""
    project = module.project
    yield from ((module, each) for each in _borrowed(module))
    suspects = project.search(_may_borrow, _may_borrow)
    for other in project.live_modules(
        p for p in suspects if p != module.path and project.imports.meet(p, module.path)
    ):
        yield from (
            (other, each) for each in _borrowed(other) if not _is_loaded_by(other, _aliases(other), each.name)
        )


def _may_borrow(text: str) -> bool:
    """Whether a file may read a submodule that it does not import. A cheap filter on its text."""
    for dotted, alias in set(_PLAIN_IMPORT.findall(text)):
        package = dotted if alias else dotted.partition(".")[0]
        members = _offsets_after(f"{alias or package}.", text)
        if is_measured(dotted) or is_standard(dotted):
            unloaded = tuple(unloaded_submodules(package))
            if unloaded and any(text.startswith(unloaded, at) for at in members):
                return True
        elif package.islower() and any(_MODULE_LIKE.match(text, at) for at in members):
            return True
    return False


def _offsets_after(piece: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(piece, at + 1)) >= 0:
        yield at + len(piece)


@remembered
def _borrowed(module: Module) -> list[_Borrowed]:
    found = []
    for symbol in dict.fromkeys(map(module.scopes.symbol_of.get, _aliases(module))):
        for node in symbol.reads if symbol else ():
            read = module.parents[node]
            while type(read) is ast.Attribute and (name := module.qualified(read)) and symbol:
                if _is_submodule(module, read, name) and not _is_loaded_by(module, symbol.bindings, name):
                    found.append(_Borrowed(read, symbol, name))
                    break
                read = module.parents[read]
    return found


def _aliases(module: Module) -> list[ast.alias]:
    return [alias for statement in module.scopes.imports for alias in statement.names]


def _is_submodule(module: Module, read: ast.Attribute, name: str) -> bool:
    """Whether a name read from a package may be a submodule that the package does not load."""
    package = name.rpartition(".")[0]
    if read.attr in unloaded_submodules(package):
        return True
    if lists_submodules(package) or is_standard(name) or name.startswith(("airflow.", *_ALWAYS_LOADED)):
        return False
    # By convention modules are in lower case, and something is taken from them.
    return name.islower() and type(module.parents[read]) is ast.Attribute


def _is_loaded_by(module: Module, bindings: Iterable[ast.AST], name: str) -> bool:
    for alias in bindings:
        if isinstance(alias, ast.alias):
            source = getattr(module.parents[alias], "module", None)
            imported = f"{source}.{alias.name}" if source else alias.name
            if loads_submodule(imported, name):
                return True
    return False
