"""`import botocore` does not load `botocore.config`: such a read works only thanks to another import."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from dagfix_codemods.analysis.effects import root_symbol
from dagfix_codemods.analysis.module import Module, remembered
from dagfix_codemods.analysis.scopes import Symbol

#: Packages that do not load all their own modules.
_SPARSE = (
    *("botocore", "google", "google.cloud", "azure", "snowflake", "mysql", "PIL", "scipy", "sklearn"),
    *("matplotlib", "psycopg2", "lxml", "pyarrow", "pyspark", "plotly"),
)
_ALWAYS_LOADED = ("botocore.exceptions", "psycopg2.extensions", "psycopg2.errors", "google.cloud")
_ALSO_LOADS = {
    **dict.fromkeys(("boto3", "awswrangler"), "botocore"),
    "seaborn": "matplotlib",
    "sklearn": "scipy",
    "googleapiclient": "google",
}


def borrowed_submodule(
    module: Module, symbol: Symbol, imported: str, homes: Collection[ast.AST]
) -> ast.Attribute | None:
    """A read through another name that may need this import, and would lack it if only `homes` had it."""
    package = imported.partition(".")[0]
    for read, owner in (*_submodule_reads(module), *_reads_of_module(module, symbol)):
        name = module.qualified(read)
        loads_it = f"{imported}.".startswith(f"{name}.") or name.partition(".")[0] == _ALSO_LOADS.get(package)
        covered = any(above in homes for above, _ in module.scopes.ancestors(read))
        if loads_it and owner is not symbol and not covered:
            return read
    return None


def _reads_of_module(module: Module, symbol: Symbol) -> Iterator[tuple[ast.Attribute, Symbol | None]]:
    """In any package, `import a.b as c` shows that `a.b` is a module."""
    for alias in symbol.bindings:
        if isinstance(alias, ast.alias) and alias.asname and "." in alias.name:
            for read in module.scopes.attributes.get(alias.name.rpartition(".")[2], ()):
                if module.qualified(read) == alias.name:
                    yield read, root_symbol(module, read)


@remembered
def _submodule_reads(module: Module) -> list[tuple[ast.Attribute, Symbol]]:
    found = []
    for statement in module.scopes.imports:
        for alias in statement.names if isinstance(statement, ast.Import) else ():
            if alias.name.partition(".")[0] not in _SPARSE:
                continue
            symbol = module.scopes.symbol_of[alias]
            own = [f"{binding.name}." for binding in symbol.bindings if isinstance(binding, ast.alias)]
            for node in symbol.reads:
                read: ast.expr = node
                while module.qualified(read) in _SPARSE and isinstance(module.parents[read], ast.Attribute):
                    read = module.parents[read]
                name = module.qualified(read)
                loaded = name in _ALWAYS_LOADED or any(each.startswith(f"{name}.") for each in own)
                if isinstance(read, ast.Attribute) and not loaded:
                    found.append((read, symbol))
    return found
