"""Whether a template that arrives in an operator's field renders to the value that it replaced."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.airflow.context import WORK_METHODS
from dagfix_codemods.airflow.jinja import is_plain_spot
from dagfix_codemods.airflow.operators import TASK_TEMPLATE_EXT, is_scheduling_field
from dagfix_codemods.airflow.pod_models import unrendered_model
from dagfix_codemods.analysis.dags.operators import Operator
from dagfix_codemods.analysis.index.calls import last_name, task_kind_of
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.obstacles import VariableStep
from dagfix_codemods.fixes.templates.field_readers import direct_reader, other_reader
from dagfix_codemods.fixes.templates.flow import Sink
from dagfix_codemods.fixes.templates.open_jinja import half_of_a_template
from dagfix_codemods.fixes.templates.rendering_options import may_be_given, unusual_rendering
from dagfix_codemods.fixes.templates.script_files import ends_as_script, may_end_as_script
from dagfix_codemods.fixes.templates.secret_fields import secret_objections
from dagfix_codemods.fixes.templates.value_evidence import value_objections
from dagfix_codemods.fixes.templates.value_facts import ValueFacts
from dagfix_codemods.model import Refusal

_FIX_THE_NAME = "keep the name fixed, and template the script's text"


def objection(sinks: list[Sink], facts: ValueFacts, viewer: Module) -> Refusal | None:
    """The first reason against a template. Those that no export could lift come first."""

    def objections() -> Iterator[Refusal | None]:
        for sink in sinks:
            for check in (_missing_field, _rendering, _surrounding_text, _outside_readers, secret_objections):
                yield from check(sink, facts, sink.call.seen_from(viewer))
        yield from map(unusual_rendering, dict.fromkeys(sink.call.module for sink in sinks))
        yield from value_objections(sinks, facts, viewer)

    return next(filter(None, objections()), None)


def _missing_field(sink: Sink, facts: ValueFacts, place: str) -> Iterator[Refusal]:
    """Refuses a template for a connection's field that may be unset.

    A field that a connection lacks is None. A template is safe only where None could not have worked.
    """
    held = sink.held
    is_in_text = bool((held.before + held.after).replace(UNKNOWN, ""))
    # Python cannot start a process that has None in its environment.
    is_bash_env = sink.operator and sink.operator.is_stock("BashOperator") and sink.field == "env"
    if facts.may_be_none and not is_in_text and not (is_bash_env and len(held.keys) == 1):
        reason = f'{place} passes it on as it is, and a template would turn None into "None"'
        yield Refusal(
            Cause.TYPE_WOULD_CHANGE,
            reason,
            "fetch the connection inside the task, or use str() if the field is always set",
        )


def _rendering(sink: Sink, facts: ValueFacts, place: str) -> Iterator[Refusal]:
    """The refusals for a field that Airflow does not render once, before anything reads it."""
    module, call = sink.call
    if sink.operator:
        yield from _operator_field(sink, sink.operator, f"{place} passes it as `{sink.field}`")
    elif (kind := sink.task and task_kind_of(*sink.task[0])) not in TASK_TEMPLATE_EXT:
        reason = f"{place} passes it to a @task.{kind}"
        yield Refusal(Cause.UNKNOWN_OPERATOR, reason, "pass a template if it renders one")
    is_usual = module.settings.at_least(2, 7) and not sink.stored_by_project
    renderer = sink.operator.base_name if sink.operator and is_usual else ""
    if model := unrendered_model(renderer, sink.field, sink.held.keys):
        reason = f"{place} passes it inside a {model}, which is not rendered there"
        yield Refusal(Cause.NOT_RENDERED, reason, VariableStep.WRITE)
    if last_name(call.func) in ("partial", "expand") and not module.settings.at_least(2, 7):
        reason = f"{place} passes it to a mapped task, whose rendering changed before Airflow 2.7"
        yield Refusal(Cause.OLD_AIRFLOW, reason, "look it up inside the task")
    if sink.field in ("op_args", "op_kwargs", "templates_dict") and may_be_given(sink, "templates_exts"):
        reason = f"{place} passes it to a task that may load files by `templates_exts`"
        yield Refusal(Cause.SCRIPT_FILE, reason, _FIX_THE_NAME)
    if may_be_given(sink, "start_from_trigger"):
        reason = f"{place} may start from a trigger, which sees its fields unrendered"
        yield Refusal(Cause.READ_UNRENDERED, reason, VariableStep.WRITE)


def _operator_field(sink: Sink, operator: Operator, passed: str) -> Iterator[Refusal]:
    name = sink.field
    if name == "default_args":
        reason = f"{passed}, which not every operator renders"
        yield Refusal(Cause.NOT_RENDERED, reason, "pass it to the tasks that need it")
    if name not in operator.template_fields and name in operator.newest_fields:
        reason = f"{passed}, which older providers' {operator.name} does not render"
        yield Refusal(
            Cause.NOT_RENDERED, reason, "if your Airflow is newer, name it with `--airflow-version X.Y`"
        )
    if name not in operator.template_fields:
        yield Refusal(
            Cause.NOT_RENDERED, f"{passed}, which {operator.name} does not render", VariableStep.WRITE
        )
    if any(name in base.read_unrendered for base in operator.bases) or is_scheduling_field(name):
        yield Refusal(
            Cause.READ_UNRENDERED, f"{passed}, which Airflow also reads unrendered", VariableStep.WRITE
        )
    if any(name in base.rerendered for base in operator.bases):
        reason = f"{passed}, which {operator.name} renders in a way of its own"
        yield Refusal(Cause.UNKNOWN_OPERATOR, reason, "write the template by hand, and test it")
    reader = operator.early_reader(name)
    stored = operator.stores(name, inside=not sink.held.is_whole, in_container=bool(sink.held.keys))
    if reader or not (sink.stored_by_project or (stored and not operator.drops_fields)):
        where = f" ({reader.module.path}:{reader.node.lineno})" if reader else ""
        reason = f"{passed}, which the constructor of {operator.name} reads unrendered{where}"
        yield Refusal(Cause.READ_UNRENDERED, reason, "read the field in `execute` instead")
    if shown := operator.reader_for_others(name):
        reason = f"{passed}, which {shown.module.path}:{shown.node.lineno} may show to other code unrendered"
        yield Refusal(Cause.READ_UNRENDERED, reason, "leave the field out of that method")


def _surrounding_text(sink: Sink, facts: ValueFacts, place: str) -> Iterator[Refusal]:
    if not is_plain_spot(sink.held.before, sink.held.after):
        reason = f"{place} puts it inside or against other Jinja syntax"
        yield Refusal(Cause.INSIDE_JINJA, reason, "write the look-up into that template by hand")
    if half := half_of_a_template(sink):
        reason = f"{place} may put it inside Jinja that has one end at {half.seen_from(sink.call.module)}"
        yield Refusal(Cause.INSIDE_JINJA, reason, "write the look-up into that template by hand")
    if ends_as_script(sink) or may_end_as_script(sink):
        verb = "makes" if ends_as_script(sink) else "may make"
        reason = f"{place} {verb} it part of a script's file name, which Airflow does not render"
        yield Refusal(Cause.SCRIPT_FILE, reason, _FIX_THE_NAME)


def _outside_readers(sink: Sink, facts: ValueFacts, place: str) -> Iterator[Refusal]:
    """Other code that reads the field from the task: at parse time, in a DAG callback or in a policy."""
    module = sink.call.module
    methods = sink.operator.methods if sink.operator else set()
    if reader := direct_reader(sink.call, {sink.field, *methods}):
        where = f"{reader.module.path}:{reader.node.lineno}"
        reason = f"{where} may use the task's `{sink.field}` before it is rendered"
        yield Refusal(Cause.READ_UNRENDERED, reason, "use the value through a template there too")
    own = sorted(name for name in methods if name not in WORK_METHODS and not name.startswith("__"))
    for name in ("op_args", "op_kwargs") if sink.task else (sink.field, *own):
        if path := other_reader(module, name):
            reason = f"{path} reads `{name}` from a task, perhaps before it is rendered"
            yield Refusal(
                Cause.READ_UNRENDERED, reason, "have it render the task first, or look the value up there"
            )
