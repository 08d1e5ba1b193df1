"""The project's Python files that a file names in its strings, and so may run in a process of their own."""

from __future__ import annotations

import ast
from collections import defaultdict
from posixpath import basename

from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.regex import regex

_FILE = regex(r"[\w-]+\.py\b")
_MODULE = regex(r"""[\s"']-m["',\s]+(?:\w+\.)*(\w+)""")


def scripts_named_by(project: Project, path: str) -> list[str]:
    """By a file's name, or by a module's after `-m`. A comment or a docstring names none."""
    is_suspect = project.text_fact(path, _names_a_script)
    module = project.module_or_none(path) if is_suspect else None
    return _scripts_named(module) if module else []


def _names_a_script(text: str) -> bool:
    return (".py" in text and bool(_FILE.search(text))) or ("-m" in text and bool(_MODULE.search(text)))


@remembered
def _scripts_named(module: Module) -> list[str]:
    texts = (
        text
        for text, nodes in strings(module).items()
        if ".py" in text and any(type(module.parents[node]) is not ast.Expr for node in nodes)
    )
    names = {name for text in texts for name in _FILE.findall(text)}
    names.update(f"{name}.py" for name in _MODULE.findall(module.source.text))
    by_name = module.project.fact("files by name", lambda: _files_by_name(module.project))
    return sorted(path for name in names for path in by_name.get(name, ()))


def _files_by_name(project: Project) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in project.python_files:
        found[basename(path.replace("/__main__.py", ".py"))].append(path)
    return found
