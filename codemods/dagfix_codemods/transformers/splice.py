"""Puts pieces of text into a file and leaves the blank lines around them as a person would."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from dagfix_codemods.regex import regex
from dagfix_codemods.source import NEWLINE, STRING_OR_COMMENT, Source, Span

# Python source cannot hold a NUL, so it can mark places until `settle` resolves them.
_GAP = regex(r"(?:(?<![^\r\n])(?!(?<=\r)\n)|(?=\0))(?:[ \t\f]*(?:\r\n|\n|\r)|\0\d)+")
_NO_REMARK = regex(r"#!|# *(?:[-=#*~]{4}|(?:fmt|isort|yapf|pylint|ruff|flake8|mypy):|-\*-)")
_SEMICOLON_AFTER = regex(r"[ \t]*;[ \t]*")


class Overlap(Exception):
    """Two edits want the same text."""


class Piece(NamedTuple):
    span: Span
    text: str


def gap(blank_lines: int = 0) -> str:
    """Merges the blank lines on both sides into one run of at least this many."""
    return f"\0{blank_lines}"


def insert(offset: int, text: str) -> Piece:
    return Piece(Span(offset, offset), text)


def splice(text: str, pieces: Iterable[Piece], within: Span | None = None) -> str:
    """Insertions at one offset keep the order in which they are given."""
    done, end = within or (0, len(text))
    parts: list[str] = []
    for (start, stop), new in sorted(pieces, key=lambda piece: piece.span):
        if start < done:
            raise Overlap
        parts += (text[done:start], new)
        done = stop
    return "".join(parts) + text[done:end]


def settle(text: str, newline: str) -> str:
    def resolve(match: re.Match[str]) -> str:
        if "\0" not in match[0]:
            return match[0]
        runs = re.split(r"\0\d", match[0])
        if match.start() == 0 or match.end() == len(text):
            return ""
        line_above = text[text.rfind("\n", 0, match.start() - 1) + 1 : match.start()]
        if line_above.partition("#")[0].rstrip().endswith(":"):
            return runs[0]
        longest = max(runs, key=lambda run: len(NEWLINE.findall(run)))
        wanted = max(map(int, re.findall(r"\0(\d)", match[0])))
        return longest + newline * (wanted - len(NEWLINE.findall(longest)))

    return _GAP.sub(resolve, text) if "\0" in text else text


def is_remark(line: str, indent: str) -> bool:
    """Whether a line is a comment on the code below it, and not a banner or a tool's switch."""
    return line.startswith(f"{indent}#") and not _NO_REMARK.match(line, len(indent))


def shares_line(source: Source, statement: Span) -> bool:
    return bool(source.before(statement.start).strip() or _SEMICOLON_AFTER.match(source.text, statement.end))


def deletions(source: Source, statements: Iterable[Span], carried: set[str]) -> list[Piece]:
    """Deletes statements. Their comments stay behind, except those `carried` to another place."""
    merged: list[Span] = []
    for start, end in sorted(statements):
        semicolon = _SEMICOLON_AFTER.match(source.text, end)
        end = semicolon.end() if semicolon else end
        merged.append(Span(merged.pop().start if merged and merged[-1].end == start else start, end))
    return [_deletion(source, span, carried) for span in merged]


def _deletion(source: Source, span: Span, carried: set[str]) -> Piece:
    before, after = source.before(span.start), source.after(span.end)
    if after.strip() and not after.lstrip().startswith("#"):
        return Piece(span, "")
    if before.strip():
        return Piece(
            Span(span.start - len(before) + len(before.rstrip().removesuffix(";").rstrip()), span.end), ""
        )
    lines = Span(span.start - len(before), source.line_start(source.position(span.end)[0] + 1))
    found = STRING_OR_COMMENT.findall(source.text[lines.start : lines.end])
    kept = [comment for comment, _ in found if comment and comment.rstrip() not in carried]
    return Piece(lines, "".join(f"{before}{comment}{source.newline}" for comment in kept) or gap())


def reindent(code: str, old: str, new: str) -> str:
    """Shifts every line after the first, except those inside a string."""
    shifted = re.compile(
        rf"{STRING_OR_COMMENT.pattern}|(?P<end>\r\n|\n|\r){re.escape(old)}(?![\r\n])", re.DOTALL
    )
    return shifted.sub(lambda match: match["end"] + new if match["end"] else match[0], code)
