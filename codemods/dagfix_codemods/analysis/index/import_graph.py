"""The import graph, found by text search so that a file is parsed only when a question needs it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from dagfix_codemods.analysis.index.locate import Locator
from dagfix_codemods.regex import regex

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
    def __init__(
        self, paths: list[str], text: Callable[[str], str], locator: Locator, edges: dict[str, list[Edge]]
    ) -> None:
        """`edges` holds those of the files that are scanned already, and gains the rest."""
        self._paths, self._text, self._locator, self._scanned = paths, text, locator, edges
        self._dependencies: dict[str, set[str]] = {}
        self._dependents: dict[str, set[str]] = {}

    def edges_from(self, path: str) -> list[Edge]:
        if path not in self._scanned:
            self._scanned[path] = list(self._scan(path))
        return self._scanned[path]

    def edges_to(self, path: str) -> list[Edge]:
        return self._reverse.get(path, [])

    def dependents(self, path: str) -> set[str]:
        """The files that import this one at any time, directly or not."""
        if (known := self._dependents.get(path)) is not None:
            return known
        return closure(path, lambda p: (edge.importer for edge in self.edges_to(p)), self._dependents)

    def meet(self, first: str, second: str) -> bool:
        """Whether one process may import both files."""
        ours, theirs = self.dependents(first), self.dependents(second)
        return first == second or first in theirs or second in ours or not ours.isdisjoint(theirs)

    def companions(self, path: str) -> set[str]:
        """Each file that `meet`s this one."""
        users = {path, *self.dependents(path)}
        return users.union(*map(self.dependencies, users))

    def dependencies(self, path: str) -> set[str]:
        """The project's files that this one imports at any time, directly or not."""
        return closure(path, lambda p: (edge.target for edge in self.edges_from(p)), self._dependencies)

    @cached_property
    def shares_much_code(self) -> bool:
        """Whether over a tenth of the text is in imported files, whose trees most checks then need."""
        sizes = {path: len(self._text(path)) for path in self._paths}
        return 10 * sum(size for path, size in sizes.items() if self.edges_to(path)) > sum(sizes.values())

    @cached_property
    def _reverse(self) -> dict[str, list[Edge]]:
        reverse = defaultdict(list)
        for path in self._paths:
            for edge in self.edges_from(path):
                reverse[edge.target].append(edge)
        return reverse

    def _scan(self, path: str) -> Iterator[Edge]:
        text, find = self._text(path), self._locator.find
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
            if (head := _head(line)) is None:
                continue
            is_nested, level, source = head
            nested_at = at if is_nested else None
            if source is None:
                for dotted in _names(match[0]):
                    for place in find(path, dotted):
                        yield from self._edges(Edge(path, "", None, nested_at, dotted), place, None)
            elif (places := find(path, source, level)) or "." not in source:
                edge = Edge(path, "", _names(match[0]), nested_at, "" if level else source)
                yield from self._from_edges(edge, places)

    def _from_edges(self, edge: Edge, places: tuple[str, ...]) -> Iterator[Edge]:
        for place in places:
            yield from self._edges(edge, place, ())
        for name in edge.names or ():
            for child in self._locator.submodules(edge.importer, edge.dotted, places, name):
                dotted = edge.dotted and f"{edge.dotted}.{name}"
                yield from self._edges(Edge(edge.importer, "", None, edge.nested_at, dotted), child, ())

    def _edges(self, edge: Edge, place: str, from_packages: tuple[()] | None) -> Iterator[Edge]:
        """The import edges to the module at a place, and to each package above it."""
        importer, _, names, nested_at, dotted = edge
        locator, dag_folders = self._locator, self._locator.dag_folders
        while True:
            if (target := locator.file(place)) and target != importer:
                yield Edge(importer, target, names, nested_at, dotted)
            # A DAG folder is on sys.path, so it is not imported as a package.
            if not place or (place := place.rpartition("/")[0]) in dag_folders:
                return
            names, dotted = from_packages, dotted.rpartition(".")[0]


@lru_cache(4096)
def _head(line: str) -> tuple[bool, int, str | None] | None:
    """Parses the text before `import`: whether it may be nested, and the dots and module after `from`."""
    if line.lstrip().startswith("#") or not (head := _HEAD.search(line)):
        return None
    return head.start() > 0 or line[:1] not in ("", "f"), len(head[1] or ""), head[2]


@lru_cache(4096)
def _names(clause: str) -> tuple[str, ...]:
    return tuple(filter(None, _ALIAS.findall(clause, len("import"))))


def closure(start: str, step: Callable[[str], Iterable[str]], known: dict[str, set[str]]) -> set[str]:
    """The transitive closure of `step` from a start, without the start. `known` caches the answers."""
    if start not in known:
        seen, todo = {start}, [start]
        while todo:
            if (each := todo.pop()) in known:
                seen |= known[each]
                continue
            fresh = set(step(each)) - seen
            seen |= fresh
            todo += fresh
        known[start] = seen - {start}
    return known[start]
