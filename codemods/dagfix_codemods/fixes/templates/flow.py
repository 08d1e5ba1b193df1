"""Follows a piece of text from where it is made to every operator field where it ends.

The question is whether a template could take the text's place: so every step on the way must
pass it on without looking at it.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dagfix_codemods.airflow.names import DAG_DECORATOR
from dagfix_codemods.airflow.pod_models import model_attribute
from dagfix_codemods.analysis.dags.operators import Operator, decorated_operator, operator_of
from dagfix_codemods.analysis.index.calls import (
    CACHE_DECORATORS,
    Callee,
    callee,
    decorator_names,
    enclosing_class,
    find_method,
    is_overridden,
    is_self,
    is_super_call,
    last_name,
    operator_name,
    parameter,
    task_kind,
    task_kind_of,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.control_flow import in_loop, runs_before
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.timing.callers import callers, has_unseen_callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import NEVER, When, when
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.containers import ANY, Keys, container_moves, key_taken
from dagfix_codemods.analysis.values.evaluate import Value, builder_around, known_text, resolve
from dagfix_codemods.analysis.values.kinds import kind_of
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.obstacles import obstacle
from dagfix_codemods.fixes.templates.default_arguments import takers
from dagfix_codemods.libraries.calls import Kind
from dagfix_codemods.model import Refusal

_MAX_DEPTH = 12
#: How often one expression is visited with different text around the value, as in a loop that appends.
_MAX_LAPS = 2
#: The same outside loops, past which the walk gives up. Constants built from each other double it at each.
_MAX_SURROUNDINGS = 64
_UNPACKS = (*(f"builtins.{name}" for name in ("list", "tuple", "dict", "len")), "join", "extend", "update")


class OpenCall(NamedTuple):
    """A call that the value went into, and comes back out of."""

    call: Site
    function: Def
    #: The operator that is being constructed.
    operator: Operator | None


class Held(NamedTuple):
    """Where the text is within the value of an expression."""

    #: The way down through dicts and lists to the string.
    keys: Keys = ()
    before: str = ""
    after: str = ""
    frames: tuple[OpenCall, ...] = ()
    #: What `after` was when an expression last added to it, and that expression.
    ended_by: tuple[str, Site] | None = None
    #: The only text around it is a separator, which a list of one item lacks.
    may_be_bare: bool = False

    @property
    def is_whole(self) -> bool:
        return not self.keys and (self.may_be_bare or not (self.before + self.after).replace(UNKNOWN, ""))


class Sink(NamedTuple):
    call: Site
    #: None for a call of a `@task`.
    operator: Operator | None
    field: str
    held: Held
    #: The `@task` that is called, and the position or keyword of the argument.
    task: tuple[Site, int | str] | None = None
    #: One of the project's own constructors stored it, so Airflow's never sees it.
    stored_by_project: bool = False


_Step = tuple[Site, Held] | Sink | Refusal


def follow(
    start: Site, viewer: Module, handled: Callable[[Site], bool | Refusal], frames: tuple[OpenCall, ...] = ()
) -> list[Sink] | Refusal:
    """The operator fields that a value ends in, or why it cannot be followed.

    `handled` says whether a read of a name is taken care of in another way, or why it is not.

    With `frames`, the text is followed out of its function to that one call only.
    """
    sinks: list[Sink] = []
    ends: Iterator[Sink | Refusal] = trace(
        [At(*start, Held(frames=frames))], _Walker(viewer, handled).advance
    )
    for end in ends:
        if isinstance(end, Refusal):
            return end
        sinks.append(end)
    return sinks


class _Walker:
    def __init__(self, viewer: Module, handled: Callable[[Site], bool | Refusal]) -> None:
        self.viewer, self.handled = viewer, handled
        self._laps: dict[tuple[Site, Keys, tuple[OpenCall, ...]], set[tuple[str, str]]] = {}

    def advance(self, at: At[Held], step: Step) -> Iterator[At[Held] | Sink | Refusal]:
        for result in self._take(at.site, at.held, step):
            if isinstance(result, Refusal):
                yield _in_constructor(at.site, at.held, self.viewer) or result
            elif isinstance(result, Sink):
                yield result
            elif len(result[1].keys) > _MAX_DEPTH or len(result[1].frames) > _MAX_DEPTH:
                yield obstacle(result[0], self.viewer)
            else:
                reached, held = result
                seen = self._laps.setdefault((reached, held.keys, held.frames), set())
                if len(seen) >= _MAX_SURROUNDINGS:
                    reason = (
                        f"{reached.seen_from(self.viewer)} builds text from it in too many ways to follow"
                    )
                    yield Refusal(Cause.USED_WHILE_PARSING, reason, "build that text inside the task")
                elif len(seen) < _MAX_LAPS or not in_loop(*reached):
                    seen.add((held.before, held.after))
                    yield At(*reached, held)

    def _take(self, site: Site, held: Held, step: Step) -> Iterator[_Step]:
        module, node = site
        if not held.keys and (built := builder_around(module, node)):
            whole, parts = built
            for at in (i for i, part in enumerate(parts) if part is node):
                before = "".join(known_text(module, part) for part in parts[:at])
                after = "".join(known_text(module, part) for part in parts[at + 1 :])
                longer = held._replace(
                    before=before + held.before,
                    after=held.after + after,
                    may_be_bare=held.may_be_bare and not (before + after).replace(UNKNOWN, ""),
                )
                ended_by = (longer.after, Site(module, whole)) if after else held.ended_by
                yield Site(module, whole), longer._replace(ended_by=ended_by)
            return
        if held.keys and _is_unrendered_view(module, node):
            reason = f"{site.seen_from(self.viewer)} holds it in a view, which Airflow does not render"
            yield Refusal(Cause.NOT_RENDERED, reason, "pass a dict or a list")
            return
        if (moves := container_moves(module, node, step, held.keys)) is not None:
            for move in moves:
                now = held._replace(keys=move.keys)
                if move.separator is not None:
                    around = f"{UNKNOWN}{move.separator}", f"{move.separator}{UNKNOWN}"
                    now = now._replace(
                        before=around[0] + held.before,
                        after=held.after + around[1],
                        may_be_bare=now.is_whole and not _has_two_items(module, node),
                    )
                if move.stored:
                    yield from self._stored(Site(module, move.node), now, site)
                else:
                    yield Site(module, move.node), now
            return
        there = Site(module, step.node)
        match step:
            case Step(To.SAME):
                yield there, held
            case Step(To.TESTED, ast.BoolOp()) if not held.is_whole:
                return  # the text around it makes it true either way
            case Step(To.METHOD, ast.Call(_, []), "strip") if _is_padded(held):
                yield there, held._replace(after=held.after.rstrip())
            case Step(To.ASSIGNED, ast.arg()):
                yield from self._default(site, step.node, held)
            case Step(To.ASSIGNED):
                yield from self._stored(there, held, site)
            case Step(To.ADDED, target) if not held.keys and kind_of(module, target) is Kind.DATA:
                yield obstacle(site, self.viewer)  # a list takes the text's characters
            case Step(To.ADDED, ast.Name()) if isinstance(module.parents[node].op, (ast.Add, ast.BitOr)):
                yield from self._stored(
                    there, held if held.keys else _appended(module, step.node, held), site
                )
            case Step(To.RETURNED):
                yield from self._returned(site, held)
            case Step(To.UNPACKED, ast.Call(), "**") if held.keys and isinstance(held.keys[0], str):
                yield from self._passed(there, held.keys[0], held._replace(keys=held.keys[1:]), site)
            case Step(To.ARGUMENT, _, int() | str() as passed_as):
                yield from self._passed(there, passed_as, held, site)
            case Step(To.DROPPED):
                return
            case _:
                yield obstacle(site, self.viewer)

    def _stored(self, target: Site, held: Held, value: Site) -> Iterator[_Step]:
        module, node = target
        operator = held.frames[-1].operator if held.frames else None
        if isinstance(node, ast.Name):
            yield from self._reads(module, module.scopes.symbol_of[node], held, node)
        elif isinstance(node, ast.Attribute) and is_self(module, node.value) and operator:
            yield Sink(_construction(held), operator, node.attr, held, stored_by_project=True)
        elif (
            isinstance(node, ast.Tuple)
            and held.keys
            and not any(isinstance(e, ast.Starred) for e in node.elts)
        ):
            for position, item in enumerate(node.elts):
                if held.keys[0] in (position, ANY):
                    yield from self._stored(Site(module, item), held._replace(keys=held.keys[1:]), value)
        else:
            yield obstacle(value, self.viewer)

    def _reads(self, module: Module, symbol: Symbol, held: Held, binding: ast.AST) -> Iterator[_Step]:
        known = uses(module, symbol)
        if known.hidden or isinstance(symbol.scope.node, ast.ClassDef):
            yield known.hidden or obstacle(Site(module, binding), self.viewer)
        home = module.scopes.function(binding)
        if symbol.scope is module.scopes.top:
            held = held._replace(frames=())
        for site in _reads_reaching(module, symbol, held.keys):
            local = site.module is module and module.scopes.function(site.node) is home
            if (local and _precedes(module, site.node, binding)) or (verdict := self.handled(site)) is True:
                continue
            time = When.PARSE if local else when(*site)
            if time & ~When.OUTSIDE == When.PARSE or time == NEVER:
                yield site, held
            else:
                yield verdict or self._read_later(site, time)
        for other in symbol.bindings:
            grown = module.parents[other]
            if (
                isinstance(grown, ast.AugAssign)
                and other is not binding
                and not _precedes(module, other, binding)
            ):
                if not isinstance(grown.op, (ast.Add, ast.BitOr)):
                    yield obstacle(Site(module, other), self.viewer)
                elif not held.keys:
                    longer = held._replace(after=held.after + known_text(module, grown.value))
                    yield from (
                        (site, longer) for site in known.reads if not _precedes(module, site.node, other)
                    )

    def _read_later(self, site: Site, time: When) -> Refusal:
        place = site.seen_from(self.viewer)
        if time & (When.PARSE | When.UNKNOWN):
            reason = f"{place} uses it in a function that may run both while parsing and later"
            return Refusal(Cause.UNKNOWN_TIMING, reason, "pass the value to that function as an argument")
        reason = f"{place} uses it in Python at run time, where a template would stay text"
        return Refusal(Cause.USED_IN_PYTHON, reason, "look it up inside the task")

    def _returned(self, site: Site, held: Held) -> Iterator[_Step]:
        module, node = site
        function = module.scopes.function(node)
        assert function is not None
        if held.frames and held.frames[-1].function is function:
            yield held.frames[-1].call, held._replace(frames=held.frames[:-1])
            return
        harmless = {"builtins.staticmethod", *(() if held.keys else CACHE_DECORATORS)}
        if isinstance(function, ast.Lambda) or not set(decorator_names(module, function)) <= harmless:
            yield obstacle(site, self.viewer)
        found = callers(module, function)
        if not found or has_unseen_callers(module, function):
            reason = (
                f"{site.seen_from(self.viewer)} returns it from a function that other code may call later"
            )
            yield Refusal(Cause.UNKNOWN_TIMING, reason, "look it up inside the task")
        for role, caller in found:
            time = when(*caller)
            if role is Role.CALL and isinstance(caller.node, ast.Call) and time & ~When.OUTSIDE == When.PARSE:
                yield caller, held._replace(frames=())
            else:
                yield self._read_later(caller, time | When.UNKNOWN)

    def _default(self, site: Site, landing: ast.arg, held: Held) -> Iterator[_Step]:
        module = site.module
        function = module.parents[module.parents[landing]]
        if isinstance(function, ast.Lambda) or function.decorator_list or function.name == "__init__":
            yield obstacle(site, self.viewer)
        yield from self._reads(module, module.scopes.symbol_of[landing], held._replace(frames=()), landing)

    def _passed(self, call: Site, passed_as: int | str, held: Held, value: Site) -> Iterator[_Step]:
        module, node = call
        func, mapping = node.func, ""
        if isinstance(func, ast.Attribute) and func.attr in ("partial", "expand"):
            mapping, func = func.attr, func.value
            if mapping == "expand" and not held.keys:
                yield obstacle(value, self.viewer)
            held = held._replace(keys=held.keys[1:]) if mapping == "expand" else held
        while isinstance(func, ast.Call) and last_name(func.func) in ("override", "partial"):
            func = getattr(func.func, "value", func.func)
        own = module.defined_as(func)
        if own and isinstance(own.node, Def) and task_kind_of(*own):
            if not task_kind(own.module, own.node.decorator_list[0]):  # one above `@task` sees the arguments
                yield obstacle(value, self.viewer)
            yield Sink(call, None, "op_args", held._replace(keys=(ANY, *held.keys)), task=(own, passed_as))
        elif (decorated := decorated_operator(module, node)) and isinstance(passed_as, str):
            yield Sink(call, decorated, passed_as, held)
        elif attribute := model_attribute(module.qualified(func), passed_as):
            yield call, held._replace(keys=(attribute, *held.keys))
        elif passed_as == "default_args" and held.keys and (tasks := takers(call, held.keys[0])):
            inner = held._replace(keys=held.keys[1:])
            yield from (Sink(site, taker, str(held.keys[0]), inner) for site, taker in tasks)
        elif operator := operator_of(module, func):
            yield from self._constructed(call, operator, list(operator.own), passed_as, held, value)
        elif is_super_call(getattr(func, "value", func)) and last_name(func) == "__init__":
            yield from self._to_base(call, passed_as, held, value)
        elif (target := callee(module, node)) and not (
            mapping or operator_name(module, node) or is_overridden(module, node)
        ):
            yield from self._entered(call, target, passed_as, held, value, None)
        elif name := operator_name(module, node):
            place = call.seen_from(self.viewer)
            reason = f"{place} passes it to {last_name(func) or name}, whose rendering dagfix does not know"
            yield Refusal(
                Cause.UNKNOWN_OPERATOR, reason, f"if `{passed_as}` is in its template_fields, use a template"
            )
        else:
            yield obstacle(value, self.viewer)

    def _to_base(self, call: Site, passed_as: int | str, held: Held, value: Site) -> Iterator[_Step]:
        operator = held.frames[-1].operator if held.frames else None
        owner = Site(call.module, enclosing_class(*call))
        if operator is None or owner not in operator.own:
            yield obstacle(value, self.viewer)
            return
        rest = list(operator.own[operator.own.index(owner) + 1 :])
        yield from self._constructed(call, operator, rest, passed_as, held, value)

    def _constructed(
        self,
        call: Site,
        operator: Operator,
        classes: list[Site],
        passed_as: int | str,
        held: Held,
        value: Site,
    ) -> Iterator[_Step]:
        if init := find_method(classes, "__init__"):
            yield from self._entered(call, Callee(*init, bound=True), passed_as, held, value, operator)
        elif isinstance(passed_as, str):
            yield Sink(
                _construction(held) if classes != list(operator.own) else call, operator, passed_as, held
            )
        else:
            yield obstacle(value, self.viewer)

    def _entered(
        self,
        call: Site,
        target: Callee,
        passed_as: int | str,
        held: Held,
        value: Site,
        operator: Operator | None,
    ) -> Iterator[_Step]:
        landing = parameter(target, passed_as)
        signature = target.function.args
        rebuilt = DAG_DECORATOR in decorator_names(target.module, target.function)
        if landing is None or rebuilt or unknown_decorators(target.module, target.function):
            yield obstacle(value, self.viewer)
            return
        keys = held.keys
        if landing in (signature.kwarg, signature.vararg):
            keys = (passed_as if landing is signature.kwarg else ANY, *keys)
        inside = held._replace(keys=keys, frames=(*held.frames, OpenCall(call, target.function, operator)))
        symbol = target.module.scopes.symbol_of[landing]
        yield from self._reads(target.module, symbol, inside, target.function.body[0])


def _in_constructor(site: Site, held: Held, viewer: Module) -> Refusal | None:
    operator = held.frames[-1].operator if held.frames else None
    if operator is None:
        return None
    reason = f"the constructor of {operator.name} reads it before it is rendered ({site.seen_from(viewer)})"
    return Refusal(
        Cause.READ_UNRENDERED, reason, "store the argument as it is, and read the field in `execute`"
    )


def _construction(held: Held) -> Site:
    """The call that makes the operator whose constructors the value is in."""
    frames = held.frames
    while len(frames) > 1 and frames[-2].operator is frames[-1].operator:
        frames = frames[:-1]
    return frames[-1].call


def _precedes(module: Module, node: ast.AST, binding: ast.AST) -> bool:
    """Whether a node has run for the last time before a name is bound."""
    if not isinstance(binding, ast.Name) or isinstance(binding.ctx, ast.Load) or in_loop(module, binding):
        return False
    statement = module.scopes.statement(binding)
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return False
    if module.scopes.symbol_of[binding].scope is not module.scopes.scope(binding):
        return False
    return _is_within(module, node, statement) or runs_before(module, node, statement)


def _is_within(module: Module, node: ast.AST, statement: ast.stmt) -> bool:
    return any(above is statement for above, _ in module.scopes.ancestors(node))


@remembered
def _reads_by_key(module: Module, symbol: Symbol) -> dict[str | int | None, list[Site]]:
    """A name's reads. One that only takes an item while parsing is under that key, and the rest under ANY."""
    reads = defaultdict(list)
    for site in uses(module, symbol).reads:
        key = key_taken(*site)
        reads[key if key is not ANY and when(*site) & ~When.OUTSIDE == When.PARSE else ANY].append(site)
    return reads


def _reads_reaching(module: Module, symbol: Symbol, keys: Keys) -> list[Site]:
    """The reads of a name that may lead to the part at `keys`. A table of many keys has many others."""
    if not keys or not isinstance(keys[0], str):
        return uses(module, symbol).reads
    by_key = _reads_by_key(module, symbol)
    return [*by_key.get(keys[0], ()), *by_key.get(ANY, ())]


def _appended(module: Module, target: ast.Name, held: Held) -> Held:
    earlier = [
        b
        for b in module.scopes.symbol_of[target].bindings
        if b is not target and _precedes(module, b, target)
    ]
    values = [
        getattr(module.parents[b], "value", None)
        for b in sorted(earlier, key=lambda b: getattr(b, "lineno", 0))
    ]
    before = "".join(known_text(module, value) if value else UNKNOWN for value in values)
    return held._replace(before=(before or UNKNOWN) + held.before)


def _has_two_items(module: Module, joined: ast.expr) -> bool:
    items = getattr(resolve(Value(module, joined)).node, "elts", ())
    return sum(not isinstance(item, ast.Starred) for item in items) > 1


def _is_padded(held: Held) -> bool:
    """Whether known text stands on both sides, so that stripping the string cannot touch ours."""
    return (
        not held.keys
        and not held.may_be_bare
        and all(side.replace(UNKNOWN, "").strip() for side in (held.before, held.after))
    )


def _is_unrendered_view(module: Module, node: ast.expr) -> bool:
    """Whether a node is a view or a generator.

    Airflow renders what is in a dict, list, tuple or set, and in nothing else.
    """
    called = (module.qualified(node.func) or last_name(node.func)) if isinstance(node, ast.Call) else ""
    is_view = called in ("values", "items", "types.MappingProxyType") or isinstance(node, ast.GeneratorExp)
    return is_view and not _is_only_unpacked(module, node)


def _is_only_unpacked(module: Module, node: ast.AST) -> bool:
    def advance(at: At[None], step: Step) -> Iterator[At[None] | Step]:
        match step:
            case Step(To.ASSIGNED, ast.Name() as name):
                yield from (
                    At(*read, None) for read in uses(at.module, at.module.scopes.symbol_of[name]).reads
                )
            case Step(To.UNPACKED | To.LOOPED | To.ITEM | To.METHOD):
                return
            case Step(To.ARGUMENT, call) if (
                at.module.qualified(call.func) or last_name(call.func)
            ) in _UNPACKS:
                return
            case _:
                yield step

    return not any(trace([At(module, node, None)], advance))
