"""Python that is held in text, such as a notebook or a shell command, and that imports a module's names."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from dagfix_codemods.analysis.index.locate import spellings
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.uses.attachments import possible_commands
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import known_text, whole_string
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex
from dagfix_codemods.source import STRING_OR_COMMENT

_IMPORT = regex(r"""import(?: ([\w., \0]*)|(?:__|_module)\(\\?["']([\w.\0]+))""")
_SOURCE = regex(r"from ([\w.\0]+) ")
_LONGEST_SOURCE = 200
#: An import whose module is put in by formatting, or by adding strings.
_COMPUTED = regex(r"""import(?:(?<=[}"'] import)|(?<=%s import)| [{%"'])""")
#: A list of imported names that may hold any: a star, or one cut short by a comment or a continued line.
_OPEN_LIST = regex(r"\*|#$|\\\r?$|\\{3}n")


def embedded_import(project: Project, path: str, name: str) -> str | None:
    """A notebook, a script, or a Python file with code in its strings, that may take a name of a module."""
    in_files = project.attachment_fact("imports in files", lambda: _importing_files(project))
    in_python = project.fact("imports in strings", lambda: _importing_strings(project))
    for dotted in spellings(path):
        for attachment, text in in_files.get(dotted, ()):
            if _may_take(text, dotted, name):
                return attachment
        for user in in_python.get(dotted, []) + in_python.get(UNKNOWN, []):
            if name in project.text(user) and _strings_may_take(project, user, dotted, name):
                return user
    return None


def imported_in(text: str) -> Iterator[str]:
    """The dotted names that the imports in any text may stand for."""
    for match in _IMPORT.finditer(text):
        start = text.rfind("from ", max(match.start() - _LONGEST_SOURCE, 0), match.start())
        source = _SOURCE.fullmatch(text, start, match.start()) if start >= 0 else None
        names = (match[1] or match[2] or "").replace(",", " ").split()
        yield from (source[1], *(f"{source[1]}.{name}" for name in names)) if source else names


def _importing_files(project: Project) -> dict[str, list[tuple[str, str]]]:
    """By dotted name, the files other than Python that import it, with their text."""
    found = defaultdict(list)
    for path, text in possible_commands(project):
        for dotted in set(imported_in(text)):
            found[dotted].append((path, text))
    return found


def _importing_strings(project: Project) -> dict[str, list[str]]:
    """By dotted name, the Python files whose strings may import it."""
    found = defaultdict(list)
    for path, names in project.search(_quoted_imports, _quoted_imports).items():
        for dotted in names:
            found[dotted].append(path)
    return found


def _quoted_imports(code: str) -> set[str]:
    """What the strings of a Python file may import, with UNKNOWN for a computed name. It needs no tree."""
    last = code.rfind("import")
    end = code.find("\n", last) % (len(code) + 1)
    if last < 0 or not ('"' in code[:last] or "'" in code[:last]):
        return set()
    found: set[str] = set()
    for token in STRING_OR_COMMENT.finditer(code):
        if token.start() > end:
            break
        if (text := token["string"]) and "import" in text:
            found.update(imported_in(text), [UNKNOWN] if _COMPUTED.search(text) else ())
    return found


def _strings_may_take(project: Project, path: str, dotted: str, name: str) -> bool:
    module = project.module_or_none(path)
    code = _text_of_strings(module) if module else project.text(path)
    imported = set(imported_in(code))
    return any(_may_take(code, each, name) for each in (dotted, UNKNOWN) if each in imported)


@remembered
def _text_of_strings(module: Module) -> str:
    """A file's strings, but for docstrings, one on each line. Code may be joined from any of them."""
    lines = []
    for text, nodes in strings(module).items():
        for node in (each for each in nodes if type(module.parents[each]) is not ast.Expr):
            lines.append(known_text(module, whole_string(module, node)) if "import" in text else text)
    return "\n".join(dict.fromkeys(lines))


def _may_take(text: str, dotted: str, name: str) -> bool:
    """Whether text that imports a module holds a name, other than as a plain name of its own."""
    word = rf"(?:\b|\\n){name}\b"
    if name not in text or not re.search(word, text):
        return False
    # A list of names ends at its bracket, or with a line that is not continued, in a script or in JSON.
    lists = re.findall(rf"from {re.escape(dotted)} import *(\([^)#]*.|[^\n]*)", text)
    is_member = re.search(rf"""\.{name}\b|["']{name}\\?["']|\b(?:getattr|vars|__dict__)\b""", text)
    return bool(is_member) or any(_OPEN_LIST.search(each) or re.search(word, each) for each in lists)
