"""Takes names out of an import statement, or puts them in, and keeps its layout and comments."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from dagfix_codemods.edits import EditImport
from dagfix_codemods.source import comments


def edit_names(code: str, edits: Sequence[EditImport], indent: str, newline: str, carried: set[str]) -> str:
    """`code` is one import statement, of which at least one name remains."""
    config = cst.PartialParserConfig(default_newline=newline)
    line = cst.ensure_type(cst.parse_statement(code, config), cst.SimpleStatementLine)
    statement = line.body[0]
    assert isinstance(statement, cst.Import | cst.ImportFrom) and not isinstance(
        statement.names, cst.ImportStar
    )
    old = list(statement.names)
    names: list[cst.ImportAlias] = []
    for position, alias in enumerate(old):
        here = [edit for edit in edits if edit.position == position]
        added = [cst.ImportAlias(cst.Name(name)) for name in dict.fromkeys(e.add for e in here if e.add)]
        if any(edit.remove for edit in here):
            names += [new.with_changes(comma=alias.comma) for new in added]
        else:
            names += [alias, *(new.with_changes(comma=alias.comma) for new in added)]
    separator = old[0].comma if len(old) > 1 else _first_separator(statement)
    bare = _without_comments(separator)
    names = [
        alias if _separates(alias, old[-1]) else alias.with_changes(comma=bare) for alias in names[:-1]
    ] + [names[-1].with_changes(comma=old[-1].comma)]
    result = cst.Module([], default_newline=newline).code_for_node(statement.with_changes(names=names))
    lost = [comment for comment in comments(code) if comment not in result and comment not in carried]
    return "".join(f"{comment}{newline}{indent}" for comment in lost) + result


def _separates(alias: cst.ImportAlias, last: cst.ImportAlias) -> bool:
    """The last name's comma, if it has one, leads to the closing bracket and not to another name."""
    return isinstance(alias.comma, cst.Comma) and alias.comma is not last.comma


def _first_separator(statement: cst.Import | cst.ImportFrom) -> cst.Comma:
    opening = statement.lpar if isinstance(statement, cst.ImportFrom) else None
    if opening and isinstance(opening.whitespace_after, cst.ParenthesizedWhitespace):
        return cst.Comma(whitespace_after=opening.whitespace_after)
    return cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))


def _without_comments(comma: cst.Comma | cst.MaybeSentinel) -> cst.Comma | cst.MaybeSentinel:
    if isinstance(comma, cst.Comma) and isinstance(
        space := comma.whitespace_after, cst.ParenthesizedWhitespace
    ):
        return comma.with_changes(
            whitespace_after=space.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
        )
    return comma
