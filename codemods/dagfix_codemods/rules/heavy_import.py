"""Airflow imports every DAG file about every 30 seconds, and with it everything that the file imports."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.cost.imports import Import
from dagfix_codemods.analysis.cost.processor import cost_of
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.fixes.imports.called_imports import called_imports
from dagfix_codemods.fixes.imports.savings import RULE as NAME
from dagfix_codemods.fixes.imports.savings import (
    candidates,
    is_held_by_provider,
    leaves_with_its_importers,
    saves_something,
    stays_loaded,
)
from dagfix_codemods.fixes.obstacles import for_other_than_a_variable
from dagfix_codemods.libraries.import_costs import Parts, milliseconds
from dagfix_codemods.libraries.packages import heavy_package
from dagfix_codemods.model import Finding, Fix, Refusal
from dagfix_codemods.rules.rule import Rule

_PRELOAD = "have the DAG processor import it once (dagfix preload)"
_DO_WITHOUT = "build that value without the package, or silence the finding"


def check(module: Module) -> Iterator[Finding]:
    project = module.project
    for each, (parts, remedy) in candidates(module).items():
        if isinstance(remedy, Fix) and (module.settings.unsafe_fixes or not remedy.unsafe):
            is_news = saves_something(module, parts) and not stays_loaded(module, each)
        else:
            is_news = not is_held_by_provider(module, parts) and not leaves_with_its_importers(
                project, module.path
            )
        if is_news:
            yield _finding(module, each, parts, remedy)
    for each, refusal in called_imports(module):
        yield _finding(module, each, each.parts, refusal)


def _finding(module: Module, each: Import, parts: Parts, remedy: Fix | Refusal) -> Finding:
    cost = cost_of(module.project, parts)
    when = "on every parse" if cost.parse_ms else "at the start of every task"
    subject, what = _described(module, each, parts)
    if isinstance(remedy, Refusal):
        remedy = for_other_than_a_variable(remedy, _PRELOAD if cost.parse_ms else _DO_WITHOUT)
    return module.finding(NAME, each.alias, subject, f"{what} is imported {when}", remedy)._replace(cost=cost)


def _described(module: Module, each: Import, parts: Parts) -> tuple[str, str]:
    """The finding's subject, and what its message calls the import."""
    if each.name:
        statement = module.parents[each.alias]
        source = statement.module if isinstance(statement, ast.ImportFrom) else None
        return each.name, heavy_package(each.name, module.settings) or source or each.name
    slowest = max(sorted(parts), key=lambda part: milliseconds([part]))
    package = heavy_package(slowest, module.settings) or slowest
    return f"{each.files[0]}:{each.alias.name}", f"{each.files[0]}, which loads {package},"


RULE = Rule(NAME, "A heavy package is imported while DAG files are parsed", check)
