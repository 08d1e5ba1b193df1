"""A reading of the clock in an argument gives a different DAG on every parse."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.analysis.dates import clock_readings, course
from dagfix_codemods.analysis.module import Module
from dagfix_codemods.model import Finding, Rule
from dagfix_codemods.planning.pinning import pin

NAME = "moving-date"


def check(module: Module) -> Iterator[Finding]:
    for reading in clock_readings(module):
        way = course(module, reading)
        if way.landings:
            argument = way.landings[0].argument
            code = module.source.text_of(reading.func)
            message = (
                f"`{code}()` gives {f'`{argument}`' if argument else 'an argument'} a value that keeps moving"
            )
            yield module.finding(NAME, reading, argument or code, message, pin(module, reading, way))


RULE = Rule(NAME, "`now()`, `today()` or `days_ago()` is in a DAG's or a task's arguments", check)
