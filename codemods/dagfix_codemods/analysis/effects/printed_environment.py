"""The shell commands and scripts that may print a task's environment, which may hold any secret."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from posixpath import dirname

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.effects.printing_scripts import YAML, name_in_a_command, printing_scripts
from dagfix_codemods.analysis.effects.unmasked_copies import live_companions
from dagfix_codemods.analysis.effects.value_flow import carry
from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.evaluate import Value, constant, entries, known_text, resolve
from dagfix_codemods.analysis.values.kinds import command_text, kind_of
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.libraries.calls import Kind
from dagfix_codemods.libraries.shell_environment import prints_environment, reads_process_environment

_SHELLS = ("Bash", "bash", "subprocess", "os.system", "os.popen")
_FOR_A_TASK = ("op_args", "op_kwargs", "templates_dict", "params", "default_args")
_STARTS_PROGRAM = ("subprocess.", "os.system", "os.popen")


@remembered
def environment_printed(module: Module) -> str | None:
    """A command that may print every variable, in a file's companions or in the scripts that they name."""
    project, near = module.project, live_companions(module)
    shells = [path for path in near if project.text_fact(path, holds_any, _SHELLS)]
    for home in project.live_modules(shells):
        if line := _line_printing_environment(home):
            return f"{home.path}:{line}"
    for path, script in printing_scripts(project).items():
        if path.endswith(YAML) and not set(map(dirname, shells)).isdisjoint(folders_above(path)):
            return path  # a DAG file may find it by listing its folder
        name = name_in_a_command(path)
        for home in project.live_modules(each for each in project.containing(name) if each in near):
            naming = (node for text, nodes in strings(home).items() if name in text for node in nodes)
            uses = [use for node in naming for use in _uses(home, node)]
            if not uses or reads_process_environment(script) or not all(map(_has_own_environment, uses)):
                return path
    return None


@remembered
def _line_printing_environment(module: Module) -> int | None:
    for text, nodes in strings(module).items():
        for node in nodes if prints_environment(text) else ():
            parent = module.parents[node]
            whole = parent if isinstance(parent, (ast.JoinedStr, ast.BinOp)) else node
            code = known_text(module, whole)
            if any(_may_print(code if text in code else text, use) for use in _uses(module, whole)):
                return node.lineno
    return None


#: The last step that is seen of a string, with the expression that takes it.
_Use = tuple[Site, Step]


def _uses(module: Module, text: ast.expr) -> Iterator[_Use]:
    def advance(at: At[Keys], step: Step) -> Iterable[At[Keys] | _Use]:
        if step.to in (To.OPERAND, To.METHOD) and not at.held:
            return [at.on(step.node)]
        if step.to is To.ARGUMENT and kind_of(at.module, step.node) is Kind.TEXT:  # as by `join` or `format`
            return [At(at.module, step.node, ())]
        carried = carry(at, step)
        return [(at.site, step)] if carried is None else carried

    return trace([At[Keys](module, text, ())], advance)


def _may_print(text: str, use: _Use) -> bool:
    (module, node), step = use
    if _has_own_environment(use) and not reads_process_environment(text):
        return False
    is_argument = step.to is To.ARGUMENT
    if is_argument and module.qualified(step.node.func).startswith(_STARTS_PROGRAM):
        is_word = isinstance(resolve(Value(module, node)).node, (ast.List, ast.Tuple))
        return prints_environment(command_text(module, node) if is_word else text)
    if step.to is To.RETURNED or (is_argument and str(step.name).endswith("command")):
        is_run = is_argument or "bash" in map(_decorator_kind, getattr(step.node, "decorator_list", ()))
        return prints_environment(text, is_command=is_run)
    # A lone `env` or `export` is more often a key, unless Airflow hands it to a task.
    is_for_a_task = text == "env" and is_argument and step.name in _FOR_A_TASK
    return (is_for_a_task or text == "printenv" or not text.isalpha()) and prints_environment(
        text, is_command=False
    )


def _decorator_kind(decorator: ast.expr) -> str:
    return last_name(getattr(decorator, "func", decorator))


def _has_own_environment(use: _Use) -> bool:
    """Whether a command is run with an `env` that is spelt out, and that replaces the task's environment."""
    (module, _), step = use
    if step.to is not To.ARGUMENT or (given := argument(step.node, "env")) is None:
        return False
    name = module.qualified(step.node.func)
    if name.startswith("airflow.") and name.endswith(".BashOperator"):
        if "env" in module.scopes.attributes or _may_append(module, step.node):  # code may set it later
            return False
    elif not name.startswith("subprocess."):
        return False
    env = Value(module, given)
    return entries(env).complete and not isinstance(resolve(env).node, ast.Constant)


def _may_append(module: Module, operator: ast.Call) -> bool:
    """Whether an operator may get `append_env`: by its own arguments, from `default_args`, or later."""
    project, own = module.project, argument(operator, "append_env")
    if (own and constant(Value(module, own)) is not False) or not all(each.arg for each in operator.keywords):
        return True
    near = (path for path in project.containing("append_env") if project.imports.meet(module.path, path))
    return any(map(_shares_option, project.live_modules(near)))


def _shares_option(module: Module) -> bool:
    """Whether a file gives `append_env` in any way but as a keyword of one of Airflow's operators."""
    takers = (call for call in module.scopes.calls if argument(call, "append_env"))
    return (
        "append_env" in strings(module)
        or "append_env" in module.scopes.attributes
        or not all(module.qualified(call.func).startswith("airflow.") for call in takers)
    )
