"""Code that loads one of the project's files by a name or a path, with no `import` statement."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse
from posixpath import basename, dirname
from typing import NamedTuple

from dagfix_codemods.analysis.index.calls import Callee, argument, is_self
from dagfix_codemods.analysis.index.locate import spellings, stem
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.attachments import DATA, RUNS_PYTHON, attachment_matching
from dagfix_codemods.analysis.uses.public_modules import is_public
from dagfix_codemods.analysis.uses.receivers import (
    format_fields,
    is_unresolved,
    reads_computed_names,
    strings,
    unresolved_attributes,
)
from dagfix_codemods.analysis.values.evaluate import Frame, Value, called_with, resolve, string, turns
from dagfix_codemods.analysis.values.steps import Step, To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.libraries.loaders import LOADER_WORDS, Given, loader_named
from dagfix_codemods.regex import regex

_PYTHON_FILE = regex(r"""\.py["']""")
#: These give a dict of all the file's names, or the one that they are told.
_GIVES_NAMES = ("runpy.", "builtins.exec")


class DynamicImport(NamedTuple):
    importer: str
    line: int
    given: Given
    #: The dotted name or the file's name, with UNKNOWN for what source does not show.
    pattern: str
    gives_names: bool
    #: The patterns that the calls of a helper narrow it to. Empty if they are not all known.
    among: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.importer}:{self.line}"

    @property
    def is_open(self) -> bool:
        """Whether source shows nothing of which module the import loads."""
        return not self.pattern.removesuffix(".py").strip(f"{UNKNOWN}.")

    def may_load(self, path: str) -> bool:
        names = [basename(path)] if self.given is Given.PATH else spellings(path)
        return any(may_equal(pattern, name) for pattern in self.among or (self.pattern,) for name in names)


@remembered
def loads_in(module: Module) -> dict[ast.expr, DynamicImport]:
    """A file's calls of loaders, and its look-ups in `sys.modules`."""
    found: dict[ast.expr, DynamicImport] = {}

    def add(node: ast.expr, asked: ast.expr | None, given: Given, *, gives_names: bool = False) -> None:
        pattern = _pattern(Value(module, asked), given) if asked else UNKNOWN
        frames = _frames_of_calls(module, asked) if asked and UNKNOWN in pattern else []
        among = sorted({_pattern(Value(module, asked, frame), given) for frame in frames})
        found[node] = DynamicImport(module.path, node.lineno, given, pattern, gives_names, tuple(among))

    for name, calls in module.calls_by_name.items():
        for call in calls if (loader := loader_named(name)) else ():
            assert loader is not None
            gives_names = loader.given is Given.MEMBER or name.startswith(_GIVES_NAMES)
            add(call, argument(call, loader.keyword, loader.position), loader.given, gives_names=gives_names)
    for table in module_tables(module):
        match steps(module, table):
            case [Step(To.ITEM, node, _, key) | Step(To.METHOD, ast.Call(_, [key, *_]) as node, "get")]:
                if getattr(key, "id", "") != "__name__":
                    add(node, key, Given.MODULE)
    return found


def module_tables(module: Module) -> list[ast.expr]:
    """Each `sys.modules` in a file."""
    symbol = module.scopes.top.symbols.get("modules")
    named = (*module.scopes.attributes.get("modules", ()), *(symbol.reads if symbol else ()))
    return [node for node in named if module.qualified(node) == "sys.modules"]


def dynamic_imports(project: Project) -> list[DynamicImport]:
    """The project's dynamic imports, outside the tests."""

    def find() -> list[DynamicImport]:
        suspects = project.live_modules(project.containing(*LOADER_WORDS))
        return [each for module in suspects for each in loads_in(module).values()]

    return project.fact("dynamic imports", find)


def loaders_of(project: Project, path: str) -> list[DynamicImport]:
    """The dynamic imports that may load a file."""
    return project.fact(
        ("loaders of", path), lambda: [d for d in dynamic_imports(project) if d.may_load(path)]
    )


def loader_taking(module: Module, name: str, *, is_import: bool) -> str | None:
    """The place that loads a module dynamically, and may take this name from it.

    A name that the module only imports is taken if it is spelt out. Any other may be listed or computed.
    """
    project, path = module.project, module.path
    for found in loaders_of(project, path):
        if _is_spelt_near(project, found.importer, name, anywhere=not is_import and found.importer != path):
            return found.place
    if is_import:
        return None
    for found in loaders_of(project, path):
        if not found.is_open or _has_no_other_use(module, found) or _is_listed(module, found):
            return found.place
    # A library that we do not know may load the file that a string names.
    naming = project.fact("files named in strings", partial(_files_named, project)).get(basename(path), ())
    spelt = rf"""[."']{re.escape(name)}\b"""
    return next((each for each in naming if each != path and re.search(spelt, project.text(each))), None)


def _frames_of_calls(module: Module, node: ast.expr) -> list[Frame]:
    """The frame of each call of the function round a node. Empty if code out of sight may call it too.

    `callers` cannot say, since it asks what is loaded dynamically.
    """
    function = module.scopes.function(node)
    if not isinstance(function, Def) or function.decorator_list or function not in module.tree.body:
        return []
    symbol, target = module.scopes.symbol_of[function], Callee(module, function, bound=False)
    uses = (steps(module, read)[0] for read in symbol.reads)
    calls = [Value(module, use.node) for use in uses if use.to is To.CALLED and type(use.node) is ast.Call]
    is_only_called = 0 < len(calls) == len(symbol.reads) and len(symbol.bindings) == 1
    if not is_only_called or _is_named_elsewhere(module, function.name):
        return []
    return [called_with(Value(module, call.node, turn), target) for call in calls for turn in turns(call)]


def _is_named_elsewhere(module: Module, name: str) -> bool:
    """Whether a function may be called by a string, by pytest, or by any other file but a test."""
    project, word = module.project, rf"\b{name}\b"
    if project.layout.is_test(module.path) or is_public(module) or name in strings(module):
        return True
    others = (p for p in project.containing(name) if p != module.path and not project.layout.is_test(p))
    return any(re.search(word, project.text(path)) for path in others) or bool(
        attachment_matching(project, (*RUNS_PYTHON, *DATA), word)
    )


def _pattern(given: Value, kind: Given) -> str:
    if kind is Given.PATH:
        names = set(_file_names(given, set()))
        return names.pop() if len(names) == 1 else UNKNOWN
    dotted = string(given).replace(":", ".").lstrip(".")
    if kind is Given.MEMBER:
        owner, _, last = dotted.rpartition(".")
        dotted = dotted.rpartition(UNKNOWN)[0] + UNKNOWN if UNKNOWN in last else owner
    return dotted or UNKNOWN


def _file_names(value: Value, seen: set[ast.AST]) -> Iterator[str]:
    """The names of the Python files that an expression, or a name in it, spells."""
    for node in walk(value.node):
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp, ast.Call)):
            text = string(value.at(node))
            if text.endswith(".py") and not text.endswith(f"/{value.module.path}"):
                seen.update(walk(node))
                yield UNKNOWN + text if text == ".py" else basename(text).replace("*", UNKNOWN)
        elif isinstance(node, ast.Name):
            yield from _file_names(resolve(value.at(node)), seen)


def _files_named(project: Project) -> dict[str, list[str]]:
    def names(text: str) -> set[str]:
        ends = (match.start() for match in _PYTHON_FILE.finditer(text))
        return {re.split(r"[^\w-]", text[max(end - 100, 0) : end])[-1] + ".py" for end in ends}

    index: dict[str, list[str]] = {}
    for path, found in project.search("Python files named", names).items():
        for name in () if project.layout.is_test(path) else found:
            index.setdefault(name, []).append(path)
    return index


def _users(project: Project, loader: str) -> list[str]:
    """The files that may get what a file has loaded."""

    def find() -> list[str]:
        return [
            loader,
            *sorted(filterfalse(project.layout.is_test, project.imports.dependents(loader))),
        ]

    return project.fact(("users", loader), find)


def _is_spelt_near(project: Project, loader: str, name: str, *, anywhere: bool) -> bool:
    def find() -> bool:
        suspects = (path for path in _users(project, loader) if name in project.text(path))
        return any(
            spells(user, name, in_any_string=anywhere)
            for user in project.live_modules(p for p in suspects if _may_spell(project.text(p), name))
        )

    return project.fact(("spelt near", loader, name, anywhere), find)


def _may_spell(text: str, name: str) -> bool:
    return "exec(" in text or any(f"{mark}{name}" in text for mark in ".\"'")


def spells(module: Module, name: str, *, in_any_string: bool) -> bool:
    """Whether a file may take a name from a module that it did not import: `x.name`, or `"name"`."""
    if any(not is_self(module, node.value) for node in unresolved_attributes(module, name)):
        return True
    if format_fields(module, name) or (name in module.scopes.unbound and not module.name_meanings(name)):
        return True
    for node in strings(module).get(name, ()):
        match module.parents[node]:
            case ast.Subscript(owner) | ast.Call(_, [owner, _, *_]) | ast.Call(ast.Attribute(owner, "get")):
                if owner is not node and is_unresolved(module, owner):
                    return True
            case _ if in_any_string:
                return True
    return False


def _takes_any_name(project: Project, found: DynamicImport) -> bool:
    def reflects() -> bool:
        words = ("getattr(", "vars(", "dir(", "getmembers", "__dict__")
        suspects = (p for p in _users(project, found.importer) if any(w in project.text(p) for w in words))
        return any(map(reads_computed_names, project.live_modules(suspects)))

    return found.gives_names or project.fact(("reflects", found.importer), reflects)


def _has_no_other_use(module: Module, found: DynamicImport) -> bool:
    project, path = module.project, module.path
    return (
        path != found.importer and not project.layout.defines_dag(path) and not project.imports.edges_to(path)
    )


def _is_listed(module: Module, found: DynamicImport) -> bool:
    """Whether a loader takes names that it computes, and names the file or its folder or lies beside it."""
    project, path = module.project, module.path
    if path == found.importer or not _takes_any_name(project, found):
        return False
    text, home = project.text(found.importer), dirname(found.importer)
    names = [basename(stem(path)), *([] if dirname(path) == home else [basename(dirname(path))])]
    either = "|".join(re.escape(name) for name in names if name and name in text)
    if either and re.search(rf"""["'/.](?:{either})["'/.]|\b(?:{either})\.__""", text):
        return True
    return dirname(path) == home and any(word in text for word in ("__file__", "__path__", "__package__"))
