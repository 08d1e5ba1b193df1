"""Lists the files of a project."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from dagfix import git
from dagfix.errors import cause
from dagfix.workspace.config import CONFIG_FILES
from dagfix.workspace.ignored import GitView, parents
from dagfix.workspace.patterns import Patterns
from dagfix.workspace.root import is_shared
from dagfix_codemods.airflow.deployed_config import is_env_file
from dagfix_codemods.airflow.versions import may_pin_airflow
from dagfix_codemods.analysis.uses.attachments import ATTACHMENTS

#: Starts the name of every file that a write leaves behind if it is killed.
SCRATCH_PREFIX = ".dagfix-write-"
JOURNAL_SUFFIX = ".journal"
ARCHIVE = ".zip"

_NEVER_SOURCE = frozenset(
    {
        *(".git", ".hg", ".idea", ".nox", ".tox", ".venv", "__pycache__", "node_modules", "site-packages"),
        *(".mypy_cache", ".pytest_cache", ".ruff_cache"),
    }
)
_SETTINGS_FILES = frozenset({".airflowignore", "airflow.cfg", *CONFIG_FILES})


class Listing:
    """What a walk found. Paths are relative to the root, with forward slashes."""

    def __init__(self) -> None:
        self.files: list[str] = []
        #: Notebooks, scripts, data and zips, which are only ever searched.
        self.attachments: list[str] = []
        #: Files with no ending, which may be Python scripts.
        self.scripts: list[str] = []
        #: Listed, since they may import other files, but ignored by git and so not to be checked.
        self.ignored: set[str] = set()
        #: For each listed file that is reached through a symlink, the real file.
        self.links: dict[str, Path] = {}
        #: Why a folder could not be listed.
        self.unreadable: dict[str, str] = {}
        #: Files that a sparse checkout may have left out, each with the checkout's folder and its blob.
        self.sparse: dict[str, tuple[str, str]] = {}
        self.empty_submodules: list[str] = []
        self.scratch: list[str] = []


def walk(root: Path, given: Collection[str] = (), whole: Collection[str] | None = None) -> Listing:
    """List the Python and settings files under `root`. Paths in `given` are listed even if ignored.

    With `whole`, list files of every kind, and inside those folders the ignored folders too.
    """
    walker = _Walker(root, given, whole)
    walker.run()
    walker.listing.files.sort()
    return walker.listing


def is_below(path: str, folders: Collection[str]) -> bool:
    """Whether `path` is one of `folders` or inside one. The root is ""."""
    while path not in folders:
        if not path:
            return False
        path = path.rpartition("/")[0]
    return True


class _Folder(NamedTuple):
    #: "" or a path that ends in a slash.
    prefix: str
    gitignores: tuple[Patterns, ...] = ()
    ignored: bool = False
    #: The real folders that hold the symlinks followed to get here.
    link_homes: tuple[Path, ...] = ()
    #: None outside a checkout, behind a symlink, and in an ignored folder that the user named.
    view: GitView | None = None


class _Walker:
    def __init__(self, root: Path, given: Collection[str], whole: Collection[str] | None) -> None:
        self.root = root
        self.whole = whole
        self.given = set(given)
        self.above_given = parents(given)
        # A file saved in /tmp has its neighbours for a project, and not all that is below them.
        self.shallow = is_shared(root) and "" not in self.given
        self.listing = Listing()

    def run(self) -> None:
        in_checkout = (top := git.checkout_top(self.root)) and top != self.root
        folders = [self._named(_Folder("", view=self._ask_git("") if in_checkout else None))]
        while folders:
            folder = folders.pop()
            try:
                folders += self._scan(folder)
            except OSError as error:
                self.listing.unreadable[folder.prefix.rstrip("/")] = cause(error)

    def _scan(self, folder: _Folder) -> list[_Folder]:
        with os.scandir(f"{self.root}/{folder.prefix}") as scan:
            entries = {entry.name: entry for entry in scan}
        if ("pyvenv.cfg" in entries or "conda-meta" in entries) and not self._is_project(folder, entries):
            return []
        if "airflow.cfg" in entries and "logs" in entries and folder.prefix + "logs" not in self.above_given:
            del entries["logs"]  # Airflow makes a folder here for every task run.
        if ".git" in entries:
            folder = folder._replace(view=self._ask_git(folder.prefix))
            exclude = self.root / folder.prefix / ".git/info/exclude"
            if not folder.view and os.path.isfile(exclude):
                folder = _with_patterns(folder, exclude)
        if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
            folder = _with_patterns(folder, Path(entries[".gitignore"]))
        found = []
        for name, entry in entries.items():
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                found += self._enter(entry, folder)
            elif self.whole is not None or name.endswith(".py") or _is_settings(folder.prefix, name):
                self._add(entry, folder)
            elif name.startswith(SCRATCH_PREFIX) and not folder.link_homes:
                self.listing.scratch.append(folder.prefix + name)
            elif name.endswith((*ATTACHMENTS, ARCHIVE)) or is_env_file(name):
                self.listing.attachments.append(folder.prefix + name)
            elif "." not in name and os.path.isfile(entry):
                self.listing.scripts.append(folder.prefix + name)
        return found

    def _is_project(self, folder: _Folder, entries: Collection[str]) -> bool:
        """Whether a virtual environment is also the project, as after `python -m venv .`."""
        path = folder.prefix.rstrip("/")
        return not path or "dags" in entries or path in self.given or path in self.above_given

    def _enter(self, entry: os.DirEntry[str], parent: _Folder) -> list[_Folder]:
        path = parent.prefix + entry.name
        wanted = path in self.given or path in self.above_given
        if not wanted and (entry.name in _NEVER_SOURCE or (self.shallow and not parent.prefix)):
            return []
        ignored = parent.ignored or _matches_pattern(f"{path}/", parent)
        view = None if entry.is_symlink() else parent.view
        if path in self.given:
            named = _Folder(f"{path}/") if ignored else _Folder(f"{path}/", parent.gitignores, view=view)
            return [self._named(named)]
        # Committed Python is deployed, even from a folder that a pattern matches.
        if ignored and not (
            wanted or is_below(path, self.whole or ()) or (view and view.has_python_in(path))
        ):
            return []
        homes = parent.link_homes
        if entry.is_symlink():
            real = Path(entry).resolve()
            homes += (Path(entry).parent.resolve(),)
            if is_shared(real) or any(home.is_relative_to(real) for home in homes):
                return []  # A loop, or a way out into everything.
        return [_Folder(f"{path}/", parent.gitignores, ignored, homes, view)]

    def _add(self, entry: os.DirEntry[str], folder: _Folder) -> None:
        path = folder.prefix + entry.name
        if entry.is_symlink() and entry.name.startswith(".#"):
            return  # An editor's lock, not a file.
        self.listing.files.append(path)
        ignored = (
            folder.view.ignores(path) if folder.view else folder.ignored or _matches_pattern(path, folder)
        )
        if ignored and path not in self.given:
            self.listing.ignored.add(path)
        if folder.link_homes or entry.is_symlink():
            self.listing.links[path] = Path(os.path.realpath(entry))

    def _named(self, folder: _Folder) -> _Folder:
        """A folder that the user named, made ready to be walked even if git ignores it."""
        view = folder.view
        if view and not view.has_files_in(folder.prefix) and git.is_ignored(self.root / folder.prefix):
            return folder._replace(view=None)
        return folder

    def _ask_git(self, prefix: str) -> GitView | None:
        if (self.shallow and not prefix) or not (files := git.list_files(self.root / prefix, _NEVER_SOURCE)):
            return None
        self.listing.sparse |= {prefix + path: (prefix, blob) for path, blob in files.sparse.items()}
        submodules = (prefix + path for path in files.submodules)
        self.listing.empty_submodules += (path for path in submodules if not _has_entries(self.root / path))
        return GitView(prefix, files)


def _has_entries(folder: Path) -> bool:
    return any(folders or files for _, folders, files in os.walk(folder))


def _is_settings(prefix: str, name: str) -> bool:
    return name in _SETTINGS_FILES or may_pin_airflow(prefix + name)


def _with_patterns(folder: _Folder, file: Path) -> _Folder:
    text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
    return folder._replace(gitignores=(Patterns(text.split("\n"), folder.prefix), *folder.gitignores))


def _matches_pattern(path: str, folder: _Folder) -> bool:
    for patterns in folder.gitignores:
        if (decision := patterns.decide(path)) is not None:
            return decision
    return False
