"""Strings and data files that name a module's member, as `"jobs.sales.build"` does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from posixpath import basename

from dagfix_codemods.analysis.index.locate import spellings, stem
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.uses.attachments import CONFIGURATION, DATA
from dagfix_codemods.analysis.uses.dynamic_imports import dynamic_imports
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import builder_around, known_text, whole_string
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_DOTTED = regex(r"[\w.:\0]+")
#: A string that is a dotted name, or a piece of one.
_QUOTED = regex(r'"[\w{}%]*+[.:]([\w.:{}%]*+)(?=")')
_AS = regex(r"as[ \t]+(\w+)")
_LONGEST_NAME = 255
_WORD = regex(r"[A-Za-z_][\w.:]*")


def string_naming(module: Module, name: str, *, is_import: bool) -> str | None:
    """A file, not a test, with a string that names this member of the module."""
    project = module.project
    last = basename(stem(module.path))
    own = (builder_around(module, read) for read in module.scopes.unbound.get("__name__", ()))
    if any(built and names_member(known_text(module, built[0]), module, name) for built in own):
        return module.path  # `f"{__name__}.client"`
    index = project.fact("dotted strings", partial(_dotted_strings, project))
    owners = module_names(project, module.path) if name in index else ()
    ends = (*(f"{owner}.{name}" for owner in (*owners, "}", '"', "'", "%s")), f"{last}:{name}")
    for user in _holding(module, index.get(name, ()), owners, ends):
        if any(names_member(text, module, name) for text in dotted_strings(user)):
            return user.path
    # A library that we do not know may load the module that a string names.
    naming = () if is_import else index.get(last, ())
    for user in _holding(module, naming, (f".{name}", f'"{name}"', f"'{name}'"), (f".{last}'", f'.{last}"')):
        if not dotted_strings(user).isdisjoint(spellings(module.path)):
            return user.path
    return None


def _holding(module: Module, paths: Iterable[str], *groups: tuple[str, ...]) -> Iterator[Module]:
    """The other files whose text holds a piece from each group."""
    project = module.project
    others = (path for path in paths if path != module.path)
    return project.live_modules(
        path for path in others if all(any(piece in project.text(path) for piece in each) for each in groups)
    )


def module_names(project: Project, path: str) -> tuple[str, ...]:
    """A module's own name, then each that an `import ... as` may give it."""

    def find() -> tuple[str, ...]:
        names = [basename(stem(path))]
        users = sorted(each for each in project.imports.dependents(path) if each != path)
        for name in names:
            for user in users:
                renamed = project.text_fact(user, _renamings)
                names += (new for old, new in renamed if old.endswith(name) and new not in names)
        return tuple(names)

    return project.fact(("module names", path), find)


def _renamings(text: str) -> list[tuple[str, str]]:
    """The text before each `as`, and the name after it."""
    found = (each for each in _AS.finditer(text) if text[each.start() - 1] in " \t")
    return [
        (text[max(0, each.start() - _LONGEST_NAME) : each.start()].rstrip(" \t"), each[1]) for each in found
    ]


def names_member(dotted: str, module: Module, name: str) -> bool:
    """Whether a dotted name, perhaps with UNKNOWN parts, may lead through this member of a file."""
    owners = (dotted[: match.start()] for match in re.finditer(rf"\.{re.escape(name)}(?:\.|$)", dotted))
    return any(owner.endswith(UNKNOWN) or ends_in_module(owner, module) for owner in owners)


def ends_in_module(dotted: str, module: Module) -> bool:
    """Whether the last part of a dotted name is one that the module goes by."""
    return dotted.rpartition(".")[2] in module_names(module.project, module.path)


@remembered
def dotted_strings(module: Module) -> set[str]:
    """The strings of a file that look like a dotted name, each with what it is joined to."""
    found: set[str] = set()
    for text, nodes in strings(module).items():
        if ("." in text or ":" in text) and _DOTTED.fullmatch(text.replace("{}", "").replace("%s", "")):
            found.update(known_text(module, whole_string(module, node)).replace(":", ".") for node in nodes)
    return found


def _tails(text: str) -> list[str]:
    """What follows the first dot of each dotted string. A pattern finds one kind of quote much sooner."""
    return _QUOTED.findall(text.replace("'", '"'))


def _dotted_strings(project: Project) -> dict[str, list[str]]:
    """For each name after a dot in a string, the files other than tests that have it."""
    index: dict[str, list[str]] = {}
    for path, tails in project.search(_tails, _tails).items():
        for name in () if project.layout.is_test(path) else set(re.split("[.:]", ".".join(tails))):
            index.setdefault(name, []).append(path)
    return index


def data_naming(module: Module, name: str) -> str | None:
    """A data file that names this member: `module.name`, or the module under one key and it under another."""
    project, last = module.project, basename(stem(module.path))
    # Libraries read configuration. JSON is mostly bulky data, which only the project's own loader would.
    endings = DATA if dynamic_imports(project) else CONFIGURATION
    for path, words in project.attachment_fact(("names", endings), lambda: list(_names_in(project, endings))):
        if f"{last}.{name}" in words or (name in words and (last in words or f"{last}.py" in words)):
            return path
    return None


def _names_in(project: Project, endings: tuple[str, ...]) -> Iterator[tuple[str, frozenset[str]]]:
    """The words and dotted names in each data file."""
    for path, text in project.attachments(endings):
        words = {word.replace(":", ".") for word in set(_WORD.findall(text)) if not word.endswith(":")}
        ends = {".".join(word.split(".")[-count:]) for word in words if "." in word for count in (1, 2)}
        yield path, frozenset(words | ends)
