"""Whether a shell command may show the variables of its environment without naming them.

The shell has few ways to list its variables. Each counts unless it is in a form that is known to list none.
A trace, as by `bash -x`, shows only the variables that a command names.
"""

from __future__ import annotations

import re

from dagfix_codemods.regex import regex

_BUILTINS = ("set", "export", "declare", "typeset", "readonly")
_PROGRAMS = ("env", "printenv")
_MAY_LIST = regex(r"\b(?:set|export|declare|typeset|readonly|(?:print)?env|environ|ENV|ENVIRON)\b|\$\{!")
#: The environment that a process started with. A command can read its parent's too.
_OF_A_PROCESS = regex(r"/proc/\S*/environ\b")
#: `${!name}` takes the variable that another one names. `${!array[@]}` gives only keys.
_INDIRECT = regex(r"\$\{!\w++(?![\[@*])")
#: The whole environment in a line of Python, awk, Perl or JavaScript.
_IN_OTHER_LANGUAGE = regex(r"(?:\bos\.environ|\bENVIRON|%ENV|\bprocess\.env)\b(?!\[|\.get\(|\.[A-Z])")
_EXPANSION = regex(r"\{\{.*?\}\}|\$\{[^{}]*\}")
_JINJA_STATEMENT = regex(r"\{%.*?%\}")
_TEMPLATED_COMMAND = regex(r"(?m)(?:^|[;&|])[ \t]*\{\{(.*?)\}\}")
_QUOTED = regex(r"""["']([^"']*)["']""")
_COMMENT = regex(r"(?m)(?:^|[ \t])#[^\n\"']*$|^[ \t]*#.*")
_REDIRECTION = regex(r"\d?[<>]+&?[ \t]*[^\s;&|()]*")
_BETWEEN_COMMANDS = regex(r"""[\n;&|()`]|\b(?:ba|z|da)?sh +(?:-\w+ +)*-\w*c\b""")
#: What may stand before the name of a command.
_LEADS_IN = regex(r"\w+=.*|[!{]|if|elif|then|else|while|until|do|time|eval|command|builtin")
#: Programs that do not run their arguments.
_RUN_NO_ARGUMENT = ("echo", "printf", "cd", "mkdir", "rm", "cp", "mv", "ls", "cat", "grep", "virtualenv")
_PLAIN_NAME = regex(r"(?!AIRFLOW_(?:VAR|CONN)_)[A-Za-z_]\w*")


def prints_environment(text: str, *, is_command: bool = True) -> bool:
    """Whether a command or script may print a variable that it does not name.

    A text that is not known to be a command may be prose, so only the first word of each line counts.
    """
    if not _MAY_LIST.search(text):
        return False
    code = _COMMENT.sub("", text.replace("\\\n", " "))
    if reads_process_environment(code) or _INDIRECT.search(code):
        return True
    if is_command and _IN_OTHER_LANGUAGE.search(code):
        return True
    # A template in a command's place may give any of the strings that it holds.
    defaults = (each for found in _TEMPLATED_COMMAND.findall(code) for each in _QUOTED.findall(found))
    code = "\n".join((_JINJA_STATEMENT.sub("\n", code), *defaults))
    code = _REDIRECTION.sub("", _EXPANSION.sub("$_", code))
    commands = (re.sub(r"""["']""", "", part).split() for part in _BETWEEN_COMMANDS.split(code))
    return any(_lists_variables(words, is_command) for words in commands)


def reads_process_environment(command: str) -> bool:
    """Whether a command may see the environment of the task, even if it is given another."""
    return _OF_A_PROCESS.search(command) is not None


def _lists_variables(words: list[str], is_command: bool) -> bool:
    while words and _LEADS_IN.fullmatch(words[0]):
        words = words[1:]
    if not words or words[0] in _RUN_NO_ARGUMENT:
        return False
    if words[0] in _BUILTINS:
        return not _is_quiet_builtin(words[0], words[1:])
    # Any other program may run its arguments, as `sudo` and `xargs` do.
    for at, word in enumerate(words if is_command else words[:1]):
        program = word.rpartition("bin/")[2]
        is_folder = at > 0 and words[at - 1] == "venv"
        if program in _PROGRAMS and not is_folder and not _is_quiet_program(program, words[at + 1 :]):
            return True
    return False


def _is_quiet_builtin(name: str, arguments: list[str]) -> bool:
    """Whether a builtin is given something to set, without which it lists every variable."""
    if name == "set":
        return any(not each.startswith(("$", "\0")) for each in arguments)
    names = [each for each in arguments if not each.startswith(("-", "+"))]
    return "-f" in arguments or any("=" in each or _PLAIN_NAME.fullmatch(each) for each in names)


def _is_quiet_program(name: str, arguments: list[str]) -> bool:
    """Whether `printenv` is given plain names, or `env` a program to run."""
    if name == "printenv":
        return bool(arguments) and all(map(_PLAIN_NAME.fullmatch, arguments))
    if arguments[:1] == ["-i"]:
        return True
    rest = re.sub(r"(?:(?:-[uC]|--unset|--chdir) \S+|-\S*|\S+=\S*)(?: |$)", "", " ".join(arguments)).split()
    return bool(rest) and not rest[0].startswith(("$", "\0")) and not _lists_variables(rest, is_command=True)
