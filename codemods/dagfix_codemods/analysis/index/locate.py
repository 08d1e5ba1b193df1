"""Which of the project's files an import means.

We do not know `sys.path`, so a dotted name is matched against the ends of the project's paths.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from posixpath import basename, dirname, join

from dagfix_codemods.airflow.discovery import Layout, folders_above
from dagfix_codemods.airflow.versions import may_pin_airflow
from dagfix_codemods.libraries.import_costs import is_measured
from dagfix_codemods.libraries.packages import is_standard, is_well_known
from dagfix_codemods.regex import regex
from dagfix_codemods.settings import Settings

_ADDS_TO_PATH = regex(
    r"sys\.path(?:\.(?:insert|append|extend)\(|\S* *\+?= )|(?:addsitedir|syspath_prepend)\(|(?i:pythonpath)"
)


def stem(path: str) -> str:
    """A module's path as imports see it: no `.py`, and a package is its folder."""
    return path.removesuffix(".py").removesuffix("__init__").removesuffix("/")


def spellings(path: str) -> list[str]:
    """Each dotted name by which a module may be imported."""
    names = stem(path).split("/")
    return [".".join(names[start:]) for start in range(len(names))]


def _may_add_to_path(text: str) -> bool:
    return any(word in text for word in ("sys.path", "sitedir", "syspath", "PYTHONPATH", "pythonpath"))


def _lines_about_path(text: str) -> str:
    """What follows each addition to the import path, with the assignments of the names in it."""
    found = [
        text[each.end() : each.end() + 200].partition("\n\n")[0] for each in _ADDS_TO_PATH.finditer(text)
    ]
    found = [each if each.startswith("\n") else each.partition("\n")[0] for each in found]
    assigned = dict(re.findall(r"(?m)^[ \t]*(?:for )?(\w+)(?: *=| in )(.*)", text)) if found else {}
    for line in found:
        found += (assigned.pop(word) for word in re.findall(r"\w+", line) if word in assigned)
    return "\n".join(found) + "\n"


class Locator:
    """Resolves imports to places: paths without `.py`. A folder with no `__init__.py` has no file."""

    def __init__(
        self, paths: Collection[str], layout: Layout, settings: Settings, text: Callable[[str], str]
    ) -> None:
        #: A package hides a module of the same name.
        self._files = {stem(path): path for path in sorted(paths, key=len) if path.endswith(".py")}
        self._layout = layout
        self.dag_folders = layout.dag_folders
        self._paths, self._settings, self._text = paths, settings, text
        self._places = {""}
        self._by_last_name: defaultdict[str, list[str]] = defaultdict(list)
        self._places_meant: dict[tuple[str, str, int], tuple[str, ...]] = {}
        #: By folder, since most of an answer holds for every file there.
        self._found: dict[tuple[str, str], tuple[str, ...]] = {}
        for path in paths:
            place = stem(path) if path.endswith(".py") else ""
            while place not in self._places:
                self._places.add(place)
                place, _, last = place.rpartition("/")
                self._by_last_name[last].append(join(place, last))

    def file(self, place: str) -> str | None:
        return self._files.get(place)

    def places_named(self, name: str) -> list[str]:
        return self._by_last_name.get(name, [])

    def child(self, place: str, name: str) -> str | None:
        return child if (child := f"{place}/{name}" if place else name) in self._places else None

    def find(self, importer: str, dotted: str, level: int = 0) -> tuple[str, ...]:
        """The places that an import may mean. None: it is not the project's. Several: we cannot tell."""
        if not level and dotted.rpartition(".")[2] not in self._by_last_name:
            return ()
        if (places := self._places_meant.get(key := (importer, dotted, level))) is None:
            places = self._places_meant[key] = self._meant(importer, dotted, level)
        return places

    def _meant(self, importer: str, dotted: str, level: int) -> tuple[str, ...]:
        folder = importer.rpartition("/")[0]
        if level:
            for _ in range(level - 1):
                folder = dirname(folder)
            place = join(folder, dotted.replace(".", "/")).rstrip("/")
            return (place,) if place in self._places else ()
        if (found := self._found.get(key := (folder, dotted))) is None:
            found = self._found[key] = self._find(importer, dotted)
        return found + self._rivals(importer, dotted, found)

    def submodules(self, importer: str, dotted: str, places: tuple[str, ...], name: str) -> tuple[str, ...]:
        """The places that `name` may mean in `from dotted import name`, if it is a module."""
        if name not in self._by_last_name:
            return ()
        if places:
            return tuple(child for place in places if (child := self.child(place, name)))
        return self.find(importer, f"{dotted}.{name}") if dotted and "." not in dotted else ()

    def _find(self, importer: str, dotted: str) -> tuple[str, ...]:
        names = dotted.split(".")
        if is_standard(dotted):
            return ()
        tail = "/".join(names)
        # The DAG folder comes last on sys.path, so an installed package hides a folder of its name.
        installed = names[0] == "airflow" or is_well_known(dotted, self._settings)
        for root in self._roots(importer):
            place = join(root, tail)
            if place in self._places and (not installed or self._may_hide_package(root, names)):
                return (place,)
        if installed:
            return ()
        same_end = [p for p in self._by_last_name.get(names[-1], ()) if p.endswith(f"/{tail}")]
        if same_end := [p for p in same_end if len(names) > 1 or self._may_be_named(p, dotted)]:
            nearest = next(([p] for f in folders_above(importer) if (p := join(f, tail)) in same_end), None)
            return tuple(nearest or same_end)
        # The repository itself may be imported as a package, under any name but that of a known one.
        for root in ("", *self._layout.dag_folders):
            for skipped in range(1, min(len(names), 3)):
                if (place := join(root, *names[skipped:])) in self._places:
                    return () if is_measured(names[0]) else (place,)
        return () if is_measured(names[0]) else self._under_another_name(names)

    def _rivals(self, importer: str, dotted: str, found: tuple[str, ...]) -> tuple[str, ...]:
        """The other files of that name whose folder may be on the path, where either may come first."""
        names = dotted.split(".")
        namesakes = self._by_last_name[names[-1]]
        if (found and len(namesakes) == 1) or names[0] == "airflow" or is_standard(dotted):
            return ()
        tail = "/" + "/".join(names)
        alike = (p for p in namesakes if f"/{p}".endswith(tail) and p not in found and p != stem(importer))
        # One name that an installed package has too may be chance, so it takes a package in a named folder.
        is_ours = bool(found or names[1:])
        return tuple(
            place
            for place in alike
            if self._may_be_named(place, dotted)
            and (is_ours or self.file(place) != f"{place}.py")
            and self._may_be_on_path(f"/{place}".removesuffix(tail)[1:], importer, by_custom=is_ours)
        )

    def _may_be_on_path(self, folder: str, importer: str, *, by_custom: bool) -> bool:
        """Whether the project names a folder for the path, or else it may be there `by_custom`."""
        usual = (dirname(importer), *self._roots(importer)[:3], "src")  # A script has its own folder.
        if folder in self._settings.python_path or (by_custom and folder in usual):
            return True
        is_alone = self._layout.defines_dag(importer) and not self._has_shared_process
        named = rf"""["'/=:\s]{re.escape(basename(folder))}["'/:\s]"""
        for path, text in self._path_settings.items():
            if path == importer or not (is_alone and path.endswith(".py") and self._layout.defines_dag(path)):
                is_own = by_custom and "__file__" in text and folder in folders_above(path)
                if is_own or (folder and re.search(named, text)):
                    return True
        return False

    @cached_property
    def _path_settings(self) -> dict[str, str]:
        """The files that add to the import path, each with the lines that may say what."""
        paths = (path for path in self._paths if path.endswith(".py") or may_pin_airflow(path))
        texts = ((path, text) for path in paths if _may_add_to_path(text := self._text(path)))
        return {path: _lines_about_path(text) for path, text in texts}

    @cached_property
    def _has_shared_process(self) -> bool:
        """Whether a test loads all DAG files together, so that each gets what another imported."""
        return any("DagBag" in self._text(path) for path in self._paths if self._layout.is_test(path))

    def _under_another_name(self, names: list[str]) -> tuple[str, ...]:
        """The places that an import may mean if a folder is deployed by another name, such as `src` as `app`.

        One name in common may be chance, so then an image or a compose file must show the renaming.
        """
        for skipped in range(1, min(len(names), 3)):
            tail = "/" + "/".join(names[skipped:])
            places = [place for place in self._by_last_name.get(names[-1], ()) if place.endswith(tail)]
            if skipped + 1 == len(names):
                places = [p for p in places if self._is_renamed(p.removesuffix(tail), names[skipped - 1])]
            if places:
                return tuple(places)
        return ()

    def _is_renamed(self, folder: str, name: str) -> bool:
        copies = rf"\b{re.escape(basename(folder))}/?[\s:\"',]+\S*/{name}\b"
        return any(f"/{name}" in text and re.search(copies, text) for text in self._deployment_texts)

    @cached_property
    def _deployment_texts(self) -> list[str]:
        return [self._text(path) for path in self._paths if may_pin_airflow(path)]

    def _may_be_named(self, place: str, name: str) -> bool:
        """Whether a bare name may mean a file. Not one that is named after a package which it imports."""
        path = self.file(place)
        if path is None or not is_measured(name) or path.endswith("__init__.py"):
            return path is not None
        return not re.search(rf"(?m)^(?:from|import) {name}\b", self._text(path))

    def _may_hide_package(self, root: str, names: list[str]) -> bool:
        if names[0] == "airflow":
            return len(names) > 1 and names[1] in ("dags", "plugins", "include")
        return root in self._layout.dag_folders and self.file(join(root, *names)) is not None

    def _roots(self, importer: str) -> list[str]:
        own = self._layout.dag_folder(importer)
        folders = self._layout.dag_folders if own is None else (own,)
        if len(folders) > 1:
            return [""]  # the suffix search finds every candidate
        home = dirname(folders[0])
        return [folders[0], join(home, "plugins"), join(home, "config"), home, ""]
