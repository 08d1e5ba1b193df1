"""Safe mode never imports a file that lacks the words `airflow` and `dag`, and says nothing."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.airflow.discovery import SAFE_MODE_NOTE, lack_of
from dagfix_codemods.analysis.dags.registration import built_by, outside_builder
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
)
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddBlock
from dagfix_codemods.fixes.places import end_of_imports
from dagfix_codemods.model import Finding, Fix, Refusal
from dagfix_codemods.rules.rule import Rule

NAME = "hidden-dag-file"


def check(module: Module) -> Iterator[Finding]:
    project, path, layout = module.project, module.path, module.project.layout
    major = min(version.major for version in module.settings.airflow)
    if layout.dag_folder(path) is None or any(other != path for other in dag_files_loading(project, path)):
        return
    if not (words := layout.lacks(path, major)):
        return
    if all(layout.ignoring(path, version.major) for version in module.settings.airflow):
        return
    built = [each for each in built_by(module) if not each.lost]
    if place := built[0].entry if built else outside_builder(module):
        what = built[0].dag.title if built else "DAGs"
        message = f"this file builds {what}, but safe mode skips it: it lacks {lack_of(words)}"
        yield module.finding(NAME, place, path.rpartition("/")[2], message, _remedy(module))


def _remedy(module: Module) -> Fix | Refusal:
    from dagfix_codemods.fixes.add_dag.register import announcement, appearance_hazard

    dags = [each.dag for each in built_by(module) if not each.lost]
    hazards = [hazard for dag in dags if (hazard := appearance_hazard(module, dag))]
    if taken := next((hazard for hazard in hazards if hazard.cause == Cause.ID_TAKEN), None):
        return taken
    edit = AddBlock(module.path, end_of_imports(module.source), SAFE_MODE_NOTE, 1)
    note = "; ".join(
        [announcement(dags) if dags else "its DAGs will appear", *(h.reason for h in hazards[:1])]
    )
    return Fix("Add a comment that holds both words", (edit,), unsafe=True, note=note)


RULE = Rule(
    NAME,
    "A file builds a DAG, but safe mode skips it",
    check,
    is_unsafe=True,
    sees_unparsed_files=True,
    adds_dags=True,
)
