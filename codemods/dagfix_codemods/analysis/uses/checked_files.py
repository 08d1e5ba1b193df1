"""Whether the tests let a file's text change at all."""

from __future__ import annotations

from dagfix_codemods.analysis.index.project import Module, remembered
from dagfix_codemods.analysis.uses.project_tests import tests_mentioning
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal


@remembered
def checked_as_text(module: Module) -> Refusal | None:
    """Why a file cannot change: a test may check its text."""
    if not tests_mentioning(module.project, ""):
        return None
    from dagfix_codemods.analysis.uses.text_checks import text_checker  # many projects have no tests

    test = text_checker(module)
    reason = f"{test} may check the text of {module.path}, which would change"
    return Refusal(Cause.PATCHED, reason, "make the change by hand, and run that test") if test else None
