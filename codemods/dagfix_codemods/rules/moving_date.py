"""A reading of the clock in an argument gives a different DAG on every parse."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.analysis.dags.dates import clock_readings
from dagfix_codemods.analysis.dags.landings import Path, uses_of
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.values.steps import At
from dagfix_codemods.fixes.pin_date import pin
from dagfix_codemods.model import Finding
from dagfix_codemods.rules.rule import Rule

NAME = "moving-date"


def check(module: Module) -> Iterator[Finding]:
    for reading in clock_readings(module):
        if not when(module, reading) & MAYBE_PARSE:
            continue
        way = uses_of([At(module, reading, Path())])
        if way.landings:
            argument = way.landings[0].argument
            code = "".join(module.source.text_of(reading.func).split())
            message = (
                f"`{code}()` gives {f'`{argument}`' if argument else 'an argument'} a value that keeps moving"
            )
            yield module.finding(NAME, reading, argument or code, message, pin(module, reading, way))


RULE = Rule(
    NAME,
    "`now()`, `time.time()` or the like is in a DAG's or a task's arguments",
    check,
    is_unsafe=True,
    judges_behaviour=True,
)
