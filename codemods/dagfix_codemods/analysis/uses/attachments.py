"""Searches notebooks and scripts, as text, for uses of a module's names that a fix could break."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from dagfix_codemods.analysis.index.locate import spellings
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.regex import regex

RUNS_PYTHON = (".ipynb", ".sh", ".bash")
CONFIGURATION = (".yaml", ".yml", ".toml")
DATA = (*CONFIGURATION, ".json")
#: What Airflow's own operators load as templates, and what those commonly include.
TEMPLATES = (
    *(".sh", ".bash", ".csh", ".dash", ".ksh", ".zsh", ".ps1", ".env", ".html", ".txt", ".md", ".xml"),
    *(".sql", ".hql", ".cql", ".kql", ".q", ".pg", ".pig", ".piglatin", ".yaml", ".yml", ".json"),
    *(".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".template"),
)
ENV_FILES = (".env", *(f"env.{kind}" for kind in ("dev", "example", "local", "prod", "sample", "template")))
#: Where a project gives pytest its options.
RUNS_TESTS = (".ini", ".cfg", "Makefile", "justfile", ".sh", ".bash", *CONFIGURATION)
DOCUMENTS = (".md", ".rst", ".txt")
ATTACHMENTS = (*ENV_FILES, *RUNS_PYTHON, *TEMPLATES, *DATA, *RUNS_TESTS, *DOCUMENTS, ".tf")
#: A list of imported names that may hold any: a star, or one cut short by a comment or a continued line.
_OPEN_LIST = regex(r"\*|#$|\\\r?$|\\{3}n")


def attachment_matching(project: Project, endings: tuple[str, ...], pattern: str) -> str | None:
    def find() -> str | None:
        return next((path for path, text in project.attachments(endings) if re.search(pattern, text)), None)

    return project.fact(("attachment", endings, pattern), find)


def attachment_taking(project: Project, path: str, name: str) -> str | None:
    """A notebook or script that imports a module and may take one of its names."""

    def index() -> dict[str, list[tuple[str, str]]]:
        importers = defaultdict(list)
        for attachment, text in project.attachments(RUNS_PYTHON):
            for dotted in imported_in(text):
                importers[dotted].append((attachment, text))
        return importers

    by_module = project.fact("attachments by import", index)
    importers = ((*each, dotted) for dotted in spellings(path) for each in by_module.get(dotted, ()))
    return next((each for each, text, dotted in importers if _may_take(text, dotted, name)), None)


def _may_take(text: str, dotted: str, name: str) -> bool:
    """Whether text that imports a module holds a name, other than as a plain name of its own."""
    word = rf"(?:\b|\\n){name}\b"
    if not re.search(word, text):
        return False
    # A list of names ends at its bracket, or with a line that is not continued, in a script or in JSON.
    lists = re.findall(rf"from {re.escape(dotted)} import *(\([^)#]*.|[^\n]*)", text)
    is_member = re.search(rf"""\.{name}\b|["']{name}\\?["']|\b(?:getattr|vars|__dict__)\b""", text)
    return bool(is_member) or any(_OPEN_LIST.search(each) or re.search(word, each) for each in lists)


def imported_in(text: str) -> Iterator[str]:
    """The dotted names that the import statements in any text may stand for."""
    for match in re.finditer(r"import ([\w., ]*)", text):
        source = re.search(r"from ([\w.]+) $", text[max(match.start() - 200, 0) : match.start()])
        names = re.findall(r"[\w.]+", match[1])
        yield from (source[1], *(f"{source[1]}.{name}" for name in names)) if source else names
