"""Moves a parse-time statement, and the statements that derive from it, to task time.

A value is still computed once for each task: at the top of the task's function if that is its
only user there, and otherwise in a cached accessor.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from graphlib import TopologicalSorter

from dagfix_codemods.analysis.effects.changes import changes_through
from dagfix_codemods.analysis.effects.execution import effects_of
from dagfix_codemods.analysis.effects.purity import is_inert
from dagfix_codemods.analysis.index.calls import is_self, is_super_call, task_kind, task_kind_of
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.project_tests import tests_mentioning, tests_reaching
from dagfix_codemods.analysis.uses.receivers import attribute_reads
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.kinds import kind_of
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Accessor, Body, Defer, Edit, Replace
from dagfix_codemods.fixes.move.accessor_form import (
    accessor_for,
    accessor_name,
    existing_accessor,
    is_much_to_copy,
    kept_in_locals,
)
from dagfix_codemods.fixes.move.early_call import early_calls
from dagfix_codemods.fixes.move.hazards import doubt, hazard
from dagfix_codemods.fixes.move.movable import Movable
from dagfix_codemods.fixes.places import (
    body_of,
    edit_import,
    is_placed,
    is_read_as_fallback,
    name_span,
    spell_cache,
)
from dagfix_codemods.libraries.calls import Effect, Kind
from dagfix_codemods.model import Refusal, Refused
from dagfix_codemods.source import Span, comments


class Deferral:
    def __init__(self) -> None:
        self.edits: list[Edit] = []
        #: Where each moved statement's code ends up, which is where its imports are needed.
        self.places: dict[ast.stmt, list[Body | Span]] = {}
        #: The names of the functions or accessors that now do the work.
        self.homes: list[str] = []
        #: Why the move is only probably right.
        self.doubt: Refusal | None = None


def defer(
    root: Movable,
    *,
    dropped: Collection[Movable] = (),
    inlined: Collection[ast.AST] = (),
    on_demand: bool = False,
    unsafe: bool = False,
    keeps_imports: bool = False,
) -> Deferral | Refusal:
    """Plans the move of a statement into the tasks that use it, or into an accessor.

    A movable that is still needed at parse time also stays, unless it is `dropped` because those
    reads are `inlined` as templates. `on_demand` gives parse-time readers the accessor too.
    With `unsafe`, a move that is only probably right is planned, and has a `doubt`.
    A caller that `keeps_imports` where they are has no need of `places`.
    """
    existing = existing_accessor(root) if keeps_imports else ""
    plan = _planned(root.module, root, frozenset(dropped), frozenset(inlined), on_demand, existing)
    return plan if unsafe or isinstance(plan, Refusal) else plan.doubt or plan


@remembered
def _planned(
    _: Module,
    root: Movable,
    dropped: frozenset[Movable],
    inlined: frozenset[ast.AST],
    on_demand: bool,
    existing: str,
) -> Deferral | Refusal:
    """Caches the plan of a move, since every look-up in one statement asks for the same."""
    try:
        planner = _Planner(root, dropped, inlined, on_demand, existing, spare_copies=True)
        if planner.spared:
            with suppress(Refused):  # an accessor has more in its way than a copy
                return planner.plan()
            planner = _Planner(root, dropped, inlined, on_demand, existing, spare_copies=False)
        return planner.plan()
    except Refused as refused:
        return refused.refusal


def early_reads(movable: Movable) -> list[Site]:
    return [site for each in movable.family() for site in each.early]


class _Planner:
    def __init__(
        self,
        root: Movable,
        dropped: Collection[Movable],
        inlined: Collection[ast.AST],
        on_demand: bool,
        existing: str,
        *,
        spare_copies: bool,
    ) -> None:
        self.root, self.inlined, self.on_demand = root, inlined, on_demand
        #: The accessor that the root statement only calls, which then needs no second one round it.
        self.existing = existing
        #: Some statement becomes an accessor only because its copies would be too many.
        self.spared = False
        self.family = [c for c in root.family() if not on_demand or c.module is root.module]
        self.needed: dict[Movable, bool] = {}
        self.kept: dict[Movable, bool] = {}
        #: The task functions that get a copy, or None for an accessor.
        self.entries: dict[Movable, list[Def] | None] = {}
        #: Unused, but more than a look-up: they become accessors, and nothing of theirs is lost.
        self.parked: set[Movable] = set()
        for movable in self._leaves_first():
            children = [child for _, child in movable.derived if child in self.kept]
            self.needed[movable] = on_demand or bool(movable.late) or any(self.needed[c] for c in children)
            stays = bool(movable.early) or any(self.kept[c] for c in children)
            self.kept[movable] = stays and not on_demand and movable not in dropped
            is_used = movable.late or any(self.needed[c] and c not in self.parked for c in children)
            if not (on_demand or is_used) and (
                self.needed[movable] or (not stays and _is_worth_keeping(movable))
            ):
                self.parked.add(movable)
                self.needed[movable] = True
            entries = None if on_demand or movable in self.parked else self._entries(movable)
            if entries and spare_copies and is_much_to_copy(movable, len(entries)):
                entries, self.spared = None, True
            self.entries[movable] = entries

    def _leaves_first(self) -> Iterator[Movable]:
        members = set(self.family)
        return iter(
            TopologicalSorter(
                {c: [d for _, d in c.derived if d in members] for c in self.family}
            ).static_order()
        )

    def _entries(self, movable: Movable) -> list[Def] | None:
        module = movable.module
        found = [_entry_around(*site) if site.module is module else None for site in movable.late]
        for _, child in movable.derived:
            if self.needed[child]:
                theirs = self.entries[child]
                found += theirs if theirs is not None and child.module is module else [None]
        functions = [function for function in dict.fromkeys(found) if function]
        fits = None not in found and all(_fits(movable, function) for function in functions)
        fits = fits and not (functions and _is_shared_in_a_test(movable))
        return sorted(functions, key=lambda function: function.lineno) if fits else None

    def plan(self) -> Deferral:
        done = Deferral()
        for movable in self.family:
            if self.kept[movable] and not self.needed[movable]:
                continue
            if refusal := hazard(
                self.root.module, movable, self.needed[movable] and movable not in self.parked
            ):
                raise Refused(refusal)
            if self.kept[movable] and (change := _early_change(movable)):
                reason = (
                    f"{change.seen_from(self.root.module)} may change it, which a task's own copy would miss"
                )
                raise Refused(Refusal(Cause.INPUT_CHANGES, reason, "build the whole value in one statement"))
            if self.kept[movable] and Effect.CLOCK in effects_of(*movable.site):
                reason = f"{movable.site.seen_from(self.root.module)} reads the clock, as a copy would"
                raise Refused(
                    Refusal(Cause.INPUT_CHANGES, reason, "use `{{ ts }}`, or pass the value to the task")
                )
            done.doubt = done.doubt or doubt(self.root.module, movable)
            module, entries = movable.module, self.entries[movable]
            span = module.source.span(movable.statement)
            if entries is None:
                accessor = self._accessor(movable, done)
                written = None if self._reuses_accessor(movable) else accessor
                done.edits.append(Defer(module.path, span, accessor=written, keep=self.kept[movable]))
                done.places.update((statement, [span]) for statement in movable.statements)
                done.homes.append(accessor.name)
                continue
            bodies = tuple(body_of(module, function) for function in entries)
            done.edits.append(Defer(module.path, span, bodies, keep=self.kept[movable]))
            done.places.update((statement, [*bodies]) for statement in movable.statements)
            done.homes += (function.name for function in entries)
            for symbol in () if self.kept[movable] else movable.symbols:
                done.edits += self._imports(movable, symbol, "", [])
        done.homes = list(dict.fromkeys(done.homes))
        return done

    def _reuses_accessor(self, movable: Movable) -> bool:
        return (
            bool(self.existing)
            and movable is self.root
            and not self.kept[movable]
            and movable not in self.parked
        )

    def _accessor(self, movable: Movable, done: Deferral) -> Accessor:
        module = movable.module
        results = movable.results or movable.symbols
        if len(results) > 1:
            reason = f"{movable.site.seen_from(self.root.module)} sets several names that helpers share"
            raise Refused(Refusal(Cause.SEVERAL_NAMES, reason, "set each name in a statement of its own"))
        symbol = results[0]
        moving = {site: child for site, child in movable.derived if child in self.needed}
        reads = [*movable.late, *(site for site, child in moving.items() if self.needed[child])]
        if self.on_demand:
            reads += (*movable.early, *(site for site, _ in movable.derived if site not in moving))
            reads = [site for site in reads if site.node not in self.inlined]
        name = self.existing if self._reuses_accessor(movable) else accessor_name(module, symbol)
        cache = spell_cache(module)
        in_pattern = any(isinstance(m.parents[read], (ast.MatchValue, ast.MatchMapping)) for m, read in reads)
        if name is None or cache is None or in_pattern or not all(is_placed(*site) for site in reads):
            reason = f"there is no clear way to write a function in place of `{symbol.name}`"
            raise Refused(Refusal(Cause.NAME_TAKEN, reason, "turn it into a cached function by hand"))
        done.edits += () if self._reuses_accessor(movable) else cache[1]
        early = early_calls(movable, name, reads, self.root.module)
        calls = {(call.path, call.into): call for call in early}
        locals_: dict[Site, str] = {}
        # Beside a constant that stays, a local would hide it.
        for call, local, served in () if self.kept[movable] else list(kept_in_locals(movable, name, calls)):
            calls[call.path, call.into] = call
            locals_.update(dict.fromkeys(served, local))
        done.edits += calls.values()
        for site in reads:
            code = locals_.get(site, f"{name}()")
            if code == getattr(site.node, "id", None):
                continue
            edit = Replace(site.module.path, name_span(*site), code, in_copies=site in moving)
            done.edits.append(edit)
            if self.on_demand and not edit.in_copies:  # another fix may copy the statement for a task
                done.edits.append(edit._replace(in_copies=True))
        done.edits += self._imports(movable, symbol, name, reads)
        return accessor_for(movable, symbol, name, cache[0])

    def _imports(self, movable: Movable, symbol: Symbol, name: str, reads: list[Site]) -> Iterator[Edit]:
        """The edits by which other modules import the accessor, and no longer a name that is gone."""
        known = uses(movable.module, symbol)
        graph = movable.module.project.imports
        readers = {site.module.path for site in reads}
        served, rewritten = set(), set(reads)
        for importer, alias in known.imports:
            if alias.name == "*":
                reason = f"{importer.path}:{alias.lineno} takes it with `import *`"
                raise Refused(
                    Refusal(Cause.RE_EXPORTED, reason, "import the names that the file needs one by one")
                )
            own_reads = uses(importer, importer.scopes.symbol_of[alias])
            if len(importer.scopes.symbol_of[alias].bindings) > 1:
                reason = f"{importer.path} binds `{alias.asname or alias.name}` more than once"
                raise Refused(Refusal(Cause.REBOUND, reason, "import it in one place"))
            wanted = importer.path in readers or not readers.isdisjoint(graph.dependents(importer.path))
            wanted = wanted and not rewritten.isdisjoint(own_reads.reads)
            scope = importer.scopes.symbol_of[alias].scope
            if wanted := wanted and scope not in served:  # a file may import it under two names
                served.add(scope)
            if wanted or not self.kept[movable]:
                yield edit_import(importer, alias, remove=not self.kept[movable], add=name if wanted else "")
        abandoned = (
            {site.module.path for site in (*known.imports, *known.reads)} - readers - {movable.module.path}
        )
        if abandoned and not self.kept[movable] and not is_inert(movable.module):
            for path in sorted(abandoned):
                taken = [e.names for e in graph.edges_from(path) if e.target == movable.module.path]
                if not any(names and self._others(movable.module, names) for names in taken):
                    reason = f"{path} would no longer import {movable.module.path}, which has effects"
                    raise Refused(
                        Refusal(Cause.IMPORT_HAS_EFFECT, reason, "move that set-up into a function")
                    )

    @staticmethod
    def _others(module: Module, names: tuple[str, ...]) -> bool:
        """Whether an import takes a function or class, which no fix removes."""
        symbols = [module.scopes.top.symbols.get(name) for name in names]
        return any(symbol and isinstance(symbol.bindings[0], (Def, ast.ClassDef)) for symbol in symbols)


def _is_worth_keeping(movable: Movable) -> bool:
    """Whether a statement holds a comment, or settings of its own in a dict, a list or an object."""
    source, value = movable.module.source, getattr(movable.statement, "value", None)
    start, end = source.span(movable.statement)
    has_comment = comments(source.text[start:end] + source.after(end))
    is_object = value is not None and kind_of(movable.module, value) in (Kind.FOREIGN, Kind.FRAME)
    return len(movable.symbols) == 1 and bool(
        has_comment or is_object or isinstance(value, (ast.Dict, ast.List))
    )


def _is_shared_in_a_test(movable: Movable) -> bool:
    """Whether a test may run tasks in one process, where each finds the object as the last one left it."""
    module = movable.module
    has_tests = bool(tests_mentioning(module.project, ""))
    if not has_tests or not any(changes_through(read for each in movable.family() for read in each.late)):
        return False
    return any(test.runs(module.path) for test in tests_reaching(module.project, module.path, ""))


def _early_change(movable: Movable) -> Site | None:
    return next((change.site for change in changes_through(early_reads(movable))), None)


@remembered
def _is_entry(module: Module, function: Def) -> bool:
    """Whether a function runs at most once in a task's process, before any other code of the task."""
    decorators = [d for d in function.decorator_list if not task_kind(module, d)]
    found = callers(module, function)
    # A method that nothing is seen to call is called by a base class or a helper, perhaps many times.
    is_plain = bool(found) or not isinstance(module.parents[function], ast.ClassDef)
    if not task_kind_of(module, function) and _runs_tasks_by_hand(module):
        return False
    return not decorators and is_plain and all(role is Role.TASK for role, _ in found)


@remembered
def _runs_tasks_by_hand(module: Module) -> bool:
    """Whether code near by calls a task's `execute`, or takes its callable, perhaps many times."""
    project, names = module.project, ("execute", "python_callable")
    paths = (module.path, *sorted(project.imports.dependents(module.path)))
    near = project.live_modules(p for p in paths if any(f".{name}" in project.text(p) for name in names))
    reads = (Site(each, read) for each in near for name in names for read in attribute_reads(each, name))
    return any(not _is_own_method(*read) for read in reads)


def _is_own_method(module: Module, read: ast.expr) -> bool:
    return isinstance(read, ast.Attribute) and (is_super_call(read.value) or is_self(module, read.value))


def _entry_around(module: Module, read: ast.AST) -> Def | None:
    """The outermost function around a read that does not run at parse time, if it is a task's own."""
    outermost = None
    while (function := module.scopes.function(read)) and when(module, _inside(function)) & ~When.OUTSIDE in (
        When.TASK,
        When(0),
    ):
        outermost = read = function
    return outermost if isinstance(outermost, ast.FunctionDef) and _is_entry(module, outermost) else None


def _inside(function: Def | ast.Lambda) -> ast.AST:
    return function.body if isinstance(function, ast.Lambda) else function.body[0]


def _fits(movable: Movable, function: Def) -> bool:
    """Whether every name of the statement means the same at the top of a function."""
    module = movable.module
    scope = module.scopes.of[function]
    if any(is_read_as_fallback(module, symbol) for symbol in movable.symbols):
        return False
    unused = set(movable.symbols).difference(map(module.scopes.symbol_of.get, scope.loads))
    if (
        unused
        and len(movable.symbols) > 1
        and isinstance(getattr(movable.statement, "value", None), ast.Tuple)
    ):
        return False  # `A, B = a(), b()` would compute what the task has no use for
    inputs = _distinct_inputs(module, movable)
    if not scope.declared.keys().isdisjoint(
        (*(s.name for s in movable.symbols), *(name for name, _ in inputs))
    ):
        return False
    if any(
        read in scope.loads for name in ("locals", "vars") for read in module.scopes.unbound.get(name, ())
    ):
        return False
    return all(scope.lookup(symbol.name) is symbol for symbol in movable.symbols) and all(
        scope.lookup(name) is symbol for name, symbol in inputs
    )


@remembered
def _distinct_inputs(module: Module, movable: Movable) -> set[tuple[str, Symbol | None]]:
    """Each name that a statement reads, with its meaning. A dict of many look-ups reads few names."""
    return {(read.id, module.scopes.symbol_of.get(read)) for read in movable.inputs}
