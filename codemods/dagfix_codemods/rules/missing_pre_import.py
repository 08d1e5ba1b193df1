"""The DAG processor imports a provider once only if a file that it scans names it in a top-level import."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.analysis.cost.imports import eager_imports
from dagfix_codemods.analysis.cost.late_imports import (
    SENSOR_BASE,
    SENSOR_BASE_MS,
    files_loading_late,
    files_loading_sensors,
)
from dagfix_codemods.analysis.cost.processor import cost_of, held_by_processor, is_worthwhile
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.fixes.imports.pre_imports import RULE as NAME
from dagfix_codemods.fixes.imports.pre_imports import planned_pre_imports, pre_import_edit
from dagfix_codemods.model import Cost, Finding, Fix
from dagfix_codemods.rules.rule import Rule


def check(module: Module) -> Iterator[Finding]:
    project = module.project
    if not project.settings.at_least(2, 6) or not _may_lack_one(module):
        return
    aliases = {(module.path, a.lineno, a.col_offset): a for s in module.scopes.imports for a in s.names}
    for each in planned_pre_imports(project):
        is_sensor_base = each.module == SENSOR_BASE
        if each.place in aliases and (
            is_sensor_base or is_worthwhile(each.parts - held_by_processor(project))
        ):
            title = f"Name it in {each.host}, so that the DAG processor imports it once"
            edit = pre_import_edit(project, each.host, doubt=each.doubt)
            fix = Fix(title, (edit,), unsafe=bool(each.doubt), note=each.doubt)
            message = f"{each.module} is imported on every parse"
            finding = module.finding(NAME, aliases[each.place], each.module, message, fix)
            cost = Cost(SENSOR_BASE_MS, 0) if is_sensor_base else cost_of(project, each.parts)
            yield finding._replace(cost=cost._replace(start_ms=0))


def _may_lack_one(module: Module) -> bool:
    """Whether a file may lack a pre-import. A cheap filter, which spares a look at the whole project."""
    project = module.project
    providers = (each.parts for each in eager_imports(module) if each.name.startswith("airflow."))
    return any(is_worthwhile(parts - held_by_processor(project)) for parts in providers) or (
        module.path
        in project.fact(
            "loading late", lambda: {*files_loading_late(project), *files_loading_sensors(project)}
        )
    )


RULE = Rule(
    NAME,
    "A provider is imported where the DAG processor does not pre-import it",
    check,
    goes_last=True,
    spans_project=True,
)
