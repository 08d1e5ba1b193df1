"""The kinds of a project's other files, which are only searched as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import basename

from dagfix_codemods.analysis.index.project import Project

RUNS_PYTHON = (".ipynb", ".sh", ".bash")
CONFIGURATION = (".yaml", ".yml", ".toml")
DATA = (*CONFIGURATION, ".json")
TABLES = (".csv", ".tsv", ".jsonl", ".ndjson")
DOCUMENTS = (".md", ".rst", ".txt")
#: Every kind of text file that dagfix lists. Airflow loads some itself, and code may put any in a field.
TEMPLATES = (
    *(".sh", ".bash", ".csh", ".dash", ".ksh", ".zsh", ".ps1", ".bat", ".cmd", ".env", ".html", ".xml"),
    *(".sql", ".hql", ".cql", ".kql", ".q", ".pg", ".pig", ".piglatin"),
    *(".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".template"),
    *(".ini", ".cfg", ".conf", ".config", ".properties", ".json5", ".hcl", ".tf"),
    *DATA,
    *TABLES,
    *DOCUMENTS,
)
ENV_FILES = (".env", *(f"env.{kind}" for kind in ("dev", "example", "local", "prod", "sample", "template")))
#: Where a project gives pytest its options.
RUNS_TESTS = (".ini", ".cfg", "Makefile", "justfile", ".sh", ".bash", *CONFIGURATION)
ATTACHMENTS = (*ENV_FILES, *RUNS_PYTHON, *TEMPLATES, *RUNS_TESTS)
_NO_TEMPLATES = (".py", ".ipynb", ".zip")
_NO_COMMANDS = (".py", ".zip", ".md", ".rst", *TABLES)


def attachment_matching(project: Project, endings: tuple[str, ...], pattern: str) -> str | None:
    def find() -> str | None:
        return next((path for path, text in project.attachments(endings) if re.search(pattern, text)), None)

    return project.attachment_fact(("attachment", endings, pattern), find)


def possible_templates(project: Project) -> Iterator[tuple[str, str]]:
    """Each file that code may read and put in a rendered field, with its text. That is any but Python."""
    return project.attachments(("",), lambda path: not path.endswith(_NO_TEMPLATES))


def possible_commands(project: Project) -> Iterator[tuple[str, str]]:
    """Each file that may hold a command or a piece of Python, with its text. Prose and tables hold none."""
    for path, text in project.attachments(("",), lambda path: not path.endswith(_NO_COMMANDS)):
        name = basename(path)
        if "." in name or name.endswith("file") or text.startswith("#!"):  # a Makefile, but no README
            yield path, text
