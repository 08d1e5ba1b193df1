"""Steps through the body of a `@dag` function, in the small part of Python that is known to build a DAG.

That is: tasks with plain arguments, edges with no cycle, groups, helpers, and loops over literals.
Whether an operator or a function takes its arguments is for `known_arguments` to say.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

from dagfix_codemods.airflow.argument_values import (
    COMMON_TRIGGER_RULES,
    is_accepted,
    is_checked,
    takes_any_value,
)
from dagfix_codemods.airflow.arguments import signature
from dagfix_codemods.airflow.constructor_checks import checked_keywords
from dagfix_codemods.airflow.names import TASK_GROUP_DECORATOR, is_isolated
from dagfix_codemods.airflow.operators import is_scheduling_field
from dagfix_codemods.analysis.dags.dags import Dag
from dagfix_codemods.analysis.dags.operators import Operator, decorated_operator, operator_of
from dagfix_codemods.analysis.dags.tasks import Task, task_made
from dagfix_codemods.analysis.index.calls import (
    Callee,
    callee,
    class_called,
    decorator_names,
    defaults,
    is_self,
    is_super_call,
    last_name,
    parameter,
    task_kind_of,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.control_flow import is_conditional
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.fixes.add_dag.known_arguments import base_operator, own_constructors
from dagfix_codemods.libraries.calls import Effect, Kind
from dagfix_codemods.regex import regex

_TASK_KINDS = ("python", "branch", "short_circuit", "sensor")
_TEXT_METHODS = ("lower", "upper", "strip", "title")
_UNITS = {0, "weeks", "days", "hours", "minutes", "seconds"}
_ID = regex(r"[\w-]{1,100}")
_MAX_STEPS, _MAX_DEPTH = 5000, 20


class _Tasks(NamedTuple):
    """An operator, a task's result or a group, as the numbers of the tasks that it stands for."""

    numbers: frozenset[int]
    is_result: bool = False


class Doubt(NamedTuple):
    site: Site
    #: It is known to fail, and not merely beyond the interpreter.
    is_sure: bool = False


class _DoubtError(Exception):
    pass


class _FailureError(_DoubtError):
    pass


#: A value that is no task, and of which nothing else is known. It can only be handed on.
_OPAQUE = object()


def first_doubt(module: Module, function: Def, dags: list[Dag]) -> Doubt | None:
    """The first piece of the function's code that is not known to succeed."""
    run = _DryRun()
    if unsure := next((node for node in walk(function) if _may_be_unbound(module, node)), None):
        return Doubt(Site(module, unsure))
    try:
        for default in defaults(function.args).values():
            if not is_accepted("params", {"default": run.value(module, default)}):  # each becomes a param
                raise _DoubtError(module, default)
        for dag in dags:
            run.check_dag(dag)
        run.call(Callee(module, function, bound=False), {}, _OPAQUE)
        TopologicalSorter(run.upstream).prepare()
    except _DoubtError as doubt:
        return Doubt(Site(*doubt.args), isinstance(doubt, _FailureError))
    except CycleError:
        return Doubt(Site(module, function), is_sure=True)
    return None


def _may_be_unbound(module: Module, node: ast.AST) -> bool:
    """Whether a node reads a global that only a branch binds, as under `if TYPE_CHECKING`."""
    symbol = module.scopes.symbol_of.get(node) if isinstance(node, ast.Name) else None
    is_global = symbol is not None and symbol.scope is module.scopes.top
    return bool(symbol and is_global and all(is_conditional(module, each) for each in symbol.bindings))


def _has_known_decorators(module: Module, function: Def) -> bool:
    """Whether every Airflow of the project has them, whatever its providers."""
    kinds = (None, *_TASK_KINDS, *(("bash",) if module.settings.at_least(2, 9) else ()))
    return task_kind_of(module, function) in kinds and not unknown_decorators(module, function)


def _tasks_in(value: object) -> Iterator[int]:
    if isinstance(value, _Tasks):
        yield from value.numbers
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tasks_in(item)


def _unused(name: object, group: tuple[str, ...], taken: list[tuple[str, ...]]) -> object:
    """The id that Airflow gives a decorated task or group, with a number if its own is taken."""
    numbered = (f"{name}__{number}" for number in count(1))
    return next(each for each in chain([name], numbered) if (*group, each) not in taken)


class _DryRun:
    """An interpreter for a `@dag` function's body. Literals stand for themselves, and a tuple for a list."""

    def __init__(self) -> None:
        self.upstream: defaultdict[int, set[int]] = defaultdict(set)
        self.names: dict[Symbol | None, Any] = {}
        #: The full id of each task so far.
        self.ids: list[tuple[str, ...]] = []
        self.groups: list[tuple[str, ...]] = []
        self.group: tuple[str, ...] = ()
        self.steps = self.depth = 0

    def check_dag(self, dag: Dag) -> None:
        for name, (home, node, _) in dag.arguments.items.items():
            is_judged_later = name == "default_args" and dag.default_args.complete
            if not (is_judged_later or takes_any_value(name) or is_accepted(name, self.value(home, node))):
                raise _DoubtError(home, node)

    def call(self, target: Callee, given: dict[ast.arg | None, Any], missing: object = None) -> Any:
        module, function, _ = target
        self.depth += 1
        if self.depth > _MAX_DEPTH or function.args.vararg or function.args.kwarg:
            raise _DoubtError(module, function)
        usual = defaults(function.args)
        for each in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs):
            if each not in given and not missing and each not in usual:
                raise _DoubtError(module, function)
            value = given[each] if each in given else missing or self.value(module, usual[each])
            self.names[module.scopes.symbol_of[each]] = value
        *body, last = function.body
        self.run(module, body if isinstance(last, ast.Return) else function.body)
        result = self.value(module, last.value) if isinstance(last, ast.Return) and last.value else None
        self.depth -= 1
        return result

    def run(self, module: Module, body: list[ast.stmt]) -> None:
        symbols = module.scopes.symbol_of
        for statement in body:
            match statement:
                case ast.Pass():
                    pass
                case ast.Expr(value):
                    self.value(module, value)
                case ast.Assign([ast.Name() as name], ast.expr() as value) | ast.AnnAssign(
                    ast.Name() as name, _, ast.expr() as value
                ):
                    self.names[symbols[name]] = self.value(module, value)
                case ast.FunctionDef() if _has_known_decorators(module, statement):
                    options = (k.value for d in statement.decorator_list for k in getattr(d, "keywords", ()))
                    for each in (*options, *defaults(statement.args).values()):
                        self.value(module, each)
                    self.names[symbols[statement]] = _OPAQUE
                case ast.For(ast.Name() as name, looped, inner, []):
                    for item in self.items(module, looped):
                        self.names[symbols[name]] = item
                        self.run(module, inner)
                case ast.With([ast.withitem(ast.Call(func) as call, ast.Name() | None as alias)], inner) if (
                    module.qualified(func) == "airflow.TaskGroup"
                ):
                    with self.in_group(Site(module, call), self.group_id(module, call)) as members:
                        self.run(module, inner)
                    if alias:
                        self.names[symbols[alias]] = _Tasks(frozenset(members))
                case _:
                    raise _DoubtError(module, statement)

    @contextmanager
    def in_group(self, site: Site, name: object, *, is_renamed: bool = False) -> Iterator[list[int]]:
        """Enters a task group, and yields the list of its members.

        A `@task_group` gets another id if its own is taken.
        """
        outer, first, members = self.group, len(self.ids), list[int]()
        self.group = self.new_id(site, _unused(name, self.group, self.groups) if is_renamed else name)
        self.groups.append(self.group)
        yield members
        self.group = outer
        members += range(first, len(self.ids))

    def group_id(self, module: Module, head: ast.expr) -> object:
        """The id that a group is given, if its other arguments are known to pass."""
        given = self.arguments(module, head) if isinstance(head, ast.Call) else {}
        if not given.keys() <= {0, "group_id", "tooltip"} or not all(type(v) is str for v in given.values()):
            raise _DoubtError(module, head)
        return given.get(0, given.get("group_id"))

    def new_id(self, site: Site, name: object) -> tuple[str, ...]:
        full = (*self.group, str(name))
        if not isinstance(name, str) or not _ID.fullmatch(name):
            raise _DoubtError(*site)
        if full in (*self.ids, *self.groups):
            raise _FailureError(*site)
        return full

    def items(self, module: Module, node: ast.expr) -> list[Any]:
        value = self.value(module, node)
        if not isinstance(value, (list, dict, str)):
            raise _DoubtError(module, node)
        return list(value)

    def value(self, module: Module, node: ast.expr) -> Any:
        self.steps += 1
        match node if self.steps < _MAX_STEPS else None:
            case ast.Constant(value):
                return value
            case ast.Lambda():
                return _OPAQUE
            case ast.List(items) | ast.Tuple(items):
                return [self.value(module, item) for item in items]
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                pairs = zip(filter(None, keys), values, strict=True)
                return {self.value(module, key): self.value(module, item) for key, item in pairs}
            case ast.ListComp(item, [ast.comprehension(ast.Name() as name, looped, [])]):
                made = []
                for each in self.items(module, looped):
                    self.names[module.scopes.symbol_of[name]] = each
                    made.append(self.value(module, item))
                return made
            case ast.JoinedStr(values):
                parts = [self.value(module, part) for part in values]
                return "".join(map(str, parts)) if all(isinstance(p, (str, int)) for p in parts) else _OPAQUE
            case ast.FormattedValue(inner, -1, None):
                return self.value(module, inner)
            case ast.BinOp(left, operator, right):
                return self.combine(
                    Site(module, node), self.value(module, left), operator, self.value(module, right)
                )
            case ast.Subscript(owner, index):
                whole, key = self.value(module, owner), self.value(module, index)
                if isinstance(whole, _Tasks) and whole.is_result and isinstance(key, str):
                    return _Tasks(whole.numbers)  # Airflow maps only over a whole result
                items_by_key = dict(enumerate(whole)) if isinstance(whole, list) else whole
                if isinstance(items_by_key, dict) and isinstance(key, (str, int)):
                    if key not in items_by_key:
                        raise _FailureError(module, node)
                    return items_by_key[key]
            case ast.Name() if module.scopes.symbol_of.get(node) in self.names:
                return self.names[module.scopes.symbol_of[node]]
            case ast.Name() | ast.Attribute():
                return self.outer_name(module, node)
            case ast.Call() as call:
                return self.result_of(module, call)
        raise _DoubtError(module, node)

    def outer_name(self, module: Module, node: ast.expr) -> Any:
        name, found = module.qualified(node), module.definition(node)
        if (
            name.startswith("airflow.")
            and last_name(node).isupper()
            and last_name(node).lower() in COMMON_TRIGGER_RULES
        ):
            return last_name(node).lower()
        if name and isinstance(node, ast.Name):
            return _OPAQUE
        if found and not found.symbol.scope.parent:
            home, made, _ = resolve(Value(module, node))
            is_plain = kind_of(module, node) in (Kind.TEXT, Kind.PATH, Kind.LOGGER)
            if module.defined_as(node) or (is_plain and not isinstance(made, ast.Constant)):
                return _OPAQUE
            # A global that holds a task holds another DAG's.
            if not isinstance(made, (ast.Name, ast.Attribute)):
                value = self.value(home, made)
                if not list(_tasks_in(value)):
                    return value
        raise _DoubtError(module, node)

    def combine(self, site: Site, left: Any, operator: ast.operator, right: Any) -> Any:
        match left, operator, right:
            case _, ast.RShift() | ast.LShift(), _:
                self.connect(site, *((left, right) if isinstance(operator, ast.RShift) else (right, left)))
                return right
            case (str(), ast.Add(), str()) | (int(), ast.Add(), int()):
                return left + right
            case int(), ast.Mult(), int():
                return left * right
        raise _DoubtError(*site)

    def connect(self, site: Site, before: object, after: object) -> None:
        ends = [each for side in (before, after) for each in (side if isinstance(side, list) else [side])]
        are_tasks = all(isinstance(each, _Tasks) and each.numbers for each in ends)
        if not are_tasks or (isinstance(before, list) and isinstance(after, list)):
            raise _DoubtError(*site)
        for number in _tasks_in(after):
            self.upstream[number].update(_tasks_in(before))

    def arguments(self, module: Module, call: ast.Call) -> dict[int | str, Any]:
        values: list[Any] = []
        for each in call.args:
            values += (
                self.items(module, each.value) if type(each) is ast.Starred else [self.value(module, each)]
            )
        given: dict[int | str, Any] = {**dict(enumerate(values))}
        for keyword in call.keywords:
            if keyword.arg in (None, "dag", "task_group", "parent_group", "prefix_group_id"):
                raise _DoubtError(module, keyword.value)
            given[keyword.arg or ""] = self.value(module, keyword.value)
        return given

    def result_of(self, module: Module, call: ast.Call) -> Any:
        site, name = Site(module, call), module.qualified(call.func)
        own = module.defined_as(call.func)
        if (
            own
            and module.scopes.function(own.node)
            and own.module.scopes.symbol_of[own.node] not in self.names
        ):
            raise _DoubtError(*site)
        if task := task_made(module, call):
            return self.add_task(task, call)
        given = self.arguments(module, call)
        values = list(given.values())
        if own and (target := callee(module, call)) and target.function is own.node:
            bound = {parameter(target, key): value for key, value in given.items()}
            if not own.node.decorator_list:
                return self.call(target, bound)
            if decorator_names(*own) == [TASK_GROUP_DECORATOR]:
                [decorator] = own.node.decorator_list
                group_id = self.group_id(own.module, decorator) or own.node.name
                with self.in_group(site, group_id, is_renamed=True) as members:
                    result = self.call(target, bound)
                return _Tasks(frozenset(members)) if result is None else result
        elif name.startswith("airflow.") and name.endswith(".chain") and not call.keywords:
            for before, after in pairwise(values):
                self.connect(site, before, after)
            return None
        elif isinstance(call.func, ast.Attribute) and call.func.attr in _TEXT_METHODS and not given:
            if isinstance(text := self.value(module, call.func.value), str):
                return getattr(text, call.func.attr)()
        elif name == "builtins.range" and len(values) == 1 and values[0] in range(_MAX_STEPS):
            return list(range(values[0]))
        elif name == "datetime.timedelta" and given.keys() <= _UNITS and all(type(v) is int for v in values):
            return timedelta()
        elif name in ("datetime.datetime", "pendulum.datetime"):
            if name.startswith("pendulum") and given.get("tz") == "UTC":
                del given["tz"]
            with suppress(TypeError, ValueError, OverflowError):
                numbered = [value for key, value in given.items() if isinstance(key, int)]
                return datetime(*numbered, **{k: v for k, v in given.items() if isinstance(k, str)})
        elif (does := call_does(module, call)) and does.effect is Effect.LOGS and not does.is_guess:
            return _OPAQUE
        raise _DoubtError(*site)

    def add_task(self, task: Task, last: ast.Call) -> _Tasks:
        module, inputs, name = task.module, list[int](), None
        if is_isolated(task.kind):  # its constructor needs a program or a package
            raise _DoubtError(module, last)
        call: object = last
        while isinstance(call, ast.Call):
            given, method = self.arguments(module, call), getattr(call.func, "attr", "")
            can_map = (isinstance(v, (list, dict)) or getattr(v, "is_result", False) for v in given.values())
            is_unfinished = call is last and method in ("partial", "override")
            if is_unfinished or (method == "expand" and not (given and all(can_map))):
                raise _DoubtError(module, call)
            inputs += _tasks_in(given)
            name = given.get("task_id", name)
            call = getattr(call.func, "value", None)
        self.check_task(task)
        if task.function and task_kind_of(*task.function):
            stated = task.arguments.items.get("task_id")
            name = name or (self.value(*stated[:2]) if stated else task.function.node.name)
            name = _unused(name, self.group, self.ids)
        self.ids.append(self.new_id(Site(module, last), name))
        self.upstream[len(self.ids) - 1].update(inputs)
        return _Tasks(frozenset({len(self.ids) - 1}), is_result=task.function is not None)

    def check_task(self, task: Task) -> None:
        """Raises unless each value that gets to Airflow's constructors is only stored, or known to pass."""
        operator, settings = base_operator(task), task.module.settings
        inherited = {name: value for dag in task.dags for name, value in dag.default_args.items.items()}
        given = {name: Site(*value[:2]) for name, value in (inherited | task.arguments.items).items()}
        for init in own_constructors(task):
            given = _passed_up(init, given)
        known, checked = _known_operator(task), checked_keywords(operator)
        if checked is None:  # it may want one of several optional arguments
            raise _DoubtError(task.module, task.call)
        for name, site in given.items():
            is_ignored = all(signature(operator, version).rejects(name) for version in settings.airflow)
            is_stored = (
                known
                and known.stores(name, inside=False, in_container=False)
                and name not in checked
                and not is_checked(name)
                and not is_scheduling_field(name)
            )
            # `known_arguments` judges the callable, and `add_task` the id.
            if is_ignored or is_stored or takes_any_value(name) or name in ("python_callable", "task_id"):
                continue
            if not is_accepted(name, self.value(*site)):
                raise _DoubtError(*site)


def _known_operator(task: Task) -> Operator | None:
    if task.function:
        made = task.decorator
        return decorated_operator(task.function.module, made) if isinstance(made, ast.Call) else None
    return operator_of(task.module, class_called(task.call))


def _passed_up(init: Site, given: dict[str, Site]) -> dict[str, Site]:
    """What a constructor of the project's own gives its base class. It may only store the rest."""
    module, method = init
    named = {arg.arg: arg for arg in (*method.args.args[1:], *method.args.kwonlyargs)}
    usual = {arg.arg: Site(module, value) for arg, value in defaults(method.args).items()}
    passed = {name: site for name, site in given.items() if name not in named}
    for statement in method.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(owner, "__init__"), [], keywords)) if is_super_call(owner):
                values = [keyword.value for keyword in keywords]
                for keyword in (each for each in keywords if each.arg):
                    name, own = last_name(keyword.value), Site(module, keyword.value)
                    passed[keyword.arg or ""] = (usual | given).get(name, own) if name in named else own
            case ast.Assign([ast.Attribute(owner)], value) if is_self(module, owner):
                values = [value]
            case ast.Expr(value):
                values = [value]
            case _:
                raise _DoubtError(module, statement)
        if not all(isinstance(value, (ast.Name, ast.Constant)) for value in values):
            raise _DoubtError(module, statement)
    return passed
