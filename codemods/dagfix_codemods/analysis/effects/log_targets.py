"""Whether what a task prints or logs goes only to its own log, where Airflow masks secrets.

It does if each use of a logging library, a logger or a handler is one that is known to leave it so.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable

from dagfix_codemods.analysis.effects.value_flow import carry, reads_of_attribute
from dagfix_codemods.analysis.index.annotations import annotation_around
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Site, mentions, remembered
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import Effect, Kind, function_does, method_does

_STREAMS = ("sys.stdout", "sys.stderr", "sys.__stdout__", "sys.__stderr__")
#: The libraries that decide where output goes.
_OUTPUT = ("logging.", "loguru.", "structlog.", "contextlib.redirect_std", "os.dup2.")
_WORDS = ("log", "stdout", "stderr", "dup2", "builtins")
#: Code that replaces a stream or `print` holds one of these.
_MAY_REPLACE = ("stdout", "stderr", "builtins", "atch", "setattr", "delattr")
_READY_LOGGERS = ("logging.root", "loguru.logger")
_CONSOLE_HANDLERS = ("logging.StreamHandler", "logging.NullHandler")
#: The members of `logging`, a logger or a handler that choose which lines are written, or how they look.
_LEAVE_THE_TARGET = (
    *("setLevel", "level", "getEffectiveLevel", "isEnabledFor", "getLevelName", "addLevelName", "disable"),
    *("disabled", "propagate", "name", "Formatter", "setFormatter", "captureWarnings", "hasHandlers"),
    *("removeHandler", "flush"),
)


@remembered
def logs_elsewhere(module: Module) -> bool:
    """Whether code in the same process as a file may send output to a file, a buffer or a service."""
    project = module.project
    near = project.live_modules(sorted(project.imports.companions(module.path)))
    return any(map(_diverts_output, near))


@remembered
def _diverts_output(module: Module) -> bool:
    if not mentions(module, _WORDS):
        return False
    targets = patch_targets(module).values() if mentions(module, _MAY_REPLACE) else ()
    replaced = (f"{target}.".replace(UNKNOWN, "stdout") for target in targets)
    if any(target.startswith((*_STREAMS, "builtins.print.")) for target in replaced):
        return True
    # Airflow's operators, hooks and task instances have a logger of their own.
    loggers: list[ast.AST] = [
        each for each in module.scopes.attributes.get("log", ()) if _is_logger(module, each)
    ]
    for node in module.outside_names(_OUTPUT):
        if annotation_around(module, node):
            continue
        name, step = module.qualified(node), steps(module, node)[0]
        if name in _READY_LOGGERS:
            loggers.append(node)
        elif type(module.parents[node]) is ast.Attribute or name.rpartition(".")[0] in _READY_LOGGERS:
            continue
        elif step.to is To.CALLED and _makes_logger(module, step.node):
            loggers.append(step.node)
        elif not _is_harmless(module, name, step):
            return True
    return any(trace([At[Keys](module, node, ()) for node in loggers], _advance))


def _is_logger(module: Module, attribute: ast.Attribute) -> bool:
    """Whether an attribute that is called `log` may be a logger, and is no method or plain value."""
    is_read = type(attribute.ctx) is ast.Load and steps(module, attribute)[0].to is not To.CALLED
    is_plain = kind_of(module, attribute) in (Kind.TEXT, Kind.PATH, Kind.DATA, Kind.FRAME)
    return is_read and not is_plain and not module.qualified(attribute)


def _makes_logger(module: Module, call: ast.AST) -> bool:
    """Whether a call gives a logger, or a handler that writes to a standard stream."""
    return isinstance(call, ast.Call) and (
        kind_of(module, call) is Kind.LOGGER or _is_console(Value(module, call))
    )


def _is_harmless(module: Module, name: str, step: Step) -> bool:
    """Whether a use of one of these libraries' names leaves output where it goes."""
    if name == "logging.basicConfig" and isinstance(step.node, ast.Call):
        targets = (k.value for k in step.node.keywords if k.arg in (None, "filename", "handlers", "stream"))
        return step.to is To.CALLED and all(_is_console(Value(module, each)) for each in targets)
    does, last = function_does(name), name.rpartition(".")[2]
    return last.isupper() or last in _LEAVE_THE_TARGET or (does is not None and does.effect is Effect.LOGS)


def _advance(at: At[Keys], step: Step) -> Iterable[At[Keys] | Site]:
    """Takes one step with a logger or a handler. A `Site` is a use that may divert it."""
    module = at.module
    if (carried := carry(at, step)) is not None:
        return carried
    match step:
        case Step(To.TESTED):
            return []
        case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN, _, name) if name in _LEAVE_THE_TARGET:
            return []
        case Step(To.ATTRIBUTE, handlers, "handlers") if _is_only_counted(module, handlers):
            return []
        case Step(To.METHOD, call, "addHandler") if all(_is_console(Value(module, a)) for a in call.args):
            return [at.site] if call.keywords else []
        case Step(To.METHOD | To.ATTRIBUTE, result, str(name)) if does := method_does(Kind.LOGGER, name):
            if does.effect is Effect.LOGS:
                return []
            return [at.on(result) if step.to is To.METHOD else at.site]
        case Step(To.ASSIGNED, ast.Attribute() | ast.Name() as target):
            return [At(*read, at.held) for read in reads_of_attribute(module, last_name(target))]
        case Step(To.ARGUMENT, call) if last_name(call.func) in (
            "addHandler",
            "removeHandler",
            "basicConfig",
        ):
            return []  # judged at that call
        case Step(To.ARGUMENT, call) if (does := call_does(module, call)) and not does.is_guess:
            # These only write to it, as `tenacity.before_log` does.
            return [] if does.effect is Effect.PURE and does.gives is Kind.FOREIGN else [at.site]
    return [at.site]


def _is_only_counted(module: Module, handlers: ast.expr) -> bool:
    return all(step.to is To.TESTED or step.name == "clear" for step in steps(module, handlers))


def _is_console(target: Value) -> bool:
    """Whether a value is a standard stream, or handlers that write to nothing else."""
    module, node, _ = made = resolve(target)
    match node:
        case ast.List(parts):
            pass
        case ast.Call(func, args, keywords) if module.qualified(func) in _CONSOLE_HANDLERS:
            parts = [*args, *(each.value for each in keywords)]
        case _:
            return module.qualified(node) in _STREAMS
    return all(_is_console(made.at(part)) for part in parts)
