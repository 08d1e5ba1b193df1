"""One file's text and syntax tree, and conversions between nodes, offsets and lines."""

from __future__ import annotations

import ast
import io
import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Collection, Hashable
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from dagfix_codemods.accessors import expand_accessors, is_one_line
from dagfix_codemods.regex import regex

#: In characters. The longest file in the public corpus has a tenth of this.
MAX_FILE_SIZE = 2_000_000

#: Python's own line ends. `str.splitlines` would also split at a form feed.
NEWLINE = regex(r"\r\n|\n|\r")
STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r'|"(?:[^"\\\r\n]++|\\\r\n|\\.)*+"'
    r"|'(?:[^'\\\r\n]++|\\\r\n|\\.)*+'"
)
STRING_OR_COMMENT = regex(rf"(?P<comment>#[^\r\n]*)|(?P<string>{STRING})", re.DOTALL)

Located = ast.expr | ast.stmt | ast.alias | ast.arg | ast.keyword


class SourceError(Exception):
    """A file cannot be read or parsed. The message names the cause."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Span(NamedTuple):
    """A stretch of a file's text, in code points from its start."""

    start: int
    end: int


def comments(text: str) -> list[str]:
    return Source("", text).comments


def split_lines(text: str) -> list[str]:
    """What `NEWLINE.split` gives, several times sooner."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def literal(text: str, quote: str) -> str:
    """A Python literal in the file's quotes, unless the others need fewer escapes."""
    other = "'" if quote == '"' else '"'
    quote = other if text.count(quote) > text.count(other) else quote
    return quote + escape(text, quote) + quote


def escape(text: str, quote: str) -> str:
    """Text as it is written between these quotes."""
    escaped = "".join(
        c if c.isprintable() and c != "\\" else c.encode("unicode_escape").decode() for c in text
    )
    return escaped.replace(quote, f"\\{quote}")


def parse(text: str) -> ast.Module:
    if len(text) > MAX_FILE_SIZE:
        raise SourceError(f"larger than the limit of {MAX_FILE_SIZE:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # such as a bad escape in the user's string
            return ast.parse(text)
    except SyntaxError as error:
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        hint = "; if that is newer syntax, install dagfix with a newer Python"
        newer = re.match(r"\s*(type \w+|(async )?def \w+\[|class \w+\[)", error.text or "")
        message = f"does not parse as Python {python}: {error.msg}"
        raise SourceError(
            message + (hint if newer or "f-string" in error.msg else ""), error.lineno
        ) from None
    except UnicodeEncodeError as error:
        line = len(NEWLINE.findall(text, 0, error.start)) + 1
        raise SourceError("holds bytes that are not valid in its encoding", line) from None
    except ValueError as error:
        raise SourceError(f"does not parse: {error}") from None
    except (RecursionError, MemoryError):
        raise SourceError("nested too deeply, or too large, for Python to parse") from None


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        #: The answers to `lasting` questions.
        self.answers: dict[Hashable, Any] = {}

    @cached_property
    def tree(self) -> ast.Module:
        tree = parse(self.text)
        if "lambda:" in self.text and "functools" in self.text:
            expand_accessors(tree)
        return tree

    def compile_error(self, skipped: Collection[ast.stmt] = ()) -> SyntaxError | None:
        """The error from compiling the file, if any.

        Python parses some code that it will not run, such as a `return` outside a function.
        The `skipped` top-level statements are left out.
        """
        body = [ast.copy_location(ast.Pass(), each) if each in skipped else each for each in self.tree.body]
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(ast.Module(body, []), self.path, "exec", dont_inherit=True)
        except SyntaxError as error:
            return error.with_traceback(None)
        return None

    @cached_property
    def _line_starts(self) -> list[int]:
        # The dot opens a last line, even after a final newline.
        *ended, _ = io.StringIO(f"{self.text}.", newline="")
        return [0, *accumulate(map(len, ended)), len(self.text)]

    def line_start(self, line: int) -> int:
        starts = self._line_starts
        return starts[line - 1] if line < len(starts) else starts[-1]

    def line(self, line: int) -> str:
        return self.text[self.line_start(line) : self.line_start(line + 1)].rstrip("\r\n")

    def offset(self, line: int, byte_column: int) -> int:
        start = self.line_start(line)
        if not byte_column or self.text.isascii():  # which a string knows without looking
            return start + byte_column
        head = self.text[start : start + byte_column]
        return start + (
            byte_column if head.isascii() else len(head.encode()[:byte_column].decode(errors="ignore"))
        )

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self._line_starts, offset, hi=len(self._line_starts) - 1)
        return line, offset - self._line_starts[line - 1] + 1

    def span(self, node: Located) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return Span(
            self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)
        )

    def text_of(self, node: Located) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def indent_at(self, line: int) -> str:
        text = self.line(line).lstrip("\f")
        return text[: len(text) - len(text.lstrip(" \t"))]

    def before(self, offset: int) -> str:
        """The text between the start of the line and an offset."""
        return self.text[self.line_start(self.position(offset)[0]) : offset]

    def after(self, offset: int) -> str:
        """The text between an offset and the end of the line."""
        return self.text[offset : self.line_start(self.position(offset)[0] + 1)].rstrip("\r\n")

    @cached_property
    def newline(self) -> str:
        if "\r" not in self.text:
            return "\n"
        ends = NEWLINE.findall(self.text)
        return str(max(dict.fromkeys(ends), key=ends.count))

    @cached_property
    def indent(self) -> str:
        """One level of indentation, as this file writes it."""
        for statement in self.tree.body:
            body = getattr(statement, "body", None)
            if body and not is_one_line(statement) and (indent := self.indent_at(body[0].lineno)):
                return indent
        return "    "

    @cached_property
    def quote(self) -> str:
        """The quote that most of this file's one-line strings use."""
        quotes = [s[0] for _, s in self._comments_and_strings if s and s[:3] != s[0] * 3]
        return "'" if quotes.count("'") > quotes.count('"') else '"'

    @property
    def comments(self) -> list[str]:
        return [comment.rstrip() for comment, _ in self._comments_and_strings if comment]

    @cached_property
    def _comments_and_strings(self) -> list[tuple[str, str]]:
        return STRING_OR_COMMENT.findall(self.text)
