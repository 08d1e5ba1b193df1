"""Ties transformers to the fragments of one file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

import libcst as cst

from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.edits import (
    Edit,
)
from dagfix_codemods.source import Source, Span
from dagfix_codemods.transformers.assemble import Change, Gap
from dagfix_codemods.transformers.fragment import Fragments

E = TypeVar("E")
K = TypeVar("K")

_fragments = cache(Fragments)


class Editor:
    def __init__(self, module: Module, source: Source) -> None:
        """`source` is the module's text, with a final newline."""
        self.module, self.source = module, source
        self.fragments = _fragments(source.newline, source.indent)

    def expression(self, span: Span, *transformers: cst.CSTTransformer, discards: bool = False) -> Change:
        return Change(span, lambda code: self.fragments.expression(code, *transformers), discards=discards)

    def lines(self, span: Span, indent: str, *transformers: cst.CSTTransformer) -> Change:
        return Change(span, lambda code: self.fragments.lines(code, indent, *transformers))

    def indent(self, offset: int) -> str:
        return self.source.indent_at(self.source.position(offset)[0])


def of(edits: Iterable[Edit], kind: type[E]) -> list[E]:
    return [edit for edit in edits if isinstance(edit, kind)]


def insertion(offset: int, code: str, blank_lines: int) -> Change:
    return Change(Span(offset, offset), lambda _: code, Gap(blank_lines), Gap(blank_lines))


def grouped(items: Iterable[E], key: Callable[[E], K]) -> dict[K, list[E]]:
    groups: dict[K, list[E]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
