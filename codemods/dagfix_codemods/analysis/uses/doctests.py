"""Doctests are tests that the index does not hold, so they may do anything with a module that they load."""

from __future__ import annotations

from functools import partial
from itertools import chain

from dagfix_codemods.analysis.index.locate import spellings
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.uses.attachments import DOCUMENTS, RUNS_TESTS
from dagfix_codemods.analysis.uses.embedded_imports import imported_in
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

_PROMPT = ">>> "
_EXAMPLE = regex(r"(?m)^[ \t\"']*(?:>>>|\.\.\.) (.*)")


@remembered
def seen_by_doctest(module: Module) -> Refusal | None:
    """Why a module's code must run when it does: the project runs doctests, and one may load it."""
    project = module.project
    examples = project.fact("doctests", partial(_examples, project))
    if not examples:
        return None
    loaders = {module.path, *project.imports.dependents(module.path)}
    names = {name for path in loaders for name in spellings(path)}
    test = next((path for path, imported in examples.items() if path in loaders or names & imported), None)
    reason = f"the doctests in {test} load it, and may read or patch any of its names"
    return Refusal(Cause.PATCHED, reason, "make the change by hand, and run those doctests") if test else None


def _examples(project: Project) -> dict[str, set[str]]:
    """Each file with examples, and the dotted names that they import. Empty if nothing runs doctests."""
    settings = chain(
        (project.text(path) for path in project.paths if path.endswith(RUNS_TESTS)),
        (text for _, text in project.attachments(RUNS_TESTS)),
    )
    if not project.containing("doctest") and not any("doctest" in text for text in settings):
        return {}
    sources = ((path, project.text(path)) for path in project.containing(_PROMPT))
    found = ((path, _EXAMPLE.findall(text)) for path, text in (*sources, *project.attachments(DOCUMENTS)))
    return {path: set(imported_in("\n".join(lines))) for path, lines in found if lines}
