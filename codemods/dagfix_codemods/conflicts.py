"""Which fixes can be applied together. One that cannot waits for the next round."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dagfix_codemods.edits import (
    AddArgument,
    AddBlock,
    AddWrapper,
    AssignResult,
    CopyFunction,
    Create,
    Defer,
    Edit,
    EditImport,
    JoinAddresses,
    MakeProperty,
    Replace,
    UseTemplate,
    WrapInCall,
)
from dagfix_codemods.model import Finding
from dagfix_codemods.source import Span


def compatible(findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Splits findings into those whose fixes fit together, earlier ones first, and the rest."""
    taken: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    granted: set[Edit] = set()
    chosen: list[Finding] = []
    clashing: list[Finding] = []
    for finding in findings:
        assert finding.fix is not None
        fresh = [edit for edit in finding.fix.edits if edit not in granted]
        claims = [((edit.path, kind), span) for edit in fresh for kind, span in _claims(edit)]
        if any(_overlaps(taken[key], span) for key, span in claims):
            clashing.append(finding)
            continue
        chosen.append(finding)
        granted.update(fresh)
        for key, span in claims:
            insort(taken[key], span)
    return chosen, clashing


def _claims(edit: Edit) -> Iterator[tuple[str, Span]]:
    match edit:
        case Replace(in_copies=True):
            yield "copy", edit.span
        case Replace() | UseTemplate() | JoinAddresses():
            yield "text", edit.span
        case WrapInCall():  # other edits can be made inside
            yield "text", Span(edit.span.end - 1, edit.span.end)
        case AddArgument():  # and a call can take several
            yield "text", Span(edit.span.end - 1, edit.span.end - 1)
        case AssignResult():
            yield "statement", edit.statement
        case AddBlock(defines=name) | EditImport(add=name) | CopyFunction(name=name) if name:
            yield f"name {name}", Span(0, 1)
        case AddWrapper():
            yield f"name {edit.name}", Span(0, 1)
        case Defer():
            if edit.accessor:
                yield f"name {edit.accessor.name}", Span(0, 1)
            yield "statement", edit.statement
            if not edit.keep:
                yield "text", edit.statement
        case MakeProperty():  # the next one may find a parameter stored
            yield "constructor", edit.constructor
            yield "text", edit.statement
        case Create():
            yield "text", Span(0, 1)


def _overlaps(taken: list[Span], span: Span) -> bool:
    at = bisect_left(taken, span)
    return any(other.start < span.end and span.start < other.end for other in taken[max(at - 1, 0) : at + 1])
