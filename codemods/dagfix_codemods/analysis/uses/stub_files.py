"""Files that the tests may import in the place of a module of the same name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname

from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, holds_any, words_of
from dagfix_codemods.analysis.uses.attachments import ENV_FILES, RUNS_TESTS, attachment_matching
from dagfix_codemods.analysis.uses.project_tests import suite_files, tests_near

#: A file with one of these may have a name that it does not spell.
_GIVE_ANY_NAME = ("__getattr__", "import *", "globals()", "sys.modules")


def stub_of(module: Module, name: str) -> str | None:
    """A namesake of a module that may give this name to the module's importers while the tests run."""
    project = module.project
    for path in project.fact(("stubs", module.path), lambda: list(_stubs(project, module.path))):
        gives_it = name in project.text_fact(path, words_of) or holds_any(project.text(path), _GIVE_ANY_NAME)
        if gives_it and _is_taken_from(module, name):
            return path
    return None


def _stubs(project: Project, original: str) -> Iterator[str]:
    own = stem(original)
    namesakes = (place for place in project.locator.places_named(basename(own)) if place != own)
    for path in filter(None, map(project.locator.file, namesakes)):
        if project.layout.dag_folder(path) is None and tests_near(project, original):
            folder = _folder_for_path(stem(path), own)
            if folder and project.fact(
                ("on the tests' path", folder), partial(_may_be_on_path, project, folder)
            ):
                yield path


def _is_taken_from(module: Module, name: str) -> bool:
    importers = (edge.importer for edge in module.project.imports.edges_to(module.path))
    return any(name in module.project.text_fact(path, words_of) for path in importers)


def _folder_for_path(place: str, original: str) -> str:
    """What is left of a place without the end that it shares with another."""
    while place and basename(place) == basename(original):
        place, original = dirname(place), dirname(original)
    return place


def _may_be_on_path(project: Project, folder: str) -> bool:
    """Whether a folder is the tests' own, or the suite or the settings of any tool name it."""
    named = rf"(?<![\w-]){re.escape(basename(folder))}(?![\w-])"
    settings = (path for path in project.paths if path.endswith(RUNS_TESTS))
    return bool(
        "test" in folder
        or any(re.search(named, project.text(path)) for path in (*settings, *suite_files(project)))
        or attachment_matching(project, (*RUNS_TESTS, *ENV_FILES), named)
    )
