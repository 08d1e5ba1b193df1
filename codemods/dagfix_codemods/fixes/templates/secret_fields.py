"""Whether a secret that a template puts into a task's field can reach a log that does not mask it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dagfix_codemods.airflow.secrets import is_credential_argument
from dagfix_codemods.analysis.dags.task_options import switching_on
from dagfix_codemods.analysis.dags.tasks import task_made
from dagfix_codemods.analysis.effects.secrecy import Secrecy
from dagfix_codemods.analysis.effects.secrets import leak, leak_in_function
from dagfix_codemods.analysis.effects.value_flow import carry, reads_of
from dagfix_codemods.analysis.index.calls import Callee, argument, is_self
from dagfix_codemods.analysis.index.project import Site
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.receivers import from_context, strings
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.evaluate import constant
from dagfix_codemods.analysis.values.kinds import command_text
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.templates.flow import Sink
from dagfix_codemods.fixes.templates.task_uses import use_of_whole
from dagfix_codemods.fixes.templates.value_facts import ValueFacts
from dagfix_codemods.libraries.languages import keeps_secrets
from dagfix_codemods.model import Refusal

#: The fields that go to a program which the operator starts.
_PROGRAM_FIELDS = ("env", "env_vars", "environment", "arguments", "cmds", "command", "bash_command")
#: Operators that push their program's output to XCom by default.
_PUSH_OUTPUT = ("Bash", "Docker", "SSH")
_PUSHES = "do_xcom_push"


def secret_objections(sink: Sink, facts: ValueFacts, place: str) -> Iterator[Refusal]:
    if (facts.is_secret or (facts.may_be_section and _has_next_reader(sink))) and _may_pass_on(sink):
        reason = f'the task at {place} may pass "{facts.label}" on to another task, which would not mask it'
        yield Refusal(
            Cause.SECRET_TO_XCOM,
            reason,
            "write the template by hand, if the task passes the secret on to nothing",
        )


def _has_next_reader(sink: Sink) -> bool:
    """Whether another task may be handed what this one makes of its field."""
    project, path = sink.call.module.project, sink.call.module.path
    pulling = project.containing("xcom_pull", ".output", "XCom")
    return _is_for_python(sink) or any(project.imports.meet(path, other) for other in pulling)


def _may_pass_on(sink: Sink) -> bool:
    """Whether a task may pass a secret on: it is not known to end there, or in a program's login."""
    module, call = sink.call
    classes = sink.operator.own if sink.operator else ()
    own_reads = [Site(m, n) for m, _ in classes for n in m.scopes.attributes.get(sink.field, ())]
    if leak((site for site in own_reads if isinstance(site.node.ctx, ast.Load)), Secrecy.WHOLE):
        return True
    if use_of_whole(module, _running_task(sink)):
        return True
    if _is_for_python(sink):
        return _function_may_pass_on(sink)
    assert sink.operator is not None
    if sink.stored_by_project and not any(sink.field in base.template_fields for base in sink.operator.bases):
        return False  # only the project's own code reads it
    if is_credential_argument(sink.field, module.settings):
        return False
    if sink.field not in _PROGRAM_FIELDS:
        return True
    pushes = _may_push(sink.call, by_default=sink.operator.base_name.startswith(_PUSH_OUTPUT))
    if not sink.operator.base_name.startswith(_PUSH_OUTPUT):
        return pushes
    if not pushes and not sink.operator.base_name.startswith("Bash"):
        return False  # it runs on another system
    command = argument(call, "bash_command") or argument(call, "command")
    text = command_text(module, command) if command else UNKNOWN
    if sink.field.endswith("command") and not sink.held.keys:
        text = f"{sink.held.before}${{SECRET}}{sink.held.after}"
        return not keeps_secrets(text, output_is_kept=pushes, variable="SECRET")
    name = sink.held.keys[0] if sink.held.keys else None
    return not keeps_secrets(text, output_is_kept=pushes, variable=name if isinstance(name, str) else "")


def _running_task(sink: Sink) -> Iterator[Site]:
    """The expressions that may give the task once it is rendered: `self`, and `task` in a context."""
    project, path = sink.call.module.project, sink.call.module.path
    for home, owner in sink.operator.own if sink.operator else ():
        yield from (Site(home, n) for n in walk(owner) if isinstance(n, ast.Name) and is_self(home, n))
    near = project.live_modules(sorted({path, *project.imports.dependencies(path)}))
    for home in near:
        yield from (Site(home, node) for node in from_context(home, "task"))


def _may_push(call: Site, *, by_default: bool) -> bool:
    """Whether a task may push its result to XCom."""
    task = task_made(*call)
    switches = list(switching_on(Site(task.module, task.call) if task else call, _PUSHES))
    if task and (own := task.arguments.items.get(_PUSHES)):  # it outweighs any default
        is_set_later = any(isinstance(module.parents[value], ast.Assign) for module, value in switches)
        return is_set_later or constant(own) is not False
    defaults = [dag.default_args.items.get(_PUSHES) for dag in task.dags] if task else []
    is_off = bool(defaults) and all(each and constant(each) is False for each in defaults)
    return bool(switches) or (by_default and not is_off)


def _is_for_python(sink: Sink) -> bool:
    return sink.task is not None or sink.field in ("op_kwargs", "op_args", "templates_dict")


def _function_may_pass_on(sink: Sink) -> bool:
    """Whether a task's Python may pass on what it is given, as an argument or in its context."""
    module, call = sink.call
    passed_as = sink.held.keys[0] if sink.field == "op_kwargs" and sink.held.keys else None
    function, passed_as = sink.task or (
        module.defined_as(argument(call, "python_callable") or call),
        passed_as,
    )
    if not function or not isinstance(function.node, Def):
        return True
    # Airflow adds `templates_dict`, and each keyword argument, to the context.
    key = sink.field if sink.field == "templates_dict" else passed_as
    is_in_context = sink.field != "op_args" and not isinstance(key, int)
    return bool(
        leak_in_function(Callee(*function, bound=False), passed_as)
        or (is_in_context and leak(_context_reads(sink.call, key), Secrecy.WHOLE))
    )


def _context_reads(task: Site, key: str | int | None) -> Iterator[Site]:
    """The expressions that may give one entry of a task's context, or hold it."""

    def advance(at: At[Keys], step: Step) -> Iterable[At[Keys] | Site]:
        carried = carry(at, step) if at.held else None
        return [at.site] if carried is None else carried

    module, call = task
    project = module.project
    given = (each.value for each in call.keywords if (each.arg or "").endswith(("_callback", "_execute")))
    for home, hook in filter(None, (module.defined_as(node) for each in given for node in walk(each))):
        context = [*hook.args.args, hook.args.vararg][0] if isinstance(hook, Def) else None
        yield from trace([At[Keys](*read, (key,)) for read in reads_of(home, context or hook) or ()], advance)
    paths = project.containing("get_current_context", "templates_dict")
    for home in project.live_modules(path for path in paths if project.imports.meet(module.path, path)):
        getters = (name for name in home.calls_by_name if name.endswith(".get_current_context"))
        yield from trace(
            [At[Keys](home, c, (key,)) for name in getters for c in home.calls_by_name[name]], advance
        )
        # A callback from `default_args` is handed the same context.
        for text in strings(home).get(key, ()) if key == "templates_dict" else ():
            taken = (step for step in steps(home, text) if step.to in (To.KEY, To.ARGUMENT))
            yield from (Site(home, step.node) for step in taken if not isinstance(step.node, ast.Dict))
