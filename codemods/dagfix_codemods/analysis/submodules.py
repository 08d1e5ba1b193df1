"""`import botocore` does not load `botocore.config`: such a read works only thanks to another import."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from dagfix_codemods.analysis.effects import root_symbol
from dagfix_codemods.analysis.module import Module, Site, remembered
from dagfix_codemods.analysis.project import Project
from dagfix_codemods.analysis.scopes import Symbol
from dagfix_codemods.regex import regex

#: Packages that do not load all their own modules.
_SPARSE = (
    *(
        "botocore",
        "google",
        "google.auth",
        "google.cloud",
        "google.oauth2",
        "azure",
        "snowflake",
        "mysql",
        "PIL",
        "scipy",
        "sklearn",
    ),
    *("matplotlib", "psycopg2", "lxml", "pyarrow", "pyspark", "plotly"),
)
_ALWAYS_LOADED = (
    "botocore.exceptions",
    "psycopg2.extensions",
    "psycopg2.errors",
    "google.cloud",
    "google.auth.exceptions",
    "google.auth.credentials",
)
_IMPORTS_SPARSE = regex(rf"import (?:{'|'.join(_SPARSE)})(?![\w.])")
_ALSO_LOADS = {
    **dict.fromkeys(("boto3", "awswrangler"), "botocore"),
    "seaborn": "matplotlib",
    "sklearn": "scipy",
    "googleapiclient": "google",
}


def borrowed_submodule(
    module: Module, symbol: Symbol, imported: str, homes: Collection[ast.AST]
) -> Site | None:
    """A read through another name that may need this import, and would lack it if only `homes` had it."""
    for read, owner in (*_submodule_reads(module), *_reads_of_module(module, symbol)):
        covered = any(above in homes for above, _ in module.scopes.ancestors(read))
        if _may_load(imported, module.qualified(read)) and owner is not symbol and not covered:
            return Site(module, read)
    project = module.project
    for path, name, line in project.fact("borrowed submodules", lambda: list(_borrowers(project))):
        if path != module.path and _may_load(imported, name) and project.imports.meet(path, module.path):
            other = project.module(path)
            return Site(other, next(read for read, _ in _submodule_reads(other) if read.lineno == line))
    return None


def _may_load(imported: str, name: str) -> bool:
    package, wanted = imported.partition(".")[0], name.partition(".")[0]
    return wanted in (package, _ALSO_LOADS.get(package))


def _borrowers(project: Project) -> Iterator[tuple[str, str, int]]:
    """The reads that no import in their own file may serve."""
    for module in project.live_modules(project.search(_IMPORTS_SPARSE, _IMPORTS_SPARSE.search)):
        for read, owner in _submodule_reads(module):
            name = module.qualified(read)
            others = (a for s in module.scopes.imports for a in s.names if a not in owner.bindings)
            meanings = (meaning for alias in others for meaning in module.import_meanings(alias))
            if not any(isinstance(meaning, str) and _may_load(meaning, name) for meaning in meanings):
                yield module.path, name, read.lineno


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
                is_module = isinstance(module.parents[read], ast.Attribute)
                if isinstance(read, ast.Attribute) and is_module and not loaded:
                    found.append((read, symbol))
    return found
