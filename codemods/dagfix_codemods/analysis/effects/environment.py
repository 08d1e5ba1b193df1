"""What the rest of a parse changes outside Python's names: the environment, packages' settings and files."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from itertools import chain, filterfalse
from posixpath import basename

from dagfix_codemods.analysis.effects.execution import calls_made, effects_of, functions_called, lookups_made
from dagfix_codemods.analysis.effects.lookups import files_setting
from dagfix_codemods.analysis.index.calls import callee
from dagfix_codemods.analysis.index.control_flow import runs_before
from dagfix_codemods.analysis.index.project import Module, Project, Site, mentions, remembered
from dagfix_codemods.analysis.index.tree import running, walk
from dagfix_codemods.analysis.timing.loading import loaders, loads
from dagfix_codemods.analysis.timing.order import is_over_before
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import Frame, Value, called_with, string
from dagfix_codemods.analysis.values.kinds import call_does, command_text
from dagfix_codemods.analysis.values.mutation import direct_change
from dagfix_codemods.analysis.values.steps import Step, To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import SUBPROCESS_RUN, Effect, function_does, names_with
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

READS_ENVIRONMENT = ("os.environ", "os.environb", "os.getenv", "os.path.expandvars")
#: Airflow sets these in a task's process.
_SET_FOR_A_TASK = ("AIRFLOW_CTX_", "_AIRFLOW")
_CONFIGURING = [name.partition(".")[2] for name in names_with(Effect.CONFIGURES) if ".environ." not in name]
_PROCESS_WORDS = ("environ", *_CONFIGURING)
#: Most files that name the environment only read it.
_MAY_CHANGE = regex(rf"environ\b(?!\.get\(|\[[^]\n]*\](?! *\+?=[^=]))|del .*environ|{'|'.join(_CONFIGURING)}")


def may_write(module: Module, call: ast.Call) -> bool:
    """Whether a call may change a file, a table or anything else that other code reads."""
    if does := call_does(module, call):
        return does.effect is Effect.WRITES
    return not (module.defined_as(call.func) or callee(module, call))  # their own calls tell


@remembered
def reads_environment(module: Module, statement: ast.stmt) -> bool:
    code = (Site(module, statement), *functions_called(module, statement))
    return Effect.ENVIRONMENT in effects_of(module, statement) or any(
        owner.qualified(node) == "os.environ" for owner, each in code for node in _reads_in(owner, each)
    )


@remembered
def _reads_in(module: Module, code: ast.AST) -> list[ast.expr]:
    """Each `os.environ`, `os.getenv` or their like that a piece of code holds."""
    return [node for node in walk(code) if module.qualified(node) in READS_ENVIRONMENT]


def task_environment_read(module: Module, statement: ast.stmt) -> Site | None:
    """A read that may see the AIRFLOW_CTX_* variables, which Airflow sets between the parse and the task."""
    for owner, code in (Site(module, statement), *functions_called(module, statement)):
        for node in running(code) if code is statement else _reads_in(owner, code):
            if owner.qualified(node) in READS_ENVIRONMENT and any(
                _may_start_with(environment_key(owner, node, frame), _SET_FOR_A_TASK)
                for frame in _frames(Site(module, statement), Site(owner, code))
            ):
                return Site(owner, node)
    return None


def _frames(statement: Site, code: Site) -> list[Frame]:
    """What a function's parameters stand for in each call of it that a statement leads to."""
    calls = ((Value(*site), callee(*site)) for site in calls_made(*statement))
    return [called_with(call, target) for call, target in calls if target and target[:2] == code] or [{}]


def _may_start_with(key: str, prefixes: tuple[str, ...]) -> bool:
    start, unknown, _ = key.partition(UNKNOWN)
    return any(start.startswith(each) or (unknown and each.startswith(start)) for each in prefixes)


def environment_key(module: Module, node: ast.expr, frame: Frame | None = None) -> str:
    """The variable that a use of `os.environ` or `os.getenv` is about, or UNKNOWN."""
    match steps(module, node)[0]:
        case Step(To.ITEM | To.OVERWRITTEN, _, _, ast.expr() as key):
            pass
        case Step(To.METHOD, ast.Call(_, [key, *_]), "get" | "setdefault" | "pop"):
            pass
        case Step(To.CALLED, ast.Call(_, [key, *_])) if module.qualified(node) == "os.getenv":
            pass
        case Step(To.TESTED, ast.Compare(key, [ast.In() | ast.NotIn()])):
            pass
        case _:
            return UNKNOWN
    return string(Value(module, key, frame or {}))


@remembered
def starts_airflow(module: Module, call: ast.Call) -> bool:
    """Whether a call runs Airflow's own command, which can set Variables and connections."""
    is_named = call.args and module.qualified(call.func)  # no method starts a subprocess
    does = call_does(module, call) if is_named else None
    return bool(does and does.what == SUBPROCESS_RUN and "airflow" in command_text(module, call.args[0]))


def setter_run_by(statement: Site, calls: Iterable[Site]) -> str | None:
    """A file that may set what a statement looks up, and that one of these calls may run.

    A subprocess may run any. Another call that may write does if its own file names that one.
    """
    setters = _setters(*statement)
    for module, call in calls if setters else ():
        does = call_does(module, call)
        if does and does.what == SUBPROCESS_RUN and does.effect is Effect.WRITES:
            return setters[0]
        if (named := _named_in(module, setters)) and may_write(module, call):
            return named
    return None


def setter_named_near(statement: Site) -> str | None:
    """A file that may set what a statement looks up, and that a task in its process may be told to run."""
    project = statement.module.project
    for setter in _setters(*statement):
        naming = (path for path in project.containing(basename(setter)) if path != setter)
        if any(project.imports.meet(path, statement.module.path) for path in naming):
            return setter
    return None


@remembered
def _setters(module: Module, statement: ast.AST) -> list[str]:
    paths = (
        path for _, found in lookups_made(module, statement) for path in files_setting(module.project, found)
    )
    return [path for path in dict.fromkeys(paths) if not module.project.layout.is_test(path)]


def _named_in(module: Module, paths: list[str]) -> str | None:
    """One of these files that a module may name in a string, by its path or as a module."""
    for path in paths:
        name = basename(path)
        stem = name.removesuffix(".py")
        if path != module.path and mentions(module, (name, f'{stem}"', f"{stem}'")):
            return path
    return None


@remembered
def process_changes(module: Module) -> list[ast.expr]:
    """The code in a file that changes the environment or the working folder."""
    if not mentions(module, _PROCESS_WORDS):
        return []
    named = (read for scope in module.scopes.of.values() for read in scope.loads)
    holders = (
        n
        for n in (*module.scopes.attributes.get("environ", ()), *named)
        if module.qualified(n) == "os.environ"
    )
    rows = ((function_does(name), calls) for name, calls in module.calls_by_name.items())
    calls = [call for does, calls in rows if does and does.effect is Effect.CONFIGURES for call in calls]
    changed = (node for node in holders if direct_change(module, node) or _is_patched(module, node))
    named_by_patch = strings(module).get("os.environ", ()) if "patch" in module.source.text else ()
    return [*changed, *named_by_patch, *calls]


def _is_patched(module: Module, environment: ast.expr) -> bool:
    """Whether `os.environ` is the first argument of `patch.dict` or of another unknown call."""
    return any(
        step.to is To.ARGUMENT and step.name == 0 and call_does(module, step.node) is None
        for step in steps(module, environment)
    )


def files_changing_process(project: Project) -> list[str]:
    def find() -> list[str]:
        return [
            path
            for path in project.containing(*_PROCESS_WORDS)
            if project.text_fact(path, _MAY_CHANGE.search)
        ]

    return project.fact("changing the process", find)


def later_process_change(statement: Site, prefixes: tuple[str, ...] = ("",)) -> Site | None:
    """A change to the environment or working folder that may follow a statement, in any file of its parse.

    A change to a variable whose name starts with none of the `prefixes` does not count.
    """
    named = (change for change, key in changes_beside(statement.module) if _may_start_with(key, prefixes))
    return next((change for change in named if not is_over_before(change, statement)), None)


@remembered
def changes_beside(module: Module) -> list[tuple[Site, str]]:
    """Each change to the process in a file that may be loaded along with this one, with its variable."""
    project = module.project
    near = (path for path in files_changing_process(project) if project.imports.meet(module.path, path))
    found = (Site(other, change) for other in project.live_modules(near) for change in process_changes(other))
    return [(change, environment_key(*change)) for change in found]


def packages_used(module: Module, statement: ast.stmt) -> set[str]:
    return {_package(owner, call.func) for owner, call in calls_made(module, statement)} - {""}


def later_configuration(statement: Site) -> Site | None:
    """Code that configures a package, such as `vertexai.init(...)`, after a statement has called into it."""
    module, project = statement.module, statement.module.project
    used, own = packages_used(*statement), set(walk(statement.node))
    paths = (module.path, *sorted(loaders(project, module.path))) if used else ()
    for other in project.live_modules(path for path in paths if any(p in project.text(path) for p in used)):
        for package, node in configurations(other):
            if package in used and node not in own and not is_over_before(Site(other, node), statement):
                return Site(other, node)
    return None


@remembered
def configurations(module: Module) -> list[tuple[str, ast.expr]]:
    """Where a file may set another package up: by a call whose result it drops, or by an assignment."""
    stores = (n for nodes in module.scopes.attributes.values() for n in nodes if type(n.ctx) is not ast.Load)
    dropped = (call for call in module.scopes.calls if type(module.parents[call]) is ast.Expr)
    found: list[tuple[str, ast.expr]] = [(_package(module, node), node) for node in stores]
    for call in (call for call in dropped if _package(module, call.func)):
        if (does := call_does(module, call)) is None or does.is_guess or does.effect is Effect.CONFIGURES:
            found.append((_package(module, call.func), call))
    return [(package, node) for package, node in found if package]


def _package(module: Module, node: ast.expr) -> str:
    package = module.qualified(node).partition(".")[0]
    return "" if package == "airflow" or is_standard(package) else package


def later_write(statement: Site) -> Site | None:
    """A call that may write after a statement has run, in any file of the same parse."""
    module, node = statement
    own = set(walk(node))
    later = (
        call for call in _writing_calls(module) if call not in own and not runs_before(module, call, node)
    )
    elsewhere = (call for call in _writes_beside(module) if not is_over_before(call, statement))
    return next(chain((Site(module, call) for call in later), elsewhere), None)


@remembered
def _writes_beside(module: Module) -> list[Site]:
    """The top-level calls that may write in the other files that are imported along with this one."""
    project = module.project
    users = {module.path, *filterfalse(project.layout.is_test, loaders(project, module.path))}
    paths = users.union(*(loads(project, path) for path in users)) - {module.path}
    others = project.live_modules(sorted(paths))
    return [Site(other, call) for other in others for call in _writing_calls(other)]


@remembered
def _writing_calls(module: Module) -> list[ast.Call]:
    """The top-level calls that may write, themselves or through the project's functions."""
    return [
        call
        for call in module.scopes.calls_in.get(None, ())
        if any(may_write(*site) for site in calls_made(module, call)) and when(module, call) & MAYBE_PARSE
    ]
