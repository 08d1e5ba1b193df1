"""Names that a library or tool may look up from text: in a query, SQL, a formula, a doctest or a comment.

A library finds such a name in the frame of its caller. Any callee may, unless it is known not to.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial

from dagfix_codemods.analysis.index.annotations import annotation_around
from dagfix_codemods.analysis.index.calls import callee, last_name
from dagfix_codemods.analysis.index.project import (
    Definition,
    Module,
    Project,
    lasting,
    mentions,
    remembered,
    words_of,
)
from dagfix_codemods.analysis.index.scopes import Scope
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.attachments import RUNS_TESTS, TEMPLATES
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.libraries.calls import CLIENTS, Kind
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex
from dagfix_codemods.source import STRING_OR_COMMENT

#: Words that show text to be evaluated among a file's names. Its text may then come from any file.
_QUERIES = ("query", "eval")
_FORMULAS = ("numexpr", "statsmodels", "patsy", "formulaic", "formula=", "plotnine")
_SQL = ("duckdb", "sqldf", "SQLContext")
_FOR_TOOLS = regex(r">>> .*|^# type: (?!ignore).*")
_WORD = regex(r"(?<![\w.])\w+")
#: A name as code has it: after `@`, called, or beside an operator.
_AS_CODE = regex(
    r"(?<![\w.])(?:@(\w+)|(\w+)(?=(?:\.\w+)*(?:\(| ?[*+] ?\w| [-/<>] )))"
    r"|(?:(?<=[\w)]) ?[*+] ?| [-/<>] )(?=(\w+))"
)
_AS_TABLE = regex(r"(?i:\bfrom|\bjoin|,)\s+\"?(\w+)")
_NO_TABLES = frozenset({Kind.TEXT, Kind.DATA, Kind.PATH, Kind.LOGGER, Kind.GRAPH, *CLIENTS}) - {Kind.CURSOR}
_MAY_EVALUATE = (None, Kind.FOREIGN, Kind.FRAME, Kind.DATABASE, Kind.CURSOR)
_TEXT_FILES = tuple({*TEMPLATES, *RUNS_TESTS} - {".md", ".rst"})
#: Python's own ways to the names of another function or file.
_FRAME_READS = ("f_globals", "f_locals", "__globals__", "getargvalues", "getclosurevars")
_GETS_FRAMES = ("currentframe", "_getframe", "stack")


def text_naming(module: Module, name: str, scope: Scope) -> str | None:
    """The place of text through which a library or tool may read a name."""
    path = module.path
    if (offset := _names_for_tools(module).get(name)) is not None:
        return f"{path}:{module.source.position(offset)[0]}"
    is_table = partial(_may_be_table, module, name, scope)
    for text, nodes in strings(module).items():
        if name in text and _names_as_code(text, name, is_table):
            for node in nodes:
                if _may_be_evaluated(module, node):
                    return f"{path}:{node.lineno}"
    if _runs_sql(module) and is_table():
        return next((place for place, _ in _texts_holding(module, name)), None)
    if mentions(module, _FORMULAS) or _evaluates_unseen_text(module, "eval"):
        return next(
            (place for place, text in _texts_holding(module, name) if name in _code_names(text)), None
        )
    if _evaluates_unseen_text(module, "query"):
        marked = rf"(?<![\w.])@{name}\b"
        return next((place for place, text in _texts_holding(module, name) if re.search(marked, text)), None)
    return None


def may_spell(module: Module, function: ast.AST, name: str) -> bool:
    """Whether any text that a function may hand to an unknown callee could hold one of its locals."""
    calls = [node for node in walk(function) if type(node) is ast.Call and may_read_frame(module, node)]
    if not calls:
        return False
    # Their text may come from outside the project.
    if (
        any(last_name(call.func) in _QUERIES for call in calls)
        or mentions(module, _FORMULAS)
        or (_runs_sql(module) and _may_be_table(module, name, module.scopes.of[function]))
    ):
        return True
    amid_text = rf"[^\s\"'{{$] *(?<![\w.\"'{{$]){name}\b|\b{name} *[^\s\w\"':=}}]"
    return any(re.search(amid_text, text) for _, text in _texts_holding(module, name))


def may_read_frame(module: Module, call: ast.Call) -> bool:
    """Whether a call may look up a name that its arguments spell, among the caller's names."""
    func = call.func
    if not (call.args or call.keywords) or callee(module, call) or module.defined_as(func):
        return False
    name, does = module.qualified(func), call_does(module, call)
    if name:
        return not (
            is_standard(name) or name.startswith("airflow.") or (does and does.gives is not Kind.CURSOR)
        )
    if not isinstance(func, ast.Attribute):
        return True
    kind = kind_of(module, func.value)
    return kind in _MAY_EVALUATE and not (kind is None and does)


@remembered
def frame_reader(module: Module) -> str | None:
    """The place of the project's own code that may take any of a file's names from a frame or function."""
    project = module.project
    near = (
        path
        for path in project.containing(*_FRAME_READS, "getmodule")
        if project.imports.meet(path, module.path)
    )
    for other in project.live_modules(near):
        for word in (*_FRAME_READS, "getmodule") if mentions(other, _GETS_FRAMES) else _FRAME_READS:
            imported = other.scopes.top.symbols.get(word)
            for node in (*other.scopes.attributes.get(word, ()), *(imported.reads if imported else ())):
                if not _takes_only_a_dunder(other, node):
                    return f"{other.path}:{node.lineno}"
    return None


def _takes_only_a_dunder(module: Module, node: ast.expr) -> bool:
    """Whether names are reached only for the likes of `__file__`."""
    above = module.parents[node]
    for each in (above, module.parents[above]):
        match each:
            case ast.Subscript(_, ast.Constant(str(key))) | ast.Call(
                ast.Attribute(_, "get"), [ast.Constant(str(key)), *_]
            ):
                return key.startswith("__")
            case ast.Attribute(ast.Call(), key):
                return key in ("__name__", "__file__")
    return False


@lasting
def _names_for_tools(module: Module) -> dict[str, int]:
    """Each name, with its offset, in a doctest or a type comment."""
    tokens = STRING_OR_COMMENT.finditer(module.source.text) if mentions(module, (">>> ", "# type: ")) else ()
    return {
        name: t.start() for t in tokens for part in _FOR_TOOLS.findall(t[0]) for name in _WORD.findall(part)
    }


def _code_names(text: str) -> set[str]:
    formulas = (line for line in text.splitlines() if "~" in line.replace("~/", ""))
    return {*map("".join, _AS_CODE.findall(text)), *(n for line in formulas for n in _WORD.findall(line))}


def _names_as_code(text: str, name: str, is_table: partial[bool]) -> bool:
    return name in _code_names(text) or (
        name in _AS_TABLE.findall(text) and "select" in text.lower() and is_table()
    )


def _may_be_evaluated(module: Module, text: ast.Constant) -> bool:
    """False for a docstring, an annotation, and text that goes straight into a call that reads no frame."""
    if isinstance(module.parents[text], ast.Expr) or annotation_around(module, text):
        return False
    for above, child in module.scopes.ancestors(text):
        if isinstance(above, ast.stmt):
            break
        if isinstance(above, ast.Call) and child is not above.func:
            if may_read_frame(module, above):
                return True
            is_kept = callee(module, above) or not isinstance(module.parents[above], (ast.Expr, ast.Raise))
            if not is_kept:
                return False
    return _calls_unknown_code(module)


@remembered
def _calls_unknown_code(module: Module) -> bool:
    return any(may_read_frame(module, call) for call in module.scopes.calls)


@remembered
def _evaluates_unseen_text(module: Module, method: str) -> bool:
    """Whether a file hands a method of this name text that it does not spell out itself."""
    for node in module.scopes.attributes.get(method, ()):
        call = module.parents[node]
        if isinstance(call, ast.Call) and may_read_frame(module, call):
            text = call.args[0] if call.args else call.keywords[0].value
            is_class = module.defined_as(text) or module.qualified(text)  # `session.query(DagRun)`
            if not isinstance(text, ast.Constant) and not is_class:
                return True
    return False


@remembered
def _runs_sql(module: Module) -> bool:
    """Whether a file may be handed a database that reads Python's names as tables."""
    project = module.project
    return any(
        project.imports.meet(path, module.path) for path in project.containing(*_SQL)
    ) or _evaluates_unseen_text(module, "sql")


def _may_be_table(module: Module, name: str, scope: Scope) -> bool:
    for meaning in module.name_meanings(scope.symbols.get(name) or name):
        if isinstance(meaning, Definition) and not meaning.def_or_class():
            home, symbol = meaning
            values = (home.assigned_to(binding) for binding in symbol.bindings)
            if any(value is None or kind_of(home, value) not in _NO_TABLES for value in values):
                return True
    return False


def _texts_holding(module: Module, name: str) -> Iterator[tuple[str, str]]:
    """The place and text of each string in the file's process, and each data file, that has a word."""
    project = module.project
    near = (p for p in sorted(project.imports.companions(module.path)) if name in project.text(p))
    for other in project.live_modules(near):
        for text, nodes in strings(other).items():
            if name in text and name in words_of(text):
                used = (
                    n
                    for n in nodes
                    if not isinstance(other.parents[n], ast.Expr) and not annotation_around(other, n)
                )
                yield from ((f"{other.path}:{node.lineno}", text) for node in used)
    for path, text in project.attachment_fact("text files", partial(_text_files, project)):
        if name in text and re.search(rf"\b{name}\b", text):
            yield path, text


def _text_files(project: Project) -> list[tuple[str, str]]:
    return list(project.attachments(_TEXT_FILES))
