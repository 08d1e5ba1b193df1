"""Opens a project: its root, configuration, settings and index, and the files that were asked for."""

from __future__ import annotations

import argparse
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from dagfix import git
from dagfix.errors import DagfixError, cause
from dagfix.workspace import config as configuration
from dagfix.workspace.airflow_config import read_airflow_config, read_deployed_config
from dagfix.workspace.conventions import Conventions, oldest_python
from dagfix.workspace.files import Content, ProjectFiles
from dagfix.workspace.formatting.project_formatter import ProjectFormatter
from dagfix.workspace.patterns import Patterns
from dagfix.workspace.root import find_root, is_marked, is_shared
from dagfix.workspace.saved_profile import Measured
from dagfix.workspace.unindexed import Attachments, find_unindexed
from dagfix.workspace.walk import is_below, walk
from dagfix_codemods.airflow import versions
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.model import Problem, Unindexed
from dagfix_codemods.rules import RULES
from dagfix_codemods.settings import Settings

_FLAGS = ("select", "extend-select", "ignore", "unsafe-fixes", "airflow-version")
#: Searching for each of this many names is quicker than reading every import.
_FEW_LINKS = 20


class Options(NamedTuple):
    """What a caller adds to the project's configuration."""

    #: Configuration keys with values as in TOML, such as {"select": ["heavy-import"]}.
    overrides: Mapping[str, object] = MappingProxyType({})
    variables: Mapping[str, str] | None = None
    #: What a saved profile adds to the lists of heavy packages and I/O calls.
    measured: Measured = Measured()

    def __repr__(self) -> str:
        """Leaves out the Variables, which hold secrets."""
        return f"Options({self.overrides}, ...)"

    @classmethod
    def of(cls, args: argparse.Namespace) -> Options:
        """The options given by whichever of the shared `arguments` the command has."""
        flags = {flag: getattr(args, flag.replace("-", "_"), None) for flag in _FLAGS}
        overrides = {flag: value for flag, value in flags.items() if value is not None}
        configuration.read_keys(overrides, where="--")
        measured = Measured.load(profile) if (profile := getattr(args, "profile", None)) else Measured()
        if (export := getattr(args, "variables", None)) is None:
            return cls(overrides, None, measured)
        from dagfix.workspace.variables import load_variables

        return cls(overrides, load_variables(export), measured)


class Workspace:
    """A project on disk. Paths given to and returned by it are relative to `root`, with forward slashes."""

    def __init__(self, root: Path, given: Sequence[Path], options: Options) -> None:
        self.root = root
        #: The files and folders that were asked for. The root itself is "".
        self.given = frozenset(self.relative(path) for path in given)
        self.options = options
        self.config = _overridden(configuration.load(root), options.overrides)
        self.listing = walk(root, self.given)
        self.files = ProjectFiles(root, self.listing.files)
        self._exclude = Patterns(self.config.exclude)

    @cached_property
    def settings(self) -> Settings:
        config = self.config
        selected = (
            [rule.name for rule in RULES if rule.on_by_default] if config.select is None else config.select
        )
        conventions = Conventions(self.root / posixpath.commonpath(self.paths or [""]), self.root)
        return Settings(
            airflow=config.airflow_version
            or versions.detect(self.files, self._attachments)
            or Settings().airflow,
            rules=frozenset({*selected, *config.extend_select}).difference(config.ignore),
            unsafe_fixes=config.unsafe_fixes,
            dag_folders=tuple(map(self._dag_folder, config.dag_folders)),
            python_path=self._python_path(config.python_path),
            heavy_packages=self.outside(self.options.measured.heavy_packages).union(config.heavy_packages),
            io_calls=self.options.measured.io_calls.union(config.io_calls),
            public_modules=config.public_modules,
            variables=self.options.variables,
            noqa_on_moved_imports=conventions.ruff_selects("PLC0415"),
            pylint_on_moved_imports=conventions.pylint_enables("import-outside-toplevel"),
            needs_docstrings=conventions.ruff_selects("D103")
            or conventions.pylint_enables("missing-function-docstring"),
            line_length=conventions.line_length,
            python=oldest_python(self.root, self.files),
            formatter=ProjectFormatter(self.root),
            airflow_config=read_airflow_config(self.files),
            deployed_config=read_deployed_config(self.files, self._attachments),
            default_timeout_minutes=config.default_timeout_minutes,
            default_tags=config.default_tags,
        )

    @cached_property
    def project(self) -> Project:
        return self.project_with(self.settings)

    def outside(self, packages: Iterable[str]) -> frozenset[str]:
        """These packages without the project's own, which a run measures as foreign if they are installed
        too.
        """
        return frozenset(name for name in packages if name.partition(".")[0] not in self._top_packages)

    @cached_property
    def _top_packages(self) -> set[str]:
        folders = {posixpath.dirname(path) for path in self.files if path.endswith("/__init__.py")}
        return {posixpath.basename(each) for each in folders if posixpath.dirname(each) not in folders}

    def count_as_heavy(self, packages: Iterable[str]) -> None:
        """Counts these packages as heavy from now on, as if a saved profile had them."""
        measured = self.options.measured
        measured = measured._replace(heavy_packages=measured.heavy_packages.union(packages))
        self.options = self.options._replace(measured=measured)
        for cached in ("settings", "project"):
            vars(self).pop(cached, None)

    def project_with(self, settings: Settings) -> Project:
        return Project(self.files, settings, self.root.name, self._attachments, lambda: self._unindexed)

    @cached_property
    def _attachments(self) -> Attachments:
        return Attachments(self.root, [*self.listing.attachments, *self.listing.scripts])

    @cached_property
    def _unindexed(self) -> list[Unindexed]:
        def is_in_dag_folder(path: str) -> bool:
            # A DAG folder that holds only zips, or is a submodule, is known by its name alone.
            return "dags" in path.split("/") or self.project.layout.dag_folder(path) is not None

        return list(find_unindexed(self.listing, self.files, self._attachments, is_in_dag_folder))

    @cached_property
    def paths(self) -> list[str]:
        """The Python files to check, in order."""
        links = self.listing.links
        paths = [path for path in self.files if path.endswith(".py") and self.covers(path)]
        real = {self.root / path for path in paths if path not in links} if links else set()
        # A second name for a file that is checked anyway would only repeat its findings.
        return [path for path in paths if links.get(path) not in real or path in self._imported_links]

    @cached_property
    def nested_roots(self) -> list[str]:
        """Folders inside this project that have a configuration of their own."""
        names = (path.rpartition("/") for path in self.listing.files if path not in self.listing.links)
        folders = {folder for folder, _, name in names if folder and name in configuration.CONFIG_FILES}
        return sorted(
            folder
            for folder in folders
            if is_below(folder, self.given)
            and not self._exclude.covers(f"{folder}/")
            and configuration.config_file(self.root / folder)
        )

    def covers(self, path: str) -> bool:
        """Whether `path` was asked for, and is not ignored, excluded or another project's."""
        return (
            is_below(path, self.given)
            and path not in self.listing.ignored
            and not self._exclude.covers(path)
            and not is_below(path, self.nested_roots)
        )

    def writable(self, path: str) -> bool:
        """Whether a fix may change or create `path`. Nothing is written through a symlink."""
        if not self.covers(path) or path in self.listing.links:
            return False
        if path in self.files:
            return not self._imported_links or self.root / path not in self._imported_links.values()
        location = self.root / path
        is_free = not os.path.lexists(location) and os.path.realpath(location) == str(location)
        return is_free and not (path.endswith(".py") and self._would_go_uncommitted(location))

    @cached_property
    def _would_go_uncommitted(self) -> Callable[[Path], bool]:
        """Whether git would ignore a new file, though it takes the files beside it that import it."""
        return cache(lambda location: git.is_ignored(location) and not git.is_ignored(location.parent))

    def problems(self) -> list[Problem]:
        """Folders that were asked for and could not be listed."""
        unreadable = self.listing.unreadable.items()
        return [
            Problem(path, f"cannot be read: {why}") for path, why in unreadable if self.covers(f"{path}/")
        ]

    def put(self, location: str | Path, content: Content) -> str:
        """Use `content` for a file, which need not exist, before anything is checked. Returns its path."""
        path = self.relative(locate(location))
        self.files.put(path, content)
        return path

    def relative(self, location: Path) -> str:
        return "" if location == self.root else location.relative_to(self.root).as_posix()

    def shown(self, path: str) -> str:
        """`path` as the user would type it: from the current folder, or else in full."""
        return _shown(self.root, path, os.getcwd())

    def _python_path(self, configured: Iterable[str]) -> tuple[str, ...]:
        """The configured `python-path`, with the entries of PYTHONPATH that lead into the project or its
        parent.
        """
        inside = []
        for folder in configured:
            location = Path(os.path.normpath(self.root / folder))
            if location != self.root.parent and not (
                location.is_relative_to(self.root) and location.is_dir()
            ):
                raise DagfixError(f"python-path: {folder!r} is neither a folder inside {self.root} nor '..'")
            inside.append(location)
        named = (locate(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry)
        inside += (each for each in named if each.is_relative_to(self.root) or each == self.root.parent)
        return tuple(self.relative(each) if each.is_relative_to(self.root) else ".." for each in inside)

    def _dag_folder(self, folder: str) -> str:
        location = Path(os.path.normpath(self.root / folder))
        if not location.is_relative_to(self.root) or not location.is_dir():
            raise DagfixError(f"dag-folders: {folder!r} is not a folder inside {self.root}")
        return self.relative(location)

    @cached_property
    def _imported_links(self) -> dict[str, Path]:
        """Symlinks into this project that something may import.

        The index takes link and file for two modules, and so knows only some of the users of each.
        """
        inside = {path: real for path, real in self.listing.links.items() if real.is_relative_to(self.root)}
        if not inside:
            return {}
        names = {path: Path(path.removesuffix("/__init__.py")).stem for path in inside}
        few = set(names.values()) if len(inside) < _FEW_LINKS else {""}
        texts = (text for _, text in self.files.readable(self.files) if any(name in text for name in few))
        lines = (line for text in texts for line in re.findall(r"\b(?:from|import) +(?:\([^)]*|.*)", text))
        words = set(re.findall(r"\w+", "\n".join(lines)))
        return {path: real for path, real in inside.items() if names[path] in words}


def open_workspaces(paths: Sequence[str | Path], options: Options | None = None) -> list[Workspace]:
    """The projects that `paths` are in, or that they hold. No paths means the current folder."""
    root_of = cache(find_root)
    by_root: dict[Path, list[Path]] = defaultdict(list)
    for location in map(_existing, paths or ["."]):
        by_root[root_of(location if location.is_dir() else location.parent)].append(location)
    return list(_open(by_root, options or Options()))


def open_workspace(paths: Sequence[str | Path], options: Options | None = None) -> Workspace:
    """The one project that `paths` are in."""
    workspaces = open_workspaces(paths, options)
    first, *others = [each for each in workspaces if each.paths] or workspaces[:1]
    if others:
        raise DagfixError(f"{first.root} and {others[0].root} are separate projects; give one at a time")
    return first


def open_buffer(name: str | Path, content: Content, options: Options | None = None) -> Workspace:
    """The project around one file whose text is not, or not yet, on disk."""
    location = locate(name)
    workspace = Workspace(find_root(location.parent), [location], options or Options())
    workspace.put(location, content)
    return workspace


def locate(path: str | Path) -> Path:
    """The absolute path. A symlink to a file stays one, since the file is imported under that name."""
    head, name = os.path.split(path)
    return Path(os.path.realpath(path)) if os.path.isdir(path) else Path(os.path.realpath(head), name)


@lru_cache(1024)
def _shown(root: Path, path: str, folder: str) -> str:
    if folder == str(root):
        return path or "."
    location, here = root / path, Path(folder)
    nearby = location.is_relative_to(here) or here.is_relative_to(root)
    return Path(os.path.relpath(location, here) if nearby else location).as_posix()


def _open(by_root: dict[Path, list[Path]], options: Options) -> Iterator[Workspace]:
    while by_root:
        root = min(by_root)
        given = by_root.pop(root)
        # A root that was only guessed gives way to one around it: they may import each other.
        for inner in [each for each in by_root if each.is_relative_to(root) and not is_shared(root)]:
            if not is_marked(inner):
                given += by_root.pop(inner)
        workspace = Workspace(root, given, options)
        by_root.update({root / folder: [root / folder] for folder in workspace.nested_roots})
        yield workspace


def _existing(path: str | Path) -> Path:
    try:
        os.stat(path)
    except OSError as error:
        raise DagfixError(f"{path}: {cause(error)}") from None
    return locate(path)


def _overridden(config: configuration.Config, overrides: Mapping[str, object]) -> configuration.Config:
    """The configuration with a caller's overrides.

    A caller's `select` replaces the project's choice of rules; `extend-select` and `ignore` adjust it.
    """
    given = configuration.read_keys(overrides, where="")
    if "select" in given:
        config = config._replace(extend_select=(), ignore=())
    added = given.get("extend_select", ())
    given["extend_select"] = config.extend_select + added
    given["ignore"] = (*(name for name in config.ignore if name not in added), *given.get("ignore", ()))
    return config._replace(**given)
