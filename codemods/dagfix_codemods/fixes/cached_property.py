"""Turns `self.hook = SomeHook(conn_id)` in an operator's `__init__` into a `cached_property`.

A constructor runs on every parse, for every task. The property runs in the one task that reads it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, filterfalse, starmap

from dagfix_codemods.airflow.arguments import surely_rejects
from dagfix_codemods.airflow.context import WORK_METHODS
from dagfix_codemods.airflow.names import canonical
from dagfix_codemods.analysis.dags.observers import may_see_tasks
from dagfix_codemods.analysis.dags.operators import own_operator
from dagfix_codemods.analysis.effects.changes import changes_to, origins
from dagfix_codemods.analysis.effects.dependence import changed_by_test
from dagfix_codemods.analysis.effects.environment import (
    files_changing_process,
    process_changes,
    setter_run_by,
    starts_airflow,
)
from dagfix_codemods.analysis.effects.execution import calls_made, lookups_made
from dagfix_codemods.analysis.effects.handed_over import handed_over, may_hold_session
from dagfix_codemods.analysis.effects.lookups import direct_lookup, writer_of
from dagfix_codemods.analysis.effects.purity import effect_in, guessed_call
from dagfix_codemods.analysis.effects.secrecy import secrecy, secrecy_of_result
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.calls import (
    callee,
    enclosing_class,
    is_operator_class,
    is_self,
    is_super_call,
    last_name,
    lineage,
    passed_to,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_paths import call_paths
from dagfix_codemods.analysis.timing.error_handlers import handler_above, handler_at
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.analysis.timing.order import is_over_before
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.receivers import (
    is_plain_value,
    is_unresolved,
    may_be_named,
    reads_computed_names,
)
from dagfix_codemods.analysis.uses.supplied_values import watched_by_test
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.kinds import call_does, is_immutable
from dagfix_codemods.analysis.values.mutation import direct_change
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import MakeProperty
from dagfix_codemods.fixes.move.hazards import (
    handled_error,
    lookup_hazard,
    may_raise,
    slow_under_timeout,
    swallowed_error,
    swallowed_in_task,
)
from dagfix_codemods.fixes.move.stability import change_in_process, is_always_immutable
from dagfix_codemods.fixes.places import shares_line, spell
from dagfix_codemods.fixes.templates.field_readers import other_reader
from dagfix_codemods.libraries.calls import Effect, Kind
from dagfix_codemods.model import Fix, Refusal

#: Bases whose attributes are known. A provider's operator may set or read any name.
_PLAIN_BASES = ("airflow.BaseOperator", "airflow.BaseSensorOperator")
#: Their public attributes that are no argument of theirs.
_ATTRIBUTES = frozenset({"log", "output", "label", "roots", "leaves", "deps", "subdag", "poke", "execute"})
_BY_NAME = tuple(f"builtins.{verb}attr" for verb in ("get", "set", "has", "del"))
_BY_NAME_WORDS = ("attr(", "vars", "dir(", "__dict__", "getmembers")
_BY_HAND = "make it in `execute`, or in a `cached_property`"


def constructor_assignment(module: Module, node: ast.AST) -> ast.Assign | ast.AnnAssign | None:
    """The `self.name = ...` around a node, if it stands directly in an operator's `__init__`."""
    statement = module.scopes.statement(node)
    method = module.parents[statement]
    if not isinstance(method, ast.FunctionDef) or method.name != "__init__":
        return None
    owner = module.parents[method]
    match statement:
        case ast.Assign([ast.Attribute(receiver)]) | ast.AnnAssign(ast.Attribute(receiver), _, ast.expr()):
            is_operators = isinstance(owner, ast.ClassDef) and is_operator_class(module, owner)
            return statement if is_operators and is_self(module, receiver) else None
    return None


@remembered
def make_property(module: Module, statement: ast.Assign | ast.AnnAssign) -> Fix | Refusal:
    return _Property(module, statement).plan()


class _Property:
    def __init__(self, module: Module, statement: ast.Assign | ast.AnnAssign) -> None:
        self.module, self.statement = module, statement
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        assert isinstance(target, ast.Attribute) and statement.value
        self.target, self.name, self.value = target, target.attr, statement.value
        self.init = module.parents[statement]
        self.owner = module.parents[self.init]
        self.names: list[ast.Name] = [node for node in walk(self.value) if isinstance(node, ast.Name)]
        scope = module.scopes.of[self.init]
        symbols = (module.scopes.symbol_of.get(read) for read in self.names if not is_self(module, read))
        #: The constructor's own names that the value is computed from.
        self.locals = list(dict.fromkeys(symbol for symbol in symbols if symbol and symbol.scope is scope))

    def plan(self) -> Fix | Refusal:
        module, source = self.module, self.module.source
        if not module.settings.has_python(3, 8):
            reason = "this Airflow may run on a Python before 3.8, which has no `cached_property`"
            return Refusal(Cause.OLD_AIRFLOW, reason, "set `requires-python` in pyproject.toml")
        decorator = spell(module, "functools", "cached_property")
        if decorator is None or shares_line(source, source.span(self.statement)):
            return Refusal(Cause.NAME_TAKEN, "there is no clear way to write a property here", _BY_HAND)
        checks = (
            self._attribute_objections(),
            self._copy_objections(),
            self._reflection_objections(),
            self._timing_objections(),
            self._input_objections(),
        )
        if refusal := next((each for check in checks for each in check), None):
            return refusal
        held = {symbol.name: self._attribute_holding(symbol) for symbol in self.locals}
        edit = MakeProperty(
            module.path,
            source.span(self.statement),
            source.span(self.init),
            decorator[0],
            tuple((name, attribute or name) for name, attribute in held.items()),
            tuple(name for name, attribute in held.items() if attribute is None),
        )
        doubt = slow_under_timeout(Site(module, self.statement), self._reads(), module)
        return Fix(f"Make `{self.name}` a `cached_property`", (edit, *decorator[1]), unsafe=doubt is not None)

    def _classes(self) -> Iterator[Site]:
        """The project's classes that may share its instances: bases, subclasses and their mixins."""
        project, here = self.module.project, Site(self.module, self.owner)
        yield from lineage(*here).own
        for other in project.live_modules(
            (self.module.path, *sorted(project.imports.dependents(self.module.path)))
        ):
            classes = (node for node in other.scopes.of if isinstance(node, ast.ClassDef))
            lineages = (lineage(other, node).own for node in classes)
            yield from (each for own in lineages if here in own[1:] for each in own)

    def _outside_bases(self) -> list[str]:
        return list(dict.fromkeys(base for each in self._classes() for base in lineage(*each).outside))

    def _is_claimed(self, name: str) -> bool:
        """Whether a base, a class attribute or a list such as `template_fields` has a use for the name."""
        bases = self._outside_bases()
        if name in _ATTRIBUTES or not all(
            surely_rejects(b, name, self.module.settings.airflow) for b in bases
        ):
            return True
        if any(read.id == name for read in self.module.scopes.of[self.owner].loads):
            return True  # the class body means a global by it
        rendered = self._rendered_fields()
        if rendered is None or name in rendered:
            return True
        return any(
            name in module.scopes.of[each].symbols
            or any(
                getattr(node, "value", None) == name
                for member in each.body
                if not isinstance(member, Def)
                for node in walk(member)
            )
            for module, each in self._classes()
        )

    def _rendered_fields(self) -> set[str] | None:
        """The template fields of the class and its subclasses. None if source does not show them."""
        found = [own_operator(*each) for each in self._classes() if is_operator_class(*each)]
        is_changed = any(
            not isinstance(use.node.ctx, ast.Load) or direct_change(*use)
            for use in self._uses("template_fields")
        )
        if is_changed or None in found:
            return None
        return {field for each in filter(None, found) for field in each.template_fields}

    def _near(self, *words: str) -> list[Module]:
        """The files with one of these words that may be handed the operator."""
        project, path = self.module.project, self.module.path
        paths = (each for each in project.containing(*words) if may_see_tasks(project, each, path))
        return list(project.live_modules(paths))

    def _uses(self, name: str) -> list[Site]:
        """Where this class's attribute may be read or set. Another class's `self` is not ours."""
        family = {each.node for each in self._classes()}
        return [
            Site(module, node)
            for module in self._near(f".{name}")
            for node in module.scopes.attributes.get(name, ())
            if not module.qualified(node)
            and (not is_self(module, node.value) or enclosing_class(module, node) in family)
        ]

    def _stores(self, name: str) -> list[Site]:
        return [use for use in self._uses(name) if not isinstance(use.node.ctx, ast.Load)]

    def _reads(self) -> list[Site]:
        return [use for use in self._uses(self.name) if isinstance(use.node.ctx, ast.Load)]

    def _is_settled(self, name: str) -> bool:
        """Whether an attribute keeps the value that one statement of the constructor gives it."""
        stores = self._stores(name)
        is_once = len(stores) == 1 and stores[0].module.scopes.statement(stores[0].node) in self.init.body
        return is_once and not self._is_claimed(name)

    def _attribute_holding(self, symbol: Symbol) -> str | None:
        """The `name` of a `self.name = parameter` that the constructor has already."""
        for read in symbol.reads:
            match self.module.parents[read]:
                case ast.Assign([ast.Attribute(owner, name)]) | ast.AnnAssign(ast.Attribute(owner, name)):
                    if is_self(self.module, owner) and self._is_settled(name):
                        return name
        return None

    def _attribute_objections(self) -> Iterator[Refusal]:
        module = self.module
        bases = self._outside_bases()
        if unknown := [base for base in bases if canonical(base) not in _PLAIN_BASES]:
            reason = f"its base class {unknown[0].rpartition('.')[2]} may set or read `{self.name}` too"
            yield Refusal(Cause.UNKNOWN_OPERATOR, reason, _BY_HAND)
        looks_inside = ("__dict__", "__slots__", "vars(", "__getattr", "__setattr")
        for each in self._classes():
            if each.node.decorator_list or any(
                w in each.module.source.text_of(each.node) for w in looks_inside
            ):
                reason = f"the class at {each.seen_from(module)} may get at its attributes by name"
                yield Refusal(Cause.DYNAMIC_ACCESS, reason, _BY_HAND)
        if self._rendered_fields() is None:
            yield Refusal(Cause.UNKNOWN_OPERATOR, "source does not show which fields it renders", _BY_HAND)
        if not self._is_settled(self.name):
            yield Refusal(Cause.REBOUND, f"other code sets or lists `{self.name}` too", _BY_HAND)
        for read in self._reads():
            if when(*read) & MAYBE_PARSE or _method_name(read) == "prepare_template":
                reason = f"{read.seen_from(module)} needs `{self.name}` while the file is parsed"
                yield Refusal(Cause.USED_WHILE_PARSING, reason, "do that work in `execute`")

    @cached_property
    def _ways_in(self) -> dict[str, list[Site]]:
        """The attribute, and each method that leads to it through `self`, with the code that takes each."""
        found = {self.name: self._reads()}
        todo = list(found[self.name])
        for read in todo:
            method = _method_owning(read)
            if method and method.name not in found and not method.name.startswith("__"):
                # A call of `execute` is a whole run, on whichever object it is made.
                takers = [
                    use
                    for use in self._uses(method.name)
                    if method.name not in WORK_METHODS or _method_owning(use) or not _is_called(use)
                ]
                in_class_body = read.module.scopes.symbol_of[method].reads
                found[method.name] = [*takers, *(Site(read.module, each) for each in in_class_body)]
                todo += found[method.name]
        return found

    def _copy_objections(self) -> Iterator[Refusal]:
        """Refusals for code that may read it on the operator that was parsed.

        Airflow runs a shallow copy. The two share what the constructor made, but each would fill its own
        property. Only the `self` of a method that nothing but the copy leads to is known to be the copy.
        """
        for read in chain.from_iterable(self._ways_in.values()):
            method = _method_owning(read)
            is_other_object = type(read.node) is ast.Attribute and is_plain_value(
                read.module, read.node.value
            )
            if method.name.startswith("__") if method else not is_other_object:
                reason = (
                    f"{read.seen_from(self.module)} may get `{self.name}` from the operator as it was parsed,"
                    " but Airflow runs a copy, which would make its own"
                )
                yield Refusal(Cause.USED_WHILE_PARSING, reason, 'have that code use `context["task"]`')

    def _reflection_objections(self) -> Iterator[Refusal]:
        """Refusals for code that may reach the operator's attributes by name.

        The instance loses one attribute and may gain others, and those that it keeps must stay.
        """
        module = self.module
        held = {symbol.name: self._attribute_holding(symbol) for symbol in self.locals}
        names = [*self._ways_in, *(attribute or name for name, attribute in held.items())]
        names += (last_name(module.parents[read]) for read in self.names if is_self(module, read))
        places = chain(
            (other.path for other in self._near(*_BY_NAME_WORDS) if _reaches_by_name(other, names)),
            (use.seen_from(module) for each in self._classes() for use in _handed_out(*each)),
            (other_reader(module, name) for name, attribute in held.items() if attribute is None),
        )
        for place in filter(None, places):
            reason = f"{place} may get at the operator's attributes by name"
            yield Refusal(Cause.DYNAMIC_ACCESS, reason, _BY_HAND)

    def _stays_the_same(self, read: ast.expr) -> bool:
        """Whether a parameter or `self.name` gives what cannot be changed in place."""
        if _is_airflow_id(self.module, read):
            return True
        home, value = self.module, read
        if isinstance(read, ast.Attribute):
            [(home, store)] = self._stores(read.attr)
            value = home.assigned_to(store) or read
        return is_always_immutable(home, value)

    def _input_objections(self) -> Iterator[Refusal]:
        module = self.module
        for symbol in self.locals:
            is_parameter = len(symbol.bindings) == 1 and symbol.bindings[0] in (
                *self.init.args.args,
                *self.init.args.kwonlyargs,
            )
            # These are the reads that the transformer rewrites.
            is_passed = all(
                (passed_to(module, read) or isinstance(module.parents[read], ast.FormattedValue))
                and self._stays_the_same(read)
                for read in self.names
                if read.id == symbol.name
            )
            has_room = not self._is_claimed(symbol.name) and not self._stores(symbol.name)
            if not (is_parameter and is_passed and (has_room or self._attribute_holding(symbol))):
                yield _changing(symbol.name)
        for read in self.names:
            part = module.parents[read]
            if is_self(module, read) and not (
                self._is_settled(last_name(part)) and self._stays_the_same(part)
            ):
                yield _changing(module.source.text_of(part))
        symbols, own = module.scopes.symbol_of, module.scopes.of[self.init]
        outer = [read for read in self.names if read in symbols and symbols[read].scope is not own]
        yield from filter(None, (uses(module, symbols[read]).patched for read in outer))
        yield from filter(None, [change_in_process(module, self.statement, outer)])
        yield from (_changing(read.id) for read in outer if _may_ever_change(module, read))
        if any(isinstance(node, (ast.Lambda, ast.comprehension, ast.NamedExpr)) for node in walk(self.value)):
            yield _changing(self.name)

    def _sets_up_first(self, path: str) -> bool:
        """Whether a file changes the environment only as it is imported, and before the class is defined."""
        project, here = self.module.project, Site(self.module, self.owner)
        is_loaded = path == self.module.path or path in loads(project, self.module.path)
        other = project.module_or_none(path) if is_loaded else None
        return other is not None and all(
            not other.scopes.function(node) and is_over_before(Site(other, node), here)
            for node in process_changes(other)
        )

    def _error_objections(self) -> Iterator[Refusal]:
        """Refusals for what may swallow the first read's error, which now stops the parse."""
        module, reads = self.module, self._reads()
        if not may_raise(module, self.statement):
            return
        for step in call_paths([read for read in reads if not _follows_a_read(read, reads)])[1]:
            if handler := handler_at(*step):
                yield swallowed_error(handler, module)
        yield from filter(None, [swallowed_in_task(Site(module, self.statement), reads, module)])

    def _timing_objections(self) -> Iterator[Refusal]:
        module, project = self.module, self.module.project
        calls = calls_made(module, self.value)
        acting = effect_in(module, self.value) or guessed_call(module, self.value)
        if place := acting or next(filter(_is_snapshot, calls), None):
            reason = f"{place.seen_from(module)} may do more than fetch a setting, so when it runs matters"
            yield Refusal(Cause.DONE_FOR_EFFECT, reason, _BY_HAND)
        if handler := handler_above(Site(module, self.statement)):
            yield handled_error(handler, module)
        yield from filter(None, [watched_by_test(module) or changed_by_test(module, self.value)])
        yield from self._error_objections()
        for function in call_paths(self._reads())[0]:
            if handed_over(*function) or may_hold_session(function.module):
                reason = f"{function.seen_from(module)} may first need it in a thread or database session"
                yield Refusal(Cause.THREADS_OR_SESSION, reason, "make it at the top of `execute`")
            body = function.node.body if isinstance(function.node, Def) else []
            work = [call for line in body for call in calls_made(function.module, line)]
            setter = setter_run_by(Site(module, self.statement), work)
            if program := "Airflow's command" if any(starmap(starts_airflow, work)) else setter:
                reason = f"{function.seen_from(module)} may run {program}, which may set it first"
                yield Refusal(Cause.VARIABLE_IS_SET, reason, _BY_HAND)
        for other in (p for p in files_changing_process(project) if project.imports.meet(p, module.path)):
            if not self._sets_up_first(other):
                yield Refusal(
                    Cause.INPUT_CHANGES, f"{other} changes the environment, which may hold it", _BY_HAND
                )
        for site, found in lookups_made(module, self.value):
            yield from filter(None, [lookup_hazard(site, found, module)])
            if not found.is_connection and (writer := writer_of(project, found.key_text, {module.path})):
                yield Refusal(Cause.VARIABLE_IS_SET, f'{writer} may set "{found.label}" first', _BY_HAND)
        for site in filterfalse(_makes_plain_hook, calls):
            made = direct_lookup(*site)
            held = secrecy(module, made) if made else secrecy_of_result(*site)
            if held and (escape := leak([site], held)):
                reason = f"{escape.seen_from(module)} may pass a secret on to a task that would not mask it"
                yield Refusal(Cause.SECRET_TO_XCOM, reason, "have each task fetch the secret itself")


def _follows_a_read(read: Site, reads: list[Site]) -> bool:
    """Whether an earlier line of the same function surely takes the attribute, and so fills the property."""
    module, node = read
    function = module.scopes.function(node)
    for line in function.body if isinstance(function, Def) else ():
        value = line.value if isinstance(line, (ast.Assign, ast.Expr)) and line.lineno < node.lineno else None
        while isinstance(value, (ast.Attribute, ast.Call)):
            if Site(module, value) in reads:
                return True
            value = value.func if isinstance(value, ast.Call) else value.value
    return False


def _changing(name: str) -> Refusal:
    reason = f"it is computed from `{name}`, which may be rendered or changed before the task runs"
    return Refusal(Cause.INPUT_CHANGES, reason, _BY_HAND)


def _is_airflow_id(module: Module, read: ast.expr) -> bool:
    """Whether Airflow takes it as a Variable's key or a connection's id, which can only be text."""
    call, way = passed_to(module, read) or (None, None)
    if call is None:
        return False
    if direct_lookup(module, call):
        return way in (0, "key", "conn_id")
    is_airflows = module.qualified(call.func).startswith("airflow.")
    return is_airflows and isinstance(way, str) and way.endswith("conn_id")


def _may_ever_change(module: Module, read: ast.Name) -> bool:
    """Whether any code may mutate a read's object. A task may run any before it first reads the property."""
    found = None if is_immutable(module, read) or module.defined_as(read) else module.definition(read)
    return found is not None and any(changes_to(*origin) for origin in origins(found))


def _reaches_by_name(module: Module, names: list[str]) -> bool:
    """Whether a file lists the attributes of what may be a task, or takes one of these by a string."""
    calls = (call for name in _BY_NAME for call in module.calls_by_name.get(name, ()) if call.args[1:])
    passes_vars = any(passed_to(module, read) for read in module.scopes.unbound.get("vars", ()))
    return (
        passes_vars
        or reads_computed_names(module)
        or any(
            may_be_named(module, call.args[1], name) and is_unresolved(module, call.args[0])
            for call in calls
            for name in names
        )
    )


def _handed_out(module: Module, definition: ast.ClassDef) -> Iterator[Site]:
    """Each `self` that goes to a call which is neither the project's nor known."""
    for node in walk(definition):
        if isinstance(node, ast.Name) and is_self(module, node) and (passed := passed_to(module, node)):
            call = passed[0]
            does = call_does(module, call)
            is_own = callee(module, call) or is_super_call(call) or last_name(call.func) == "__init__"
            if not is_own and (does is None or does.is_guess):
                yield Site(module, node)


def _method_owning(site: Site) -> Def | None:
    """The method whose instance an attribute is taken from, by `self` or `super()`."""
    module, node = site
    receiver = getattr(node, "value", node)
    method: ast.AST | None = module.scopes.function(node) if is_super_call(receiver) else None
    if is_self(module, receiver):
        method = module.scopes.symbol_of[receiver].scope.node
    return method if isinstance(method, Def) and isinstance(module.parents[method], ast.ClassDef) else None


def _is_called(site: Site) -> bool:
    return getattr(site.module.parents[site.node], "func", None) is site.node


def _method_name(site: Site) -> str:
    return getattr(site.module.scopes.function(site.node), "name", "")


def _makes_plain_hook(call: Site) -> bool:
    """Whether a call makes a hook of the project's own whose only outside base is `BaseHook`.

    One that extends only `BaseHook` holds no secret but those that its own code is seen to store.
    """
    own = call.module.defined_as(call.node.func)
    bases = lineage(*own).outside if own and isinstance(own.node, ast.ClassDef) else ()
    return {*map(canonical, bases)} == {"airflow.BaseHook"}


def _is_snapshot(call: Site) -> bool:
    """Whether a call reads something that the task's own work, or time, may change."""
    does = None if direct_lookup(*call) else call_does(*call)
    return (
        does is not None and does.effect in (Effect.READS, Effect.CLOCK) and does.gives is not Kind.CONNECTION
    )
