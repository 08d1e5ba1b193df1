"""Who else has a DAG id. Files are chosen by their text, so that few are parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import TYPE_CHECKING, NamedTuple

from dagfix_codemods.analysis.module import Module
from dagfix_codemods.analysis.registration import built_by
from dagfix_codemods.analysis.text import UNKNOWN

if TYPE_CHECKING:
    from dagfix_codemods.analysis.project import Project

_LITERAL_ID = re.compile(r"""DAG\s*\((?:\s*(?:dag_id\s*=\s*)?["']([\w.-]+)["']\s*[,)])?""")
_QUOTED = re.compile(r"""["']([\w.-]+)(?=["'])""")
_DEF = re.compile(r"def +(\w+)")
#: After this many searches, an index of every file is cheaper than searching on.
_SEARCHES = 10


class Holder(NamedTuple):
    """A place that surely registers an id."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def other_holders(module: Module, dag_id: str, literals: Sequence[str] = ()) -> list[Holder]:
    """The other files of the same DAG folder that register an id. `literals` are what it is made of."""
    project, layout = module.project, module.project.layout
    folder = layout.dag_folder(module.path)
    if UNKNOWN in dag_id or folder is None:
        return []
    return [
        Holder(path, line)
        for path in sorted(set(_candidates(module, dag_id, literals)) - {module.path})
        if layout.is_scanned(path) and layout.dag_folder(path) == folder
        for line in _ids_of(project, path).get(dag_id, ())
    ]


def _ids_of(project: Project, path: str) -> dict[str, list[int]]:
    def collect() -> dict[str, list[int]]:
        module, lines = project.module_or_none(path), defaultdict(list)
        for built in built_by(module) if module else ():
            if not built.lost and not built.is_conditional:
                lines[built.id].append(built.entry.lineno)
        return dict(lines)

    return project.fact(("dag ids", path), collect)


def _candidates(module: Module, dag_id: str, literals: Sequence[str]) -> Iterator[str]:
    project, text = module.project, module.source.text
    yield from _naming(project, dag_id)
    if dag_id in _hints(project, module.path):
        return
    # The id is put together, or imported. A copy of this file holds the same pieces.
    own = [literal for literal in literals if literal in text]
    if "__file__" in text:
        yield from project.fact("files by name", lambda: _by_name(project))[basename(module.path)]
    elif own:
        holding = project.containing(max(own, key=len))
        yield from (path for path in holding if all(literal in project.text(path) for literal in own))
    else:
        for helper in _naming(project, dag_id):
            yield from (edge.importer for edge in project.imports.edges_to(helper))


def _naming(project: Project, dag_id: str) -> list[str]:
    searched: list[str] = project.fact("dag ids searched", list)
    if len(searched) < _SEARCHES:
        searched.append(dag_id)
        return [path for path in project.containing(dag_id) if dag_id in _hints(project, path)]
    return project.fact("dag ids by text", lambda: _index(project)).get(dag_id, [])


def _index(project: Project) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in project.python_files:
        for word in _hints(project, path):
            index[word].append(path)
    return index


def _hints(project: Project, path: str) -> frozenset[str]:
    """The words of a file that may be a DAG's id."""

    def collect() -> frozenset[str]:
        text = project.text(path)
        ids = _LITERAL_ID.findall(text)
        if ids and all(ids) and "@dag" not in text:
            return frozenset(ids)
        return frozenset([*_QUOTED.findall(text), *(_DEF.findall(text) if "@" in text else ())])

    return project.fact(("dag id hints", path), collect)


def _by_name(project: Project) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in project.python_files:
        paths[basename(path)].append(path)
    return paths
