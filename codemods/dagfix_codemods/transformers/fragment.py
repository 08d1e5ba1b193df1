"""Parses a piece of a file with LibCST and prints it again, and the base classes of the transformers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import libcst as cst

from dagfix_codemods.source import comments

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
S = TypeVar("S", bound=Statement)

_PRINTER = cst.Module([])


class NotReproduced(Exception):
    """Raised when LibCST would not print code back as it is, so that it is not safe to change."""


class Fragments:
    """Reads and writes pieces of one file, in that file's line ending and unit of indentation."""

    def __init__(self, newline: str = "\n", step: str = "    ") -> None:
        self.newline, self.step = newline, step
        self._printer = cst.Module([], default_newline=newline, default_indent=step)
        # Most fragments, such as imports, recur from file to file, and LibCST's trees never change.
        self._unchanged = lru_cache(1024)(self._as_module)

    def expression(self, code: str, *transformers: cst.CSTTransformer) -> str:
        """An expression's code after these transformers."""
        # The brackets let it run over several lines.
        line = self._parse(f"[{code}]{self.newline}")[0]
        statement = cst.ensure_type(cst.ensure_type(line, cst.SimpleStatementLine).body[0], cst.Expr)
        node = cst.ensure_type(statement.value, cst.List).elements[0].value
        if self._printer.code_for_node(node) != code:
            raise NotReproduced
        for transformer in transformers:
            node = transformed(node, transformer)
        return self._printer.code_for_node(node)

    def lines(self, code: str, indent: str, *transformers: cst.CSTTransformer) -> str:
        """The code of whole lines, which start at this indentation, after these transformers."""
        return self.printed(self.module(code, indent, *transformers), indent)

    def module(self, code: str, indent: str, *transformers: cst.CSTTransformer) -> cst.Module:
        """Whole lines as a module of their own, whose statements can be put in a block of any depth."""
        module = self._unchanged(code, indent)
        for transformer in transformers:
            module = module.visit(transformer)
        return module

    def _as_module(self, code: str, indent: str) -> cst.Module:
        # The last statement stands for whatever follows, and so holds the comments that end the code.
        ended = f"{code}{indent}_{self.newline}"
        body = self._parse(f"if _:{self.newline}{ended}" if indent else ended)
        if indent:
            body = cst.ensure_type(cst.ensure_type(body[0], cst.If).body, cst.IndentedBlock).body  # type: ignore[assignment]
        module = self._printer.with_changes(body=body[:-1], footer=body[-1].leading_lines)
        if self.printed(module, indent) != code:
            raise NotReproduced
        return module

    def _parse(self, code: str) -> Sequence[Statement]:
        # LibCST takes its defaults from the first line ending and the first indented block that it meets.
        above = [f"if _:{self.newline}{self.step}_{self.newline}"] * (":" in code) + [f"_{self.newline}"]
        return cst.parse_module("".join(above) + code).body[len(above) :]

    def printed(self, module: cst.Module, indent: str) -> str:
        """The code of a fragment's statements, at any indentation."""
        if not indent:
            return module.code if module.body or module.footer else ""
        end = cst.SimpleStatementLine([cst.Pass()], leading_lines=module.footer)
        code = self._printer.code_for_node(cst.IndentedBlock([*module.body, end], indent=indent))
        return code.removeprefix(self.newline).removesuffix(f"{indent}pass{self.newline}")


class ExpressionTransformer(cst.CSTTransformer):
    """Changes the expression that it is given, and visits nothing inside it."""

    def transform(self, node: cst.BaseExpression) -> cst.BaseExpression:
        raise NotImplementedError

    def on_visit(self, node: cst.CSTNode) -> bool:
        return False

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        return self.transform(updated_node)


class StatementTransformer(cst.CSTTransformer):
    """A transformer of a fragment's statements, and then of the fragment, that visits nothing inside them."""

    def on_visit(self, node: cst.CSTNode) -> bool:
        return isinstance(node, cst.Module)


def transformed(node: cst.BaseExpression, transformer: cst.CSTTransformer) -> cst.BaseExpression:
    result = node.visit(transformer)
    assert isinstance(result, cst.BaseExpression)
    return result


def code_of(node: cst.CSTNode) -> str:
    return _PRINTER.code_for_node(node)


def comments_in(node: cst.CSTNode) -> list[str]:
    return comments(code_of(node))


def comment_lines(texts: Iterable[str]) -> list[cst.EmptyLine]:
    return [cst.EmptyLine(comment=cst.Comment(text)) for text in texts]


def spaced(statement: S, blank_lines: int = 1) -> S:
    """The statement, with at least this many blank lines above it and its comments."""
    lines = statement.leading_lines
    present = next((count for count, line in enumerate(lines) if line.comment), len(lines))
    return statement.with_changes(
        leading_lines=[*[cst.EmptyLine(indent=False)] * (blank_lines - present), *lines]
    )  # type: ignore[return-value]


def is_import(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.SimpleStatementLine) and all(
        isinstance(each, (cst.Import, cst.ImportFrom)) for each in statement.body
    )


def line_of(line: cst.SimpleStatementLine, body: Sequence[cst.BaseSmallStatement]) -> cst.SimpleStatementLine:
    """A line that holds only some of its statements, with no semicolon left at its end."""
    last = body[-1].with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
    return line.with_changes(body=[*body[:-1], last])
