"""What can go wrong when a statement runs in a task instead of while its file is parsed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.names import is_callback_argument
from dagfix_codemods.analysis.effects.dependence import changed_by_test
from dagfix_codemods.analysis.effects.environment import (
    files_changing_process,
    later_process_change,
    reads_environment,
    setter_named_near,
)
from dagfix_codemods.analysis.effects.execution import (
    calls_made,
    effects_of,
    functions_called,
    lookups_made,
)
from dagfix_codemods.analysis.effects.io import io_of
from dagfix_codemods.analysis.effects.lookups import Lookup, direct_lookup, lookup, writer_of
from dagfix_codemods.analysis.effects.parse_work import parse_time_work
from dagfix_codemods.analysis.effects.purity import guessed_call
from dagfix_codemods.analysis.effects.secrecy import Held, Secrecy, secrecy, secrecy_of_result
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.calls import enclosing_class, last_name
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.suppress import is_wanted
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_paths import call_paths
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.error_handlers import handler_above
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import policy_files
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.supplied_values import supplied_by_test
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.imports.submodules import needed_from_statement
from dagfix_codemods.fixes.move.movable import Movable, movable_around
from dagfix_codemods.libraries.calls import Effect, Needs
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.model import Refusal

VARIABLE_RULE, IO_RULE = "top-level-variable", "top-level-io"

#: For I/O or an import that nobody measured. With this a minute is enough, twice what Airflow allows a parse.
_UNKNOWN_MILLISECONDS = 3000
_HOOKS = (
    "pre_execute",
    "on_execute_callback",
    ".run_if",
    ".skip_if",
    "user_defined_",
    "jinja_environment_kwargs",
    "def render_template",
    "macros =",
)


@remembered
def hazard(viewer: Module, movable: Movable, needed: bool) -> Refusal | None:
    """Why one statement of a move must stay. `needed` says that a task reads it."""
    return next(_hazards(movable, viewer, needed), None)


def doubt(viewer: Module, movable: Movable) -> Refusal | None:
    """Why moving a statement is only probably right."""
    call = guessed_call(*movable.site)
    if call is None:
        return slow_under_timeout(
            movable.site, [read for each in movable.family() for read in each.late], viewer
        )
    name = call.module.qualified(call.node.func) or last_name(call.node.func)
    reason = f"{call.seen_from(viewer)} calls `{name}`, which may do more than make an object"
    return Refusal(Cause.UNKNOWN_CALL, reason, "list it in `io-calls` if it changes nothing outside")


def slow_under_timeout(statement: Site, reads: list[Site], viewer: Module) -> Refusal | None:
    """Why moving I/O to these reads is only probably right: its time would count against a short timeout."""
    is_slow = bool(reads) and any(map(_may_be_slow, calls_made(*statement)))
    timeout = timeout_in_the_way(statement.module, None, reads) if is_slow else None
    if timeout is None:
        return None
    here, limit = statement.seen_from(viewer), timeout.seen_from(viewer)
    reason = f"the time of {here} would count against the timeout at {limit}"
    return Refusal(Cause.SHORT_TIMEOUT, reason, "raise that timeout")


def _may_be_slow(call: Site) -> bool:
    """Whether a call reads, or connects to a server. Making a client or opening a SQLite file is quick."""
    does = call_does(*call)
    if does is None or not does.what:
        return False
    return does.effect is not Effect.CONNECTS or (does.costly and does.needs is not Needs.NO_NEW_FILE)


def timeout_in_the_way(module: Module, milliseconds: float | None, homes: list[Site]) -> Site | None:
    """A timeout that work of this length may use up. None is for work of unknown length."""
    if not module.project.containing("execution_timeout", "ensor"):
        return None
    from dagfix_codemods.analysis.dags.timeouts import short_timeout

    return short_timeout(module, _UNKNOWN_MILLISECONDS if milliseconds is None else milliseconds, homes)


def lookup_hazard(site: Site, found: Lookup, viewer: Module, parsed: Module | None = None) -> Refusal | None:
    """Why a look-up must stay as it is, wherever its value goes.

    `parsed` is the file whose parse makes it, if that is not its own.
    """
    return value_hazard(site, found, viewer) or masking_hazard(site, found, viewer, parsed or site.module)


def value_hazard(site: Site, found: Lookup, viewer: Module) -> Refusal | None:
    """Why a look-up may give another answer at another time."""
    variables = site.module.settings.variables
    key = found.key_text
    required = not found.is_connection and not found.default and UNKNOWN not in key
    if required and variables is not None and key not in variables:
        reason = f'the Variables file has no "{key}", and a missing key would now fail a task, not the import'
        return Refusal(Cause.MISSING_KEY, reason, "set the Variable, or give it a default")
    source = "AIRFLOW_CONN_" if found.is_connection else "AIRFLOW_VAR_"
    name = source + key.partition(UNKNOWN)[0].upper()
    statement = Site(site.module, site.module.scopes.statement(site.node))
    if change := later_process_change(statement, (name, "AIRFLOW__SECRETS__")):
        reason = f"{change.seen_from(viewer)} changes the environment afterwards, which may hold its value"
        return Refusal(Cause.INPUT_CHANGES, reason, "set up the environment first")
    return supplied_by_test(site) or changed_by_test(*site)


def masking_hazard(site: Site, found: Lookup, viewer: Module, parsed: Module) -> Refusal | None:
    """Why a secret's look-up must stay: a task may pass on a copy that it fetches, in Python or in text."""
    if not secrecy(site.module, found):
        return None
    # Most checks meet no secret, and so load none of these.
    from dagfix_codemods.analysis.effects.other_fetches import leak_of_other_fetch
    from dagfix_codemods.analysis.effects.unmasked_copies import unmasked_copy
    from dagfix_codemods.fixes.templates.fetches_in_text import leak_of_fetch_in_text

    escape = leak_of_other_fetch(site, found, parsed) or unmasked_copy(site, found, parsed)
    place = escape.seen_from(viewer) if escape else leak_of_fetch_in_text(site, found, parsed)
    reason = f'{place} may let "{found.label}" into a log where only this look-up masks it'
    return Refusal(Cause.MASKS_SECRET, reason, "have each task fetch the secret itself") if place else None


def _hazards(movable: Movable, viewer: Module, needed: bool) -> Iterator[Refusal]:
    module, statement = movable.site
    here = movable.site.seen_from(viewer)
    for site in movable.late:
        place = site.seen_from(viewer)
        if When.ISOLATED in when(*site):
            reason = f"{place} is in an isolated task, which sees no module global"
            yield Refusal(Cause.ISOLATED_TASK, reason, "pass it to the task as an argument")
        if site.module.project.layout.is_test(site.module.path):
            yield Refusal(Cause.PATCHED, f"the test at {place} uses it", "have the test set up its own value")
    parent = module.parents[statement]
    if parent is not module.tree and all(
        isinstance(movable_around(module, each), Movable) for each in parent.body
    ):
        reason = f"{here} is in a block that nothing might be left of"
        yield Refusal(Cause.USED_WHILE_PARSING, reason, "remove the block by hand")
    following = (
        parent.body[parent.body.index(movable.statements[-1]) + 1 :][:1] if isinstance(parent, Def) else []
    )
    if any(isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant) for each in following):
        reason = f"the string below {here} could become the docstring of `{parent.name}`"
        yield Refusal(Cause.USED_WHILE_PARSING, reason, "turn that string into a comment")
    calls = calls_made(module, statement)
    for site in calls:
        made = direct_lookup(*site)
        rule = VARIABLE_RULE if made and not made.is_connection else IO_RULE if made or io_of(*site) else None
        if rule and not is_wanted(module, rule, statement.lineno, statement.end_lineno):
            yield Refusal(
                Cause.SILENCED,
                f"{here} would have to move, but {rule} is off for it",
                f"turn {rule} on there",
            )
        if not needed and rule == IO_RULE and not made:
            reason = f"nothing uses the result of {here}, so it may be there for its effect"
            yield Refusal(Cause.DONE_FOR_EFFECT, reason, "delete it, or run it in a task")
    yield from filter(None, [needed_from_statement(module, statement)])
    if check := _check_made(movable, needed):
        reason = f"{check.seen_from(viewer)} checks the value, and can stop the whole file from loading"
        yield Refusal(Cause.DONE_FOR_EFFECT, reason, "make the check in a first task")
    foreign = [site for site in calls if _is_foreign(site)]
    if foreign and not needed:
        reason = f"nothing uses what {foreign[0].seen_from(viewer)} makes, so it may be there for its effect"
        yield Refusal(Cause.DONE_FOR_EFFECT, reason, "delete it if it is dead code")
    can_fail = any(io_of(*site) or _is_required(lookup(*site)) for site in calls)
    if can_fail and (handler := handler_above(movable.site)):
        yield handled_error(handler, viewer)
    late = [read for each in movable.family() for read in each.late]
    yield from filter(None, [swallowed_in_task(movable.site, late, viewer)])
    for site in calls:
        if (kind := secrecy_of_result(*site)) and not lookup(*site):
            yield from _leaks(site, kind, "its secret", viewer)
    if needed and (hook := _hook_before_task(movable)):
        reason = f"{hook} has a hook that runs before the task, and may change what {here} reads"
        yield Refusal(Cause.INPUT_CHANGES, reason, "read it in the task by hand, if the hook leaves it alone")
    if needed and Effect.CLOCK in effects_of(module, statement):
        from dagfix_codemods.fixes.move.clock_order import other_clock_read  # few moves read the clock

        if other := other_clock_read(movable):
            reason = f"{here} and {other.seen_from(viewer)} both read the clock, and must keep their order"
            yield Refusal(Cause.INPUT_CHANGES, reason, "read the clock once, and compute both from that")
    for site, made in lookups_made(module, statement):
        yield from filter(None, [lookup_hazard(site, made, viewer, module)])
        yield from _lookup_hazards(movable, site, made, viewer)
    yield from filter(None, [changed_by_test(module, statement)])
    yield from filter(None, map(checked_as_text, (module, *(site.module for site in movable.late))))


def _check_made(movable: Movable, needed: bool) -> Site | None:
    """A `raise` or `assert` that the statement is there to make.

    A `raise` in a helper that is called for nothing else. Any other is like a missing key.
    """
    for module, function in functions_called(*movable.site):
        raises = (node for node in walk(function) if isinstance(node, (ast.Raise, ast.Assert)))
        if (not needed or _returns_its_argument(module, function)) and (node := next(raises, None)):
            return Site(module, node)
    return None


def _returns_its_argument(module: Module, function: Def) -> bool:
    last = function.body[-1]
    symbol = module.scopes.symbol_of.get(last.value) if isinstance(last, ast.Return) and last.value else None
    return symbol is not None and all(isinstance(binding, ast.arg) for binding in symbol.bindings)


def handled_error(handler: Site, viewer: Module) -> Refusal:
    if isinstance(handler.node, (ast.With, ast.expr)):
        kind = "`with`" if isinstance(handler.node, ast.With) else "decorator"
        reason = f"the {kind} at {handler.seen_from(viewer)} may swallow a failure that would now fail a task"
        return Refusal(Cause.ERROR_IS_HANDLED, reason, "fetch it outside, if it must never be missing")
    reason = f"{handler.seen_from(viewer)} handles a failure here, which would now fail a task instead"
    return Refusal(Cause.ERROR_IS_HANDLED, reason, "pass a default instead of catching the error")


def may_raise(module: Module, statement: ast.stmt) -> bool:
    """Whether a statement takes something from outside, which may be missing or malformed."""
    match statement:
        case ast.Assign(value=ast.Call() as call) | ast.AnnAssign(value=ast.Call() as call):
            if (found := lookup(module, call)) and found.is_json is False:
                return not found.default and found.is_plain
    return (
        not effects_of(module, statement) <= {Effect.PURE, Effect.LOGS, Effect.CLOCK}
        or bool(reads_environment(module, statement))
        or any(lookup(*site) for site in calls_made(module, statement))
    )


def swallowed_in_task(statement: Site, reads: list[Site], viewer: Module) -> Refusal | None:
    """Why a statement that may fail must stay: a task that leads to these reads may swallow its error."""
    for function in call_paths(reads)[0]:
        for role, given in callers(*function):
            # An operator's own constructor may hand the function on to Airflow's.
            is_indirect = role is Role.HOOK or (role is Role.TASK and enclosing_class(*given))
            if is_indirect and may_raise(*statement):
                from dagfix_codemods.analysis.dags import swallowing_tasks  # few tasks are

                if swallowing_tasks.is_given_as_callback(given):
                    return _logged_error(given, viewer)
                if place := swallowing_tasks.swallowing_task(function, given):
                    return swallowed_error(place, viewer)
    return None


def _logged_error(callback: Site, viewer: Module) -> Refusal:
    reason = f"the callback at {callback.seen_from(viewer)} needs it, and Airflow would only log its failure"
    return Refusal(Cause.ERROR_IS_HANDLED, reason, "give it a default, or fetch it in the callback by hand")


def swallowed_error(place: Site, viewer: Module) -> Refusal:
    reason = f"{place.seen_from(viewer)} may catch the error if it is missing, and the task go on"
    return Refusal(Cause.ERROR_IS_HANDLED, reason, "give it a default, or let that error through")


def _is_required(found: Lookup | None) -> bool:
    return found is not None and found.is_plain and not found.default


def _only_makes_value(call: Site) -> bool:
    does = call_does(*call)
    return does is not None and does.effect is Effect.PURE and not does.is_guess


def _is_foreign(call: Site) -> bool:
    """Whether a call goes into another package, or makes one of the project's own objects."""
    module, node = call
    if name := module.qualified(node.func):
        return (
            not _only_makes_value(call)
            and not is_standard(name)
            and not direct_lookup(module, node)
            and not name.endswith("conf.get")
        )
    own = module.defined_as(node.func)
    return own is not None and isinstance(own.node, ast.ClassDef)


@remembered
def _files_reading_late(_: Module, movable: Movable) -> set[str]:
    return {read.module.path for each in movable.family() for read in each.late}


def _lookup_hazards(movable: Movable, site: Site, made: Lookup, viewer: Module) -> Iterator[Refusal]:
    module = movable.module
    readers = _files_reading_late(module, movable)
    near = {module.path, *readers}
    if not made.is_connection and (
        writer := writer_of(module.project, made.key_text, near, at_parse_time=not readers)
    ):
        reason = f'{writer} may set "{made.label}", and would then read back its own value'
        yield Refusal(Cause.VARIABLE_IS_SET, reason, "read it at the top of the task, before it is set")
    kind = secrecy(module, made)
    if kind:
        yield from _leaks(site, kind, f'"{made.label}"', viewer)
    if kind is Secrecy.WHOLE and not readers and not any(each.early for each in movable.family()):
        reason = f'nothing uses "{made.label}", but fetching it makes every task mask its value'
        yield Refusal(Cause.MASKS_SECRET, reason, "delete the line if no task can print that value")


@remembered
def masks_for_importers(module: Module) -> bool:
    """Whether a module's top level fetches a secret that cannot move, and so masks it for all importers."""
    for call, found, _ in parse_time_work(module):
        if isinstance(found, Lookup) and secrecy(module, found) and not module.scopes.function(call):
            movable = movable_around(module, call)
            if isinstance(movable, Refusal) or hazard(module, movable, True):
                return True
    return False


def _leaks(site: Site, kind: Held, what: str, viewer: Module) -> Iterator[Refusal]:
    if escape := leak([site], kind):
        reason = f"{escape.seen_from(viewer)} may pass {what} on to another task, which would not mask it"
        yield Refusal(Cause.SECRET_TO_XCOM, reason, "have each task fetch the secret itself")


def _hook_before_task(movable: Movable) -> str | None:
    """A file whose tasks run code between the parse and their own body, which may change what is read."""
    project, path = movable.module.project, movable.module.path
    effects = effects_of(*movable.site)
    sees_process = (Effect.CONNECTS in effects or reads_environment(*movable.site)) and any(
        project.imports.meet(path, other) for other in files_changing_process(project)
    )
    if not (Effect.READS in effects or sees_process or setter_named_near(movable.site)):
        return None
    hooked = project.containing(*_HOOKS)
    near = (other for other in hooked if project.imports.meet(path, other) or other in policy_files(project))
    users = project.live_modules([path, *sorted(project.imports.dependents(path))])
    return next(near, None) or next((user.path for user in users if _has_rendered_callable(user)), None)


@remembered
def _has_rendered_callable(module: Module) -> bool:
    """Whether a file gives a task a function that Airflow may call to render a field, before the task runs.

    It is called with the keywords `context` and `jinja_env`, so it must take them.
    """
    for given in (each for call in module.scopes.calls for each in call.keywords):
        if type(given.value) not in (ast.Lambda, ast.Name, ast.Attribute, ast.Call):
            continue
        home, value = module.value_of(given.value) or (module, given.value)
        if isinstance(value, ast.Call) and home.qualified(value.func) == "functools.partial" and value.args:
            value = value.args[0]
        function = (home.defined_as(value) or Site(home, value)).node
        taken = function.args if isinstance(function, Function) else None
        fits = taken and (taken.kwarg or any(a.arg == "jinja_env" for a in (*taken.args, *taken.kwonlyargs)))
        if fits and given.arg != "python_callable" and not is_callback_argument(given.arg or ""):
            return True
    return False
