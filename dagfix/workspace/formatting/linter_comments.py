"""Tells the project's linters to accept what a fix has done on purpose."""

from __future__ import annotations

import ast

from dagfix.workspace.formatting.long_lines import excused
from dagfix.workspace.formatting.snippets import ChangedFile
from dagfix_codemods.analysis.index.calls import defaults
from dagfix_codemods.analysis.index.scopes import Def, Scopes
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.fixes.places import shares_line
from dagfix_codemods.source import Source

_UNUSED = "# noqa: F401"


def excuse_to_linters(file: ChangedFile) -> None:
    conventions = file.conventions
    # An import that is there to be loaded. ruff reports only the last of several from one package.
    noqa = _UNUSED + ", RUF100" * conventions.ruff_selects("RUF100")
    pylint = "  # pylint: disable=unused-import" * conventions.pylint_enables("unused-import")
    if (noqa != _UNUSED or pylint) and _UNUSED in file.new.text:
        lines = ((number, file.new.line(number)) for number in file.fresh_lines())
        file.add_comments(
            (range(number, number + 1), f"{line.replace(_UNUSED, noqa)}{pylint}\n")
            for number, line in lines
            if line.removesuffix("  # isort: skip").endswith(_UNUSED)
        )
    if conventions.ruff_selects("B008"):  # an accessor takes a constant's place in a default too
        excuse = "# noqa: B008" + ", RUF100" * conventions.ruff_selects("RUF100")
        known = set(map(file.old.text_of, _calls_in_defaults(file.old)))
        calls = (call for call in _calls_in_defaults(file.new) if file.new.text_of(call) not in known)
        numbers = {call.lineno for call in calls if "B008" not in file.new.line(call.lineno)}
        file.add_comments((range(n, n + 1), f"{excused(file.new.line(n), excuse)}\n") for n in numbers)
    if conventions.pylint_enables("too-many-locals"):  # what moves into a function is a local there
        limit, new = conventions.max_locals, file.new
        known = {function.name for function in _with_more_locals(file.old, limit)}
        comment = "# pylint: disable=too-many-locals"
        file.add_comments(
            (range(first.lineno, first.lineno), f"{new.indent_at(first.lineno)}{comment}\n")
            for function in _with_more_locals(new, limit)
            if function.name not in known and comment not in new.text_of(function)
            for first in function.body[ast.get_docstring(function) is not None :][:1]
            if not shares_line(new, new.span(first)) and not hasattr(first, "decorator_list")
        )


def _calls_in_defaults(source: Source) -> list[ast.Call]:
    signatures = (node.args for node in walk(source.tree) if isinstance(node, Def))
    values = (value for signature in signatures for value in defaults(signature).values())
    return [node for value in values for node in walk(value) if isinstance(node, ast.Call)]


def _with_more_locals(source: Source, limit: int) -> list[Def]:
    scopes = Scopes(source.tree)
    return [node for node, scope in scopes.of.items() if isinstance(node, Def) and len(scope.symbols) > limit]
