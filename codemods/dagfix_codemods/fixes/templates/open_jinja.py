"""Whether text that is unknown, and comes before a template, may open Jinja syntax around it."""

from __future__ import annotations

import ast

from dagfix_codemods.airflow.jinja import closes_more_than_it_opens, holds_jinja, is_plain_spot
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import builder_around, known_text
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.fixes.templates.flow import Sink
from dagfix_codemods.regex import regex

_MARKS = regex(r"\{[{%#]|[}%#]\}")


def half_of_a_template(sink: Sink) -> Site | None:
    """Text that holds one end of a piece of Jinja, so that the other end may be on the value's other side.

    Such a piece is whole when it is rendered. Where no end is in sight, the unknown text is taken for whole.
    """
    held = sink.held
    if UNKNOWN not in held.before:
        return None
    if closes_more_than_it_opens(held.before + held.after):
        return sink.call
    return _half_near(sink.call.module)


@remembered
def _half_near(module: Module) -> Site | None:
    project = module.project
    near = (p for p in sorted(project.imports.companions(module.path)) if project.text_fact(p, _has_marks))
    return next(filter(None, map(_half_in, project.live_modules(near))), None)


def _has_marks(text: str) -> bool:
    return _MARKS.search(text) is not None


@remembered
def _half_in(module: Module) -> Site | None:
    for node in (node for text, nodes in strings(module).items() if _has_marks(text) for node in nodes):
        is_used = not isinstance(module.parents[node], (ast.Expr, ast.Compare))
        if is_used and _is_half(_text_around(module, node)):
            return Site(module, node)
    return None


def _text_around(module: Module, node: ast.expr) -> str:
    """The longest text that one expression builds with a string."""
    text = known_text(module, node)
    while built := builder_around(module, node):
        whole, parts = built
        text, node = "".join(text if part is node else known_text(module, part) for part in parts), whole
    return text


def _is_half(text: str) -> bool:
    is_open = holds_jinja(text) and not is_plain_spot(f"{text}{UNKNOWN}", "")
    return is_open or (_has_marks(text) and closes_more_than_it_opens(text))
