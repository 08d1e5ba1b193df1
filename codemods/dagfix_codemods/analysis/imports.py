"""Who imports whom, found by text search so that a file is parsed only when a question needs it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.regex import regex

if TYPE_CHECKING:
    from dagfix_codemods.analysis.project import Project

_IMPORT = regex(r"import(?:[ \t\f]*\((?:[^)#]|#[^\r\n]*)*+\)|[ \t\f\\*](?:\r?\n)?(?:[^\r\n#;\\]|\\\r?\n)*+)")
_HEAD = regex(r"(?:^|[:;])[ \t\f]*(?:from[ \t]*(\.*)[ \t]*([\w.]*)[ \t]*)?$")
_ALIAS = regex(r"([\w.]+|\*)(?:[\s\\]+as[\s\\]+\w+)?|#[^\r\n]*")


class Edge(NamedTuple):
    importer: str
    target: str
    #: The names taken, which may be `*`. None: the module itself. Empty: a package loaded on the way.
    names: tuple[str, ...] | None
    #: Where the statement is, unless it is plainly at the top level.
    nested_at: int | None
    #: The target's name as the importer spells it. A relative import gives none.
    dotted: str


class ImportGraph:
    def __init__(self, project: Project, edges: dict[str, list[Edge]]) -> None:
        self._project = project
        self.scanned_edges = edges
        self._loaders: dict[str, set[str]] = {}
        self._loads: dict[str, set[str]] = {}
        self._dependents: dict[str, set[str]] = {}

    def edges_from(self, path: str) -> list[Edge]:
        if path not in self.scanned_edges:
            self.scanned_edges[path] = list(self._scan(path))
        return self.scanned_edges[path]

    def edges_to(self, path: str) -> list[Edge]:
        return self._reverse.get(path, [])

    def dependents(self, path: str) -> set[str]:
        """The files that import this one at any time, directly or not."""
        return _closure(path, lambda p: (edge.importer for edge in self.edges_to(p)), self._dependents)

    def loaders(self, path: str) -> set[str]:
        """The files whose import also imports this one."""
        return _closure(path, self.direct_loaders, self._loaders)

    def direct_loaders(self, path: str) -> set[str]:
        return {edge.importer for edge in self.edges_to(path) if self._eager(edge)}

    def loads(self, path: str) -> set[str]:
        """The project's files that are imported along with this one."""
        return _closure(path, lambda p: (e.target for e in self.edges_from(p) if self._eager(e)), self._loads)

    def _eager(self, edge: Edge) -> bool:
        return edge.nested_at is None or self._project.imports_while_parsed(edge.importer, edge.nested_at)

    @cached_property
    def _reverse(self) -> dict[str, list[Edge]]:
        reverse = defaultdict(list)
        for path in self._project.python_files:
            for edge in self.edges_from(path):
                reverse[edge.target].append(edge)
        return reverse

    def _scan(self, path: str) -> Iterator[Edge]:
        text = self._project.text(path)
        line_start = searched = 0
        for match in _IMPORT.finditer(text):
            at = match.start()
            line_start = max(
                line_start, text.rfind("\n", searched, at) + 1, text.rfind("\r", searched, at) + 1
            )
            searched = at
            line = text[line_start:at]
            if text.endswith(("\\\n", "\\\r\n"), 0, line_start):
                line = text[text.rfind("\n", 0, line_start - 1) + 1 : line_start].rstrip("\\\r\n") + line
            if line.lstrip().startswith("#") or not (head := _HEAD.search(line)):
                continue
            nested_at = None if head.start() == 0 and line[:1] in ("", "f") else at
            if head[1] is not None:
                places = self._project.locator.find(path, head[2], len(head[1]))
                if places or "." not in head[2]:
                    names = _names(match[0])
                    yield from self._from_edges(
                        Edge(path, "", names, nested_at, "" if head[1] else head[2]), places
                    )
                continue
            for dotted in _names(match[0]):
                for place in self._project.locator.find(path, dotted):
                    yield from self._edges(Edge(path, "", None, nested_at, dotted), place)

    def _from_edges(self, edge: Edge, places: tuple[str, ...]) -> Iterator[Edge]:
        for place in places:
            yield from self._edges(edge, place)
        for name in edge.names or ():
            for child in self._project.submodules(edge.importer, edge.dotted, places, name):
                yield from self._edges(
                    edge._replace(names=None, dotted=edge.dotted and f"{edge.dotted}.{name}"), child
                )

    def _edges(self, edge: Edge, place: str) -> Iterator[Edge]:
        """To the module at a place, and to each package above it."""
        for part in (place, *folders_above(place)):
            if part != place and part in self._project.layout.dag_folders:
                return  # it is on sys.path, so not imported as a package
            if (target := self._project.locator.file(part)) and target != edge.importer:
                yield Edge(edge.importer, target, *edge[2:])
            edge = Edge(edge.importer, "", edge.names and (), edge.nested_at, edge.dotted.rpartition(".")[0])


def _names(clause: str) -> tuple[str, ...]:
    return tuple(name for name in _ALIAS.findall(clause, len("import")) if name)


def _closure(start: str, step: Callable[[str], Iterable[str]], known: dict[str, set[str]]) -> set[str]:
    if start not in known:
        seen, todo = {start}, [start]
        while todo:
            fresh = set(step(todo.pop())) - seen
            seen |= fresh
            todo += fresh
        known[start] = seen - {start}
    return known[start]
