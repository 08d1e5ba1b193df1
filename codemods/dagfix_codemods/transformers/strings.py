"""Writes text into Python string literals so that it stays text."""

from __future__ import annotations

import re
from collections import defaultdict

from dagfix_codemods.edits import Inline
from dagfix_codemods.regex import regex
from dagfix_codemods.source import STRING, Source, Span
from dagfix_codemods.transformers.splice import Piece, splice

PREFIXED_STRING = regex(rf"#[^\r\n]*|([a-zA-Z]{{0,2}})({STRING})", re.DOTALL)


def literal(text: str, quote: str) -> str:
    """A Python literal in the file's quotes, unless the others need fewer escapes."""
    other = "'" if quote == '"' else '"'
    quote = other if text.count(quote) > text.count(other) else quote
    return quote + escape(text, quote) + quote


def escape(text: str, quote: str) -> str:
    escaped = "".join(
        c if c.isprintable() and c != "\\" else c.encode("unicode_escape").decode() for c in text
    )
    return escaped.replace(quote, f"\\{quote}")


def filled_strings(source: Source, edits: list[Inline]) -> list[Piece]:
    by_literal: defaultdict[Span, list[Inline]] = defaultdict(list)
    for edit in edits:
        by_literal[edit.literal].append(edit)
    return [piece for group in by_literal.values() for piece in _filled(source, group)]


def _filled(source: Source, edits: list[Inline]) -> list[Piece]:
    """Fills placeholders of one f-string. With none left, it becomes a plain string."""
    span = edits[0].literal
    rest = splice(source.text, (Piece(edit.span, "") for edit in edits), span)
    if re.search(r"[{}]", re.sub(r"\{\{|\}\}", "", rest)):
        return [Piece(edit.span, edit.text.replace("{", "{{").replace("}", "}}")) for edit in edits]
    doubled = (Piece(edit.span, edit.text.replace("{", "{{").replace("}", "}}")) for edit in edits)
    return [Piece(span, without_f(splice(source.text, doubled, span)))]


def without_f(code: str) -> str:
    """An f-string that has no placeholder, as a plain literal."""
    return re.sub(r"^([rR]?)[fF]", r"\1", re.sub(r"\{\{|\}\}", lambda match: match[0][0], code))
