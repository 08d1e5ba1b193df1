"""Sorts the runs of imports that a fix has changed, unless they were out of order before."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from dagfix.workspace.formatting.snippets import ChangedFile, Snippet, blocks_of, snippet, tree_of
from dagfix.workspace.formatting.tools import Sorting, in_batches, sort_snippets
from dagfix_codemods.fixes.places import first_line, first_remark_line, is_definition, shares_line
from dagfix_codemods.libraries.packages import is_standard, registers_nothing
from dagfix_codemods.source import Source, comments

_Import = ast.Import | ast.ImportFrom


def sort_imports(files: Sequence[ChangedFile], created: tuple[Path, ...]) -> None:
    changed: dict[ChangedFile, tuple[Sorting, list[Snippet], list[Snippet]]] = {}
    for file in files:
        if "isort:" in file.new.text and any(
            c.endswith(("skip_file", "off")) for c in comments(file.new.text)
        ):
            continue
        old, new = (list(_runs(source, source.tree, file.new.indent)) for source in (file.old, file.new))
        same = {run.code for run in old} & {run.code for run in new}
        if new := [run for run in new if run.code not in same]:
            sorting = Sorting(file.conventions, _package(file.location), created)
            changed[file] = sorting, [run for run in old if run.code not in same], new
    done = in_batches(
        sort_snippets, ((s, run.code) for s, old, new in changed.values() for run in (*old, *new))
    )
    for file, (sorting, old, new) in changed.items():
        unsorted = [run for run in old if run.within(done[sorting, run.code]) != run.text]
        by_hand = {line for run in unsorted for line in run.text.split("\n") if line.strip()}
        # Where the user chose the order, it may matter, and imports keep it when they move.
        ordered = {package for run in unsorted for package in _packages(run.code)}
        pieces = []
        for run in (run for run in new if by_hand.isdisjoint(run.text.split("\n"))):
            result = run._replace(text=run.within(done[sorting, run.code]))
            if result != run and _is_safe(file, run, result, ordered):
                pieces.append((run.lines, result.text))
        file.replace(pieces)


def _runs(source: Source, parent: ast.AST, step: str) -> Iterator[Snippet]:
    for block in blocks_of(parent):
        groups = [list(group) for _, group in groupby(block, lambda each: isinstance(each, _Import))]
        for group, following in zip(groups, [*groups[1:], []], strict=True):
            if not isinstance(group[0], _Import):
                yield from (
                    run
                    for each in group
                    if _may_hold_imports(source, each)
                    for run in _runs(source, each, step)
                )
                continue
            if shares_line(source, source.span(group[0])) or shares_line(source, source.span(group[-1])):
                continue
            # Comments above the first import go with it, unless they open the file.
            first = first_remark_line(source, group[0].lineno)
            first, end, below = first if first > 1 else group[0].lineno, (group[-1].end_lineno or 0) + 1, ""
            if parent is source.tree and following:  # the sorter has a say in the blank lines below
                below = f"def _():\n{step}pass" if is_definition(following[0]) else "_ = 0"
                while not source.line(end).strip():
                    end += 1
                below = "".join(f"{source.line(n)}\n" for n in range(end, first_line(following[0]))) + below
            if run := snippet(source, range(first, end), step, below=below):
                yield run


def _may_hold_imports(source: Source, statement: ast.stmt) -> bool:
    return hasattr(statement, "body") and "import" in source.text_of(statement)


def _package(location: Path) -> Path | None:
    package = None
    for folder in location.parents:
        if not (folder / "__init__.py").is_file():
            break
        package = folder
    return package


def _is_safe(file: ChangedFile, run: Snippet, result: Snippet, ordered: set[str]) -> bool:
    """Whether a sort keeps names, comments, and the order of untouched imports and `ordered` packages."""
    before, after = _imported(run.code), _imported(result.code)
    lines = run.code.split("\n")
    untouched = {module for (module, _), line in before.items() if not file.is_fresh(lines[line - 1])}
    return (
        before.keys() == after.keys()
        and all(comment.lstrip("# ") in result.text for comment in comments(run.text))
        and _in_order((m for m, _ in before), untouched) == _in_order((m for m, _ in after), untouched)
        and _in_order(_packages(run.code), ordered) == _in_order(_packages(result.code), ordered)
    )


def _in_order(names: Iterable[str], wanted: set[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name in wanted]


def _packages(code: str) -> list[str]:
    """The imported packages whose order may matter: not the standard library, nor those that register
    nothing.
    """
    modules = (module for module, _ in _imported(code))
    return [each.partition(".")[0] for each in modules if not (is_standard(each) or registers_nothing(each))]


def _imported(code: str) -> dict[tuple[str, str], int]:
    """The line of each (module, name), in order."""
    nodes = ast.walk(tree_of(code) or ast.Module([], []))
    return {
        (
            alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or ""),
            ast.unparse(alias),
        ): node.lineno
        for node in nodes
        if isinstance(node, _Import)
        for alias in node.names
    }
