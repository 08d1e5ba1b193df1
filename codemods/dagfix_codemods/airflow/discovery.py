"""Which files Airflow imports: its DAG folders, `.airflowignore` and safe mode."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from dagfix_codemods.airflow.config import ignore_syntax, safe_mode
from dagfix_codemods.airflow.ignore_files import IgnoreFiles, Pattern
from dagfix_codemods.regex import regex
from dagfix_codemods.settings import Settings

SAFE_MODE_NOTE = '# Airflow only imports files that hold the words "airflow" and "dag".\n'

#: Apart, each starts with fixed text, which makes it many times faster to search for.
_DEFINES_DAG = tuple(map(regex, (r"DAG\s*\(", r"DbtDag\s*\(", r"@(?:\w+\.)*dag\b")))
_TEST_NAME = regex(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")
_TEST_FOLDER = regex(r"(?:^|/)(?:tests?|unit_?tests?|integration_tests?)/")
_TEST_CODE = regex(r"^\s*(?:(?:import|from) (?:pytest|unittest|mock)\b|def test_)", re.MULTILINE)
#: pytest collects these too. Outside a folder of tests, `def test():` is more often a task's callable.
_ANY_TEST_FUNCTION = regex(r"^\s*(?:async )?def test", re.MULTILINE)


def missing_words(text: str, major: int) -> list[str]:
    """The words that safe mode requires, "airflow" and "dag", and that a file's text lacks."""
    if "airflow" in text and ("dag" in text or "DAG" in text):
        return []
    lowered = text.lower()
    missing = [word for word in ("airflow", "dag") if word not in lowered]
    return [word for word in missing if not (word == "dag" and major >= 3 and "asset" in lowered)]


def lack_of(words: list[str]) -> str:
    return "both words, `airflow` and `dag`" if len(words) > 1 else f"the word `{words[0]}`"


def passes_safe_mode(text: str, major: int) -> bool:
    return not missing_words(text, major)


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, innermost first, down to the root, which is ""."""
    while path:
        path = path.rpartition("/")[0]
        yield path


class Layout:
    """Classifies a project's files as Airflow sees them: scanned, ignored, plugin or test."""

    def __init__(self, paths: Collection[str], text: Callable[[str], str], settings: Settings) -> None:
        self._paths = paths
        self._text = text
        self._settings = settings
        self._homes: dict[str, str | None] = {}
        self._scanned: dict[str, bool] = {}
        self._tests: dict[str, bool] = {}
        self._defining: dict[str, bool] = {}
        self._lacking: dict[tuple[str, int], list[str]] = {}
        self._ignore_files: dict[tuple[str, int], IgnoreFiles] = {}
        self._majors = sorted({version.major for version in settings.airflow})

    def learn_from(self, earlier: Layout, changed: Collection[str]) -> None:
        """Takes over what the layout before a change has found in the text of the other files."""
        for ours, theirs in ((self._tests, earlier._tests), (self._defining, earlier._defining)):
            ours.update(each for each in theirs.items() if each[0] not in changed)
        self._lacking.update(each for each in earlier._lacking.items() if each[0][0] not in changed)

    @cached_property
    def dag_folders(self) -> tuple[str, ...]:
        if self._settings.dag_folders:
            return self._settings.dag_folders
        if configured := self._configured_folder("dags_folder", "dags"):
            return (configured,)
        found: set[str] = set()
        for path in self._paths:
            above, named, _ = f"/{path}".partition("/dags/")
            folder = f"{above}/dags"[1:]
            if not named or folder in found or not path.endswith(".py") or _TEST_FOLDER.search(f"{folder}/"):
                continue
            if passes_safe_mode(self._text(path), self._majors[-1]) and not self.is_test(path):
                found.add(folder)
        return tuple(sorted(found)) or ("",)

    def dag_folder(self, path: str) -> str | None:
        if path not in self._homes:
            self._homes[path] = next((each for each in folders_above(path) if each in self.dag_folders), None)
        return self._homes[path]

    @cached_property
    def scanned(self) -> list[str]:
        return [path for path in sorted(self._paths) if self.is_scanned(path)]

    def is_scanned(self, path: str) -> bool:
        """Whether Airflow imports the file by itself. A DAG file outside the DAG folders counts."""
        if path not in self._scanned:
            self._scanned[path] = (
                path.endswith(".py")
                and not self.lacks(path, self._majors[-1])
                and not self.is_test(path)
                and (self.dag_folder(path) is not None or self.defines_dag(path))
                and not all(self.ignoring(path, major) for major in self._majors)
            )
        return self._scanned[path]

    def defines_dag(self, path: str) -> bool:
        if path not in self._defining:
            self._defining[path] = any(each.search(self._text(path)) for each in _DEFINES_DAG)
        return self._defining[path]

    def is_test(self, path: str) -> bool:
        """Whether a file is a test, by its path and its text.

        A name is not enough: teams call DAGs `test_upload.py`, and helpers `test_owners.py`.
        """
        if "test" not in path:
            return False
        if path not in self._tests:
            is_named, is_in_folder = _TEST_NAME.search(path), _TEST_FOLDER.search(path)
            self._tests[path] = basename(path) == "conftest.py" or bool(
                ((is_named or is_in_folder) and _TEST_CODE.search(self._text(path)))
                or (is_named and is_in_folder and _ANY_TEST_FUNCTION.search(self._text(path)))
            )
        return self._tests[path]

    def is_plugin(self, path: str) -> bool:
        """Whether a file is under a `plugins` folder, whose files every Airflow process runs at its start.

        That includes one inside the DAG folder, which `plugins_folder` may be set to.
        """
        return "/plugins/" in f"/{path}" and not self.is_test(path)

    def is_loaded_as_plugin(self, path: str) -> bool:
        """Whether a file is surely a plugin: under the plugins folder, and not ignored there."""
        top = next((folder for folder in self._plugin_folders if path.startswith(f"{folder}/")), None)
        if top is None or self.is_test(path):
            return False
        return not any(self.ignore_files(top, major).ignoring(path) for major in self._majors)

    @cached_property
    def _plugin_folders(self) -> set[str]:
        if configured := self._configured_folder("plugins_folder", "plugins"):
            return {configured}
        return {join(dirname(folder), "plugins") for folder in self.dag_folders if folder}

    def lacks(self, path: str, major: int) -> list[str]:
        """The words that a file lacks, so that safe mode skips it."""
        if (path, major) not in self._lacking:
            words = missing_words(self._text(path), major) if safe_mode(self._settings) else []
            self._lacking[path, major] = words
        return self._lacking[path, major]

    def ignoring(self, path: str, major: int) -> Pattern | None:
        """The line of an `.airflowignore` that hides a file. None is read above the DAG folder."""
        top = self.dag_folder(path)
        return None if top is None else self.ignore_files(top, major).ignoring(path)

    def ignore_files(self, top: str, major: int) -> IgnoreFiles:
        if (top, major) not in self._ignore_files:
            syntax = ignore_syntax(self._settings, major)
            self._ignore_files[top, major] = IgnoreFiles(top, self._paths, self._text, syntax, major)
        return self._ignore_files[top, major]

    def _configured_folder(self, key: str, usual: str) -> str | None:
        """The project's folder that a setting names.

        That path is on another machine, so its end is matched.
        """
        names = self._settings.airflow_config.get(("core", key), "").strip().rstrip("/").split("/")
        if names[-1] in ("", usual):
            return None
        folders = {f for path in self._paths if path.endswith(".py") for f in folders_above(path)}
        for start in range(len(names)):
            tail = "/".join(names[start:])
            if matching := sorted(f for f in folders if f"/{f}".endswith(f"/{tail}")):
                return matching[0]
        return None
