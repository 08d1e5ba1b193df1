"""Templates that take an attribute from a task or a DAG."""

from __future__ import annotations

import re
from itertools import chain

from dagfix_codemods.airflow.context import OBJECT_KEYS
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.analysis.uses.attachments import possible_templates
from dagfix_codemods.regex import regex

_JINJA = regex(r"(?s)\{\{.*?\}\}|\{%.*?%\}")
_USERS_DATA = regex(r"""(?<![\w.])(?:params|var|conn|macros|dag_run\W+conf)\b[\w.\[\]'"]*(?:\(["'][\w-]+)?""")
_OBJECT = regex(rf"\b(?:{'|'.join(OBJECT_KEYS)})\b")


def jinja_on_tasks(text: str) -> str:
    """The Jinja in a text, without its reads of the user's own data. Empty unless it has a task or DAG."""
    code = _USERS_DATA.sub("", " ".join(_JINJA.findall(text))) if "{{" in text or "{%" in text else ""
    return code if _OBJECT.search(code) else ""


def _takes(jinja: str, attribute: str) -> bool:
    return attribute in jinja and re.search(rf"""[."']{attribute}\b""", jinja) is not None


def templates_reading(project: Project, field: str) -> list[str]:
    """The files whose Jinja reads a task's field: `{{ task.env }}` may be rendered before `env` is."""

    def in_files() -> list[tuple[str, str]]:
        return [
            (path, jinja) for path, text in possible_templates(project) if (jinja := jinja_on_tasks(text))
        ]

    def find() -> list[str]:
        python = project.search(jinja_on_tasks, jinja_on_tasks).items()
        found = chain(python, project.attachment_fact("Jinja on tasks", in_files))
        return [path for path, jinja in found if _takes(jinja, field) and not project.layout.is_test(path)]

    return project.fact(("templates reading", field), find)
