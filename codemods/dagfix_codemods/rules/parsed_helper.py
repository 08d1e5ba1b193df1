"""Airflow parses each file that holds the words `airflow` and `dag`, even if it builds no DAG."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from dagfix_codemods.analysis.cost.imports import parts_loaded
from dagfix_codemods.analysis.cost.parsed_helpers import is_needlessly_parsed
from dagfix_codemods.analysis.cost.processor import FORK_MS, cost_of
from dagfix_codemods.analysis.effects.instruments import airflow_internals_in_tests
from dagfix_codemods.analysis.index.project import Module, Project
from dagfix_codemods.analysis.uses.folder_listings import finder_of_new_file
from dagfix_codemods.analysis.uses.listed_files import parsed_files_checker
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.ignore_file import ignore_lines
from dagfix_codemods.fixes.imports.pre_imports import HELPER_RULE as NAME
from dagfix_codemods.fixes.imports.pre_imports import replacements_for
from dagfix_codemods.model import Finding, Fix, Refusal
from dagfix_codemods.rules.rule import Rule


def check(module: Module) -> Iterator[Finding]:
    project, path = module.project, module.path
    lines = ignore_lines(project, path) if is_needlessly_parsed(project, path) else None
    pre_imports = replacements_for(project, path) if lines else None
    if lines is None or pre_imports is None:
        return
    title = f"Add it to {lines.path}" + (", and keep its pre-imports" if pre_imports else "")
    start = ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)
    message = "this file builds no DAG, but Airflow parses it on every sweep"
    remedy: Fix | Refusal = Fix(title, (lines, *pre_imports))
    if test := project.fact("sees parsed files", partial(_test_of_parsed_files, project)):
        reason = f"{test} may look at which files Airflow parses"
        remedy = Refusal(Cause.PATCHED, reason, f"add it to {lines.path}, and have that test leave it out")
    elif place := finder_of_new_file(project, lines.path, tests_too=True):
        reason = f"{place} lists a folder, and would find a new {lines.path}"
        remedy = Refusal(
            Cause.NO_PLACE, reason, f"create an empty {lines.path}, and have that code pass over it"
        )
    finding = module.finding(NAME, start, path.rpartition("/")[2], message, remedy)
    cost = cost_of(project, parts_loaded(project, [path]))
    yield finding._replace(cost=cost._replace(parse_ms=FORK_MS + cost.parse_ms, start_ms=0))


def _test_of_parsed_files(project: Project) -> str | None:
    internals = (site.module.path for site in airflow_internals_in_tests(project))
    return parsed_files_checker(project) or next(internals, None)


RULE = Rule(
    NAME,
    "Airflow parses a file that builds no DAG",
    check,
    goes_last=True,
    spans_project=True,
    costs_importers=False,
)
