"""The files beside the Python that a fix can break. They are searched as text."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from dagfix_codemods.analysis.locate import stem

if TYPE_CHECKING:
    from dagfix_codemods.analysis.project import Project

RUNS_PYTHON = (".ipynb", ".sh", ".bash")
TEMPLATES = (".sh", ".bash", ".html", ".j2", ".jinja", ".jinja2")
DATA = (".yaml", ".yml", ".json", ".toml")
ATTACHMENTS = (*RUNS_PYTHON, *TEMPLATES, *DATA)


def attachment_matching(project: Project, endings: tuple[str, ...], pattern: str) -> str | None:
    def find() -> str | None:
        return next((path for path, text in project.attachments(endings) if re.search(pattern, text)), None)

    return project.fact(("attachment", endings, pattern), find)


def attachment_taking(project: Project, path: str, name: str) -> str | None:
    """A notebook or script that imports a module and holds one of its names."""

    def index() -> dict[str, list[tuple[str, str]]]:
        importers = defaultdict(list)
        for attachment, text in project.attachments(RUNS_PYTHON):
            for at in (match.start() for match in re.finditer("import ", text)):
                line = (
                    text[max(at - 200, 0) : at].rpartition("\n")[2] + text[at : at + 200].partition("\n")[0]
                )
                for word in re.findall(r"\w+", line):
                    importers[word].append((attachment, text))
        return importers

    importers = project.fact("attachments by import", index).get(stem(path).rpartition("/")[2], ())
    return next((each for each, text in importers if re.search(rf"(?:\b|\\n){name}\b", text)), None)
