"""Matches paths against patterns in the syntax of .gitignore."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_LITERAL = re.compile(r"\[.*\]|\\.|[*?/!\s]")


class Patterns:
    def __init__(self, lines: Iterable[str], folder: str = "") -> None:
        """`folder` is where the patterns apply: "" or a path that ends in a slash."""
        self._folder = folder
        # Compiling a usual .gitignore takes longer than checking a file. So a pattern is compiled
        # only once a path holds its longest literal part.
        self._lines = [
            (max(_NOT_LITERAL.split(line), key=len), line)
            for line in lines
            if line.strip() and not line.startswith("#")
        ]

    def decide(self, path: str) -> bool | None:
        """True if `path` is ignored, False if a `!` pattern takes it back, None if nothing matches.

        The path of a folder ends in a slash.
        """
        path = path.removeprefix(self._folder)
        lines = tuple(line for literal, line in self._lines if literal in path)
        return _compile(lines).check_file(path).include if lines else None

    def covers(self, path: str) -> bool:
        """Whether the file at `path`, or a folder above it, is ignored."""
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return bool(self._lines) and any(map(self.decide, (*folders, path)))


@cache
def _compile(lines: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([])
    for line in lines:
        # As in git, a malformed pattern matches nothing.
        with suppress(ValueError, re.error):
            spec += GitIgnoreSpec.from_lines([line])
    return spec
