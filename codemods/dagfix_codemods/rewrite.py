"""From edits to checked text: clears the imports that they orphan, and refuses a result that is broken."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dagfix_codemods.airflow.discovery import SAFE_MODE_NOTE, passes_safe_mode
from dagfix_codemods.analysis.dags.registration import imports_builder, outside_builder
from dagfix_codemods.analysis.index.annotations import quoted_names
from dagfix_codemods.analysis.index.project import Module, Project
from dagfix_codemods.analysis.index.scopes import Scopes, Symbol
from dagfix_codemods.analysis.timing.loading import (
    is_dag_file,
)
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.edits import AddBlock, AppendLines, Create, Defer, Edit, Replace
from dagfix_codemods.fixes.local_names import local_names
from dagfix_codemods.fixes.places import edit_import, end_of_imports, first_line
from dagfix_codemods.regex import regex
from dagfix_codemods.source import Source, SourceError
from dagfix_codemods.transformers.assemble import Overlap

_AFTER_HASH = regex(r"#[^\r\n]*")


class BrokenEdit(Exception):
    """The edits would damage the file, which is a fault in dagfix."""


def rewrite(project: Project, path: str, edits: Sequence[Edit]) -> str:
    if isinstance(edits[0], Create):
        return edits[0].text
    if appended := [edit for edit in edits if isinstance(edit, AppendLines)]:
        return _with_lines(project.files[path] if path in project.paths else "", appended)
    return _transformed(project.module(path), edits)


def _transformed(old: Module, edits: Sequence[Edit]) -> str:
    # These import LibCST, which takes longer than most checks.
    from dagfix_codemods.render import render
    from dagfix_codemods.transformers.fragment import NotReproduced

    project, path = old.project, old.path
    try:
        new = _reparsed(old, render(old, edits))
        if tidying := [*_orphans(old, new), *local_names(old, new, edits)]:
            new = _redrafted(new, render(new, tidying))
        if _hidden_by_safe_mode(old, new):
            new = _redrafted(
                new, render(new, [AddBlock(path, end_of_imports(new.source), SAFE_MODE_NOTE, 1)])
            )
    except Overlap:
        raise BrokenEdit("two edits overlap") from None
    except NotReproduced:
        raise BrokenEdit("LibCST would not keep the layout of the code round it") from None
    except SourceError as error:
        raise BrokenEdit(f"the result {error}") from None
    _check(old, new, edits)
    new.forget()
    project.keep_draft(new)
    return new.source.text


def _with_lines(text: str, edits: list[AppendLines]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    heading = [] if edits[0].heading in text else [*([""] if text.strip() else []), edits[0].heading]
    lines = dict.fromkeys(line for edit in sorted(edits) for line in edit.lines)
    is_ended = not text or text.endswith(("\n", "\r"))
    added = newline.join((*heading, *lines))
    return text + added + newline if is_ended else text + newline + added


def _reparsed(old: Module, text: str) -> Module:
    source = Source(old.path, text)
    return Module(old.project, source, Scopes(source.tree))


def _redrafted(draft: Module, text: str) -> Module:
    draft.forget()
    return _reparsed(draft, text)


def _orphans(old: Module, new: Module) -> Iterator[Edit]:
    """Clears the imports that had a reader before the edits, and now have none anywhere."""
    had_readers = {
        _identity(old, symbol): symbol
        for scope in old.scopes.of.values()
        for symbol in scope.symbols.values()
        if symbol.reads and isinstance(symbol.bindings[0], ast.alias)
    }
    by_block: defaultdict[ast.AST, list[ast.alias]] = defaultdict(list)
    for statement in new.scopes.imports:
        for alias in statement.names:
            symbol = new.scopes.symbol_of.get(alias)
            before = had_readers.get(_identity(new, symbol)) if symbol and not symbol.reads else None
            if before is None or before.name in quoted_names(new):
                continue
            known = uses(old, before)
            if not known.hidden and not known.elsewhere(old):
                block = new.parents[statement]
                by_block[new.parents[block] if isinstance(block, ast.ExceptHandler) else block].append(alias)
    for block, aliases in by_block.items():
        emptied = [all(_is_emptied(s, aliases) for s in arm) for arm in _arms(new, block)]
        if isinstance(block, ast.Try) and emptied and all(emptied):
            yield Defer(new.path, new.source.span(block))
        elif block is new.tree or (emptied and not any(emptied)):
            yield from (edit_import(new, alias, remove=True) for alias in aliases)


def _arms(module: Module, block: ast.AST) -> list[list[ast.stmt]]:
    """The bodies of a block that imports can leave. Under `try` or `if`, one may decide more than a name."""
    if isinstance(block, (ast.FunctionDef, ast.With)):
        return [block.body]
    if not isinstance(block, ast.Try) or block.orelse or block.finalbody:
        return []
    arms = [block.body, *(handler.body for handler in block.handlers)]
    picks_a_version = all(
        isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith("airflow")
        for arm in arms
        for statement in arm
    )
    return arms if picks_a_version and module.parents[block] is module.tree else []


def _is_emptied(statement: ast.stmt, gone: list[ast.alias]) -> bool:
    return isinstance(statement, (ast.Import, ast.ImportFrom)) and set(statement.names).issubset(gone)


def _identity(module: Module, symbol: Symbol) -> tuple[str, ...]:
    owners = [symbol.scope.node, *(parent for parent, _ in module.scopes.ancestors(symbol.scope.node))]
    return (symbol.name, *(getattr(owner, "name", "") or "" for owner in owners))


def _hidden_by_safe_mode(old: Module, new: Module) -> bool:
    lost = any(
        passes_safe_mode(old.source.text, version.major)
        and not passes_safe_mode(new.source.text, version.major)
        for version in old.settings.airflow
    )
    project, path = old.project, old.path
    if not lost or not project.layout.is_scanned(path):
        return False
    return is_dag_file(project, path) or imports_builder(project, path) or outside_builder(old) is not None


def _check(old: Module, new: Module, edits: Sequence[Edit]) -> None:
    if new.source.compile_error(_unchanged(old.source, new.source)) and not old.source.compile_error():
        raise BrokenEdit("the result does not compile")
    # A name that comes by `import *` is unbound here too. A fix writes one only to rename another.
    starred = {name for name in old.scopes.unbound if old.star_imports}
    renamed = {e.text for e in edits if isinstance(e, Replace) and old.source.text[slice(*e.span)] in starred}
    known = {*old.scopes.unbound, *renamed}
    if undefined := [n for n in new.scopes.unbound if n not in known and not new.name_meanings(n)]:
        raise BrokenEdit(f"`{undefined[0]}` would be undefined")
    for name, symbol in new.scopes.top.symbols.items():
        if (
            name not in old.scopes.top.symbols
            and name not in old.scopes.unbound
            and (fault := _misbound(new, symbol))
        ):
            raise BrokenEdit(f"`{name}` would be {fault}")
    if lost := _lost_comments(old.source, new.source):
        raise BrokenEdit(f"the comment {lost[0]!r} would be lost")


def _lost_comments(old: Source, new: Source) -> list[str]:
    if _AFTER_HASH.findall(old.text) == _AFTER_HASH.findall(new.text):
        return []
    kept = dict.fromkeys(new.comments)
    remaining = re.sub(r"\s+", " ", " ".join(kept))  # one may have been joined to another
    return [c for c in old.comments if c not in kept and re.sub(r"\s+", " ", c) not in remaining]


def _unchanged(old: Source, new: Source) -> set[ast.stmt]:
    """The top-level statements that compile if they did before."""
    if _futures(old) != _futures(new):
        return set()
    known = {_lines_of(old, each) for each in old.tree.body}
    # A docstring stays, since only that may come before `from __future__`.
    others = (each for each in new.tree.body[1:] if not isinstance(each, (ast.ImportFrom, ast.Global)))
    return {each for each in others if _lines_of(new, each) in known}


def _lines_of(source: Source, statement: ast.stmt) -> str:
    end = source.line_start((statement.end_lineno or 0) + 1)
    return source.text[source.line_start(first_line(statement)) : end]


def _futures(source: Source) -> list[str]:
    return [source.text_of(each) for each in source.tree.body if getattr(each, "module", "") == "__future__"]


def _misbound(module: Module, symbol: Symbol) -> str | None:
    # `import a.b` and `import a.c` bind one name to one package.
    if len(symbol.bindings) > 1 and not all(
        isinstance(module.parents[b], ast.Import) for b in symbol.bindings
    ):
        return "defined twice"
    line = getattr(symbol.bindings[0], "lineno", 0)
    early = any(read.lineno < line and not module.scopes.function(read) for read in symbol.reads)
    return "used before it is defined" if early else None
