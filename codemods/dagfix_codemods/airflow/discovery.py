"""Which files Airflow imports: its DAG folders, `.airflowignore` and safe mode."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from dagfix_codemods.settings import Settings

_DEFINES_DAG = re.compile(r"DAG\s*\(|@(?:\w+\.)*dag\b")
_TEST_NAME = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|unit_?tests?|integration_tests?)/")
_TEST_CODE = re.compile(r"^\s*(?:(?:import|from) (?:pytest|unittest|mock)\b|def test_)", re.MULTILINE)


def passes_safe_mode(text: str, major: int) -> bool:
    """Safe mode imports a file only if its text holds these words."""
    lowered = text.lower()
    return "airflow" in lowered and ("dag" in lowered or (major >= 3 and "asset" in lowered))


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, innermost first, down to the root, which is ""."""
    while path:
        path = dirname(path)
        yield path


class Layout:
    """What each file of a project is to Airflow."""

    def __init__(self, paths: Collection[str], text: Callable[[str], str], settings: Settings) -> None:
        self._paths = paths
        self._text = text
        self._settings = settings
        self._scanned: dict[str, bool] = {}
        self._ignore_files: dict[tuple[str, int], Callable[[str], bool]] = {}

    @cached_property
    def dag_folders(self) -> tuple[str, ...]:
        if self._settings.dag_folders:
            return self._settings.dag_folders
        found: dict[str, None] = {}
        for path in self._paths:
            above, named, _ = f"/{path}".partition("/dags/")
            folder = f"{above}/dags"[1:]
            if named and folder not in found and path.endswith(".py") and self._has_words(path):
                if not self.is_test(path) and not _TEST_FOLDER.search(f"{folder}/"):
                    found[folder] = None
        return tuple(sorted(found)) or ("",)

    def dag_folder(self, path: str) -> str | None:
        return next((folder for folder in folders_above(path) if folder in self.dag_folders), None)

    @cached_property
    def scanned(self) -> list[str]:
        return [path for path in sorted(self._paths) if self.is_scanned(path)]

    def is_scanned(self, path: str) -> bool:
        """Whether Airflow imports the file by itself. A DAG file outside the DAG folders counts."""
        if path not in self._scanned:
            self._scanned[path] = (
                path.endswith(".py")
                and self._has_words(path)
                and not self.is_test(path)
                and (self.dag_folder(path) is not None or self.defines_dag(path))
                and not all(self._is_ignored(path, version.major) for version in self._settings.airflow)
            )
        return self._scanned[path]

    def defines_dag(self, path: str) -> bool:
        return bool(_DEFINES_DAG.search(self._text(path)))

    def is_test(self, path: str) -> bool:
        """A name is not enough: teams call DAGs `test_upload.py`, and helpers `test_owners.py`."""
        if not (_TEST_NAME.search(path) or _TEST_FOLDER.search(path)):
            return False
        return basename(path) == "conftest.py" or bool(_TEST_CODE.search(self._text(path)))

    def _has_words(self, path: str) -> bool:
        return passes_safe_mode(self._text(path), max(version.major for version in self._settings.airflow))

    def _is_ignored(self, path: str, major: int) -> bool:
        top = self.dag_folder(path)
        for folder in folders_above(path) if top is not None else ():
            ignore_file = join(folder, ".airflowignore")
            if ignore_file in self._paths:
                if (folder, major) not in self._ignore_files:
                    self._ignore_files[folder, major] = _matcher(self._text(ignore_file), major)
                if self._ignore_files[folder, major](path.removeprefix(folder).lstrip("/")):
                    return True
            if folder == top:
                break
        return False


def _matcher(text: str, major: int) -> Callable[[str], bool]:
    lines = [line for raw in text.splitlines() if (line := raw.partition("#")[0].strip())]
    if major >= 3:
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(lines).match_file
    patterns = []
    for line in lines:
        try:
            patterns.append(re.compile(line))
        except re.error:
            continue  # Airflow skips a bad pattern too
    return lambda path: any(pattern.search(path) for pattern in patterns)
