"""Code that lists the files of a folder, and so would find or miss one that a fix adds."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.patches import strings_around
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_BY_PATTERN = ("glob", "iglob", "rglob")
_OF_MODULES = ("iter_modules", "walk_packages", "list_py_file_paths")
LISTS_FILES = (*_BY_PATTERN, *_OF_MODULES, "listdir", "scandir", "iterdir", "walk")
_GO_DOWN = ("rglob", "walk", "walk_packages", "list_py_file_paths")
_ENDING = regex(r"(?:^|\*)(\.\w+)$")
_GIVE_THE_ENDING = ("suffix", "suffixes", "splitext", "endswith")
_COPIES = regex(r"(?m)^(?:COPY|ADD) .*")
_OWN_FOLDERS = ("__file__", "__path__", "dags_folder")


def may_list(module: Module, call: ast.Call, name: str) -> bool:
    """Whether a call lists files, and would give one of this name."""
    function = module.qualified(call.func) or last_name(call.func)
    verb = function.rpartition(".")[2]
    if (
        verb not in LISTS_FILES
        or function == "ast.walk"
        or (verb in _OF_MODULES and not name.endswith(".py"))
    ):
        return False
    pattern = known_text(module, call.args[0]) if verb in _BY_PATTERN and call.args else UNKNOWN
    return fnmatchcase(name, basename(pattern).replace(UNKNOWN, "*"))


def finder_of_new_file(project: Project, path: str, *, tests_too: bool) -> str | None:
    """The place of a listing that may give a new file, unless the code round it picks other endings."""

    def find() -> Iterator[str]:
        name = basename(path)
        suspects = project.containing(*(f"{verb}(" for verb in LISTS_FILES))
        wanted = (each for each in suspects if tests_too or not project.layout.is_test(each))
        for module in filter(None, map(project.module_or_none, wanted)):
            for call in module.scopes.calls:
                is_near = may_list(module, call, name) and _may_be_of(module, call, dirname(path))
                if is_near and name.endswith(_endings_picked(module, call) or ""):
                    yield f"{module.path}:{call.lineno}"

    return (
        None
        if path in project.paths
        else project.fact(("finds", path, tests_too), lambda: next(find(), None))
    )


def _endings_picked(module: Module, call: ast.Call) -> tuple[str, ...]:
    """The endings that the code round a listing names, unless it asserts something of a file's ending."""
    around = walk(module.scopes.function(call) or module.tree)
    asserted = {node for each in around if isinstance(each, ast.Assert) for node in walk(each.test)}
    filters = (test for each in asserted if isinstance(each, ast.comprehension) for test in each.ifs)
    if any(last_name(node) in _GIVE_THE_ENDING for node in asserted.difference(*map(walk, filters))):
        return ()
    return tuple(each[1] for each in map(_ENDING.search, strings_around(Site(module, call))) if each)


def image_copying_by_name(project: Project, path: str) -> str | None:
    """A Dockerfile that names Python files beside a new one, and so may leave that out."""
    beside = [each for each in project.python_files if dirname(each) == dirname(path)]
    images = () if path in project.paths else (each for each in project.paths if "Dockerfile" in each)
    copies = ((image, line) for image in images for line in _COPIES.findall(project.text(image)))
    return next((image for image, line in copies if any(each in line for each in beside)), None)


def _may_be_of(module: Module, call: ast.Call, folder: str) -> bool:
    """Whether source shows that a listing may be of a folder: by name, or by `__file__` or `dags_folder`."""
    parts = [part for word in _words(module, call, set()) for part in word.split("/")]
    names = [part for part in parts if part.strip(".") and "*" not in part]
    if not names:
        return not folder  # the working folder
    if names[-1] in _OWN_FOLDERS:
        return True
    ours = folder.split("/") if folder else ["dags"]
    if names[-1] == UNKNOWN:  # a folder inside the one before
        return any(name in ours[:-1] for name in names[-2:-1])
    goes_down = last_name(call.func) in _GO_DOWN or "**" in parts
    return names[-1] in (ours if goes_down else ours[-1:]) or (
        not folder and names[-1] == module.project.name
    )


def _words(module: Module, code: ast.AST, seen: set[ast.AST]) -> Iterator[str]:
    """The strings that a path is made of, and the names for the project's own folders, in source order.

    UNKNOWN stands for a name whose value source does not show.
    """
    seen.add(code)
    leaves = (each for each in walk(code) if isinstance(each, (ast.Name, ast.Attribute, ast.Constant)))
    for node in sorted(leaves, key=lambda each: (each.end_lineno, each.end_col_offset)):
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                yield "dags_folder" if node.value.upper().endswith("DAGS_FOLDER") else node.value
        elif (value := module.value_of(node)) and value.node not in seen:
            yield from _words(*value, seen)
        elif last_name(node).lower() in _OWN_FOLDERS:
            yield last_name(node).lower()
        elif isinstance(node, ast.Name) and not (value or module.qualified(node) or module.defined_as(node)):
            yield UNKNOWN
