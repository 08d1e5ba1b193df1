"""The project's scripts, Makefiles and lists of commands that may print the environment when they are run."""

from __future__ import annotations

from posixpath import basename

from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.libraries.shell_environment import prints_environment
from dagfix_codemods.regex import regex

YAML = (".yaml", ".yml")
_SHELL = (".sh", ".bash")
_MAKE = {"Makefile": "make ", "justfile": "just "}
_RECIPE = regex(r"(?m)^[\t ]+[@+-]*(.*)")
#: The value of a key that names a command, an item of a list, or a line of a block of text.
_YAML_COMMAND = regex(r"(?m)^[ \t-]*+(?:\w*(?:command|cmd|script|run)s?: *(.*)|([^:\n]*)$)")


def printing_scripts(project: Project) -> dict[str, str]:
    """The commands of each such file. One that names another of them counts too, and takes in its text."""

    def find() -> dict[str, str]:
        commands = {path: _commands(path, text) for path, text in project.attachments(("",), _may_be_run)}
        found = {
            path: text
            for path, text in commands.items()
            if prints_environment(text, is_command=not path.endswith(YAML))
        }
        todo = [path for path in found if not path.endswith(YAML)]
        for inner in todo:
            for path, text in commands.items():
                if path not in found and name_in_a_command(inner) in text:
                    found[path] = f"{text}\n{found[inner]}"
                    todo.append(path)
        return found

    return project.attachment_fact("scripts that print the environment", find)


def name_in_a_command(path: str) -> str:
    """The text by which a command runs a file."""
    return _MAKE.get(basename(path), basename(path))


def _may_be_run(path: str) -> bool:
    return path.endswith((*_SHELL, *YAML)) or "." not in basename(path)


def _commands(path: str, text: str) -> str:
    if path.endswith(YAML):
        return "\n".join(map("".join, _YAML_COMMAND.findall(text)))
    if basename(path) in _MAKE:
        return "\n".join(_RECIPE.findall(text))
    return text if path.endswith(_SHELL) or text.startswith("#!") else ""
