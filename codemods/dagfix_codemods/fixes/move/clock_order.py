"""Whether a statement that reads the clock can move without changing which of two times is the earlier.

A task's own reads still come after it. So it can, if the parse takes no other time that a task can see.
"""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.effects.value_flow import carry
from dagfix_codemods.analysis.index.project import Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.fixes.move.movable import Movable
from dagfix_codemods.libraries.calls import Effect

#: Only the scheduler compares these with another time.
_SCHEDULE_LIMITS = ("start_date", "end_date")


def other_clock_read(movable: Movable) -> Site | None:
    """Another read of the clock, in a parse that runs this statement, whose time a task may see."""
    project, path = movable.module.project, movable.module.path
    inside = set(walk(movable.statement))
    for module in project.live_modules((path, *sorted(project.imports.companions(path) - {path}))):
        for call in module.scopes.calls:
            does = None if call in inside else call_does(module, call)
            if does is None or does.effect is not Effect.CLOCK or not when(module, call) & MAYBE_PARSE:
                continue
            if any(trace([At[Keys](module, call, ())], _seen_by_task)):
                return Site(module, call)
    return None


def _seen_by_task(at: At[Keys], step: Step) -> list[At[Keys]] | list[Site]:
    if (carried := carry(at, step)) is not None:
        return carried
    if step.to in (To.OPERAND, To.METHOD, To.ATTRIBUTE) and not at.held:
        return [at.on(step.node)]
    does = call_does(at.module, step.node) if isinstance(step.node, ast.Call) else None
    is_limit = (at.held[-1] if at.held else step.name) in _SCHEDULE_LIMITS
    is_unseen = does and (does.effect is Effect.LOGS or (does.effect is Effect.DECLARES and is_limit))
    return [] if is_unseen else [at.site]
