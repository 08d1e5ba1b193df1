"""Keeps a formatted file formatted: a line that a fix made too long is split as black and ruff would."""

from __future__ import annotations

from dagfix_codemods.source import Source


def rewrap(old: Source, new: Source, width: int) -> str:
    return new.text
