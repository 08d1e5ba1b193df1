"""The edits that add statements which the file did not have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dagfix_codemods.edits import (
    AddBlock,
    AddDagCall,
    AddWrapper,
    CopyFunction,
    Edit,
    MakeProperty,
)
from dagfix_codemods.fixes.places import first_remark_line
from dagfix_codemods.render.changes import Editor, grouped, insertion, of
from dagfix_codemods.render.expressions import expression_changes
from dagfix_codemods.render.imports import copied_imports
from dagfix_codemods.source import Span
from dagfix_codemods.transformers.add_dag import AppendDagCall
from dagfix_codemods.transformers.assemble import Change, Gap, assemble
from dagfix_codemods.transformers.copy_function import RenameAndDescribeFunction
from dagfix_codemods.transformers.excerpts import excerpt
from dagfix_codemods.transformers.fragment import Statement
from dagfix_codemods.transformers.insert_statements import InsertStatements
from dagfix_codemods.transformers.make_property import AssignmentToProperty, StoreParameters
from dagfix_codemods.transformers.move_into_function import MoveImportsIntoFunction


def new_code(editor: Editor, edits: Sequence[Edit]) -> Iterator[Change]:
    source, old_end = editor.source, len(editor.module.source.text)
    for after, calls in grouped(of(edits, AddDagCall), lambda edit: edit.after).items():
        indent = editor.indent(after.start)
        follows_def = source.text.startswith(("@", "def ", "async def ", "class "), after.start)
        space = 2 if follows_def else 1
        span = Span(after.start, len(source.text) if after.end >= old_end else after.end)
        change = editor.lines(span, indent, *(AppendDagCall(call.code, space) for call in calls))
        yield change._replace(below=Gap(space))
    # Assignments that are added in one place stand together.
    for blocks in grouped(of(edits, AddBlock), lambda b: b.offset if b.defines else b).values():
        offset = len(source.text) if blocks[0].offset >= old_end else blocks[0].offset
        yield insertion(offset, _written(editor, blocks), blocks[-1].blank_lines)
    for wrapper in sorted(of(edits, AddWrapper)):
        holding = MoveImportsIntoFunction(copied_imports(editor, edits, wrapper.use))
        code = editor.fragments.lines(wrapper.code.replace("\n", source.newline), "", holding)
        yield insertion(wrapper.offset, code, 2)
    for copy in of(edits, CopyFunction):
        lines = excerpt(source, copy.function).span
        code = assemble(source.text, expression_changes(editor, copy.edits), source.newline, lines)
        renamed = editor.fragments.lines(code, "", RenameAndDescribeFunction(copy.name, copy.docstring))
        yield insertion(lines.end, renamed, 2)
    for edit in of(edits, MakeProperty):
        yield from _property(editor, edit, copied_imports(editor, edits, edit.statement))


def _written(editor: Editor, blocks: list[AddBlock]) -> str:
    fragments, first = editor.fragments, blocks[0].text
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    parsed = (fragments.module(block.text.replace("\n", fragments.newline), indent) for block in blocks)
    return fragments.lines("", indent, *map(InsertStatements, parsed))


def _property(editor: Editor, edit: MakeProperty, imports: Sequence[Statement]) -> Iterator[Change]:
    source, fragments = editor.source, editor.fragments
    (start, end), indent, _ = excerpt(source, edit.statement)
    start = source.line_start(first_remark_line(source, source.position(start)[0]))
    method = fragments.module(source.text[start:end], indent, AssignmentToProperty(edit, imports))
    code = fragments.printed(method, editor.indent(edit.constructor.start))
    yield editor.lines(Span(start, end), indent, StoreParameters(edit.stored))
    yield insertion(excerpt(source, edit.constructor).span.end, code, 1)
