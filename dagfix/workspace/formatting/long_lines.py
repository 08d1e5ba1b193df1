"""Tells the project's linter to accept a line that a fix made too long and that no formatter can split."""

from __future__ import annotations

from dagfix.workspace.formatting.snippets import ChangedFile
from dagfix_codemods.source import STRING_OR_COMMENT, Source


def excuse_long_lines(file: ChangedFile) -> None:
    for excuse, limit in file.conventions.line_limits.items():
        tool = excuse.partition(":")[0]
        if any(len(line) > limit and tool not in line and "://" not in line for line in file.old_lines):
            continue  # the linter does not pass this file, or is not asked
        new = file.new
        ends = {
            _last_line(new, number) for number in file.fresh_lines() if _width(new.line(number), tool) > limit
        }
        lines = (n for n in ends if not new.line(n).endswith("\\") and not _is_excused(new.line(n), excuse))
        file.add_comments((range(n, n + 1), f"{excused(new.line(n), excuse)}\n") for n in lines)


def _width(line: str, tool: str) -> int:
    """A line's width as a linter counts it: pylint does not count its own comments."""
    return len(line.partition("  # pylint:")[0] if "pylint" in tool else line)


def _is_excused(line: str, excuse: str) -> bool:
    return excuse.split()[-1].removeprefix("disable=") in line or (
        "noqa" in excuse and line.endswith("# noqa")
    )


def excused(line: str, excuse: str) -> str:
    """A line with a linter's comment added, joined to any `noqa` there, since only the first is read."""
    if "noqa" in excuse and "# noqa: " in line:
        return line.replace("# noqa: ", f"{excuse}, ", 1)
    return f"{line}  {excuse}"


def _last_line(source: Source, line: int) -> int:
    """The line on which a comment can go: for a line of a long string, where the string ends."""
    end = source.line_start(line) + len(source.line(line))
    strings = (
        token for token in STRING_OR_COMMENT.finditer(source.text) if token.start() < end < token.end()
    )
    return next((source.position(token.end())[0] for token in strings), line)
