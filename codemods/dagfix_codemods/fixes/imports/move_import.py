"""Moves an import into the code that uses it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from dagfix_codemods.airflow.names import ISOLATION_WORDS
from dagfix_codemods.analysis.cost.imports import import_of
from dagfix_codemods.analysis.effects.changed_by_tests import instrument_in_the_way
from dagfix_codemods.analysis.effects.parse_work import parse_time_work
from dagfix_codemods.analysis.index.annotations import (
    Annotation,
    annotation_around,
    annotations_are_lazy,
    quoted_names,
)
from dagfix_codemods.analysis.index.calls import decorator_name, last_name, passed_to, unknown_decorators
from dagfix_codemods.analysis.index.project import Module, Site, mentions, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_paths import is_near_threads, thread_starter
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.error_handlers import import_handler
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
)
from dagfix_codemods.analysis.timing.parse_calls import place_of, runs_on_import, runs_while_parsing
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddWrapper, Body, Edit, MakeProperty, Replace
from dagfix_codemods.fixes.cached_property import constructor_assignment, make_property
from dagfix_codemods.fixes.imports.annotation_readers import require_unread, stated_outputs
from dagfix_codemods.fixes.imports.helper_import import files_leaving, helper_objections
from dagfix_codemods.fixes.imports.import_effects import (
    is_imported_for_effect,
    is_unread,
    task_callable,
    user_of_registered_name,
)
from dagfix_codemods.fixes.imports.import_watchers import module_table_reader, warning_watcher
from dagfix_codemods.fixes.imports.process_state import (
    environment_set_later,
    patch_in_the_way,
    patch_of_source,
)
from dagfix_codemods.fixes.imports.search_path import later_path_change, zipping_file
from dagfix_codemods.fixes.imports.submodules import needed_from_import
from dagfix_codemods.fixes.move.hazards import timeout_in_the_way
from dagfix_codemods.fixes.move.movable import is_graph_block
from dagfix_codemods.fixes.obstacles import obstacle
from dagfix_codemods.fixes.places import body_of, copy_import, edit_import, is_read_as_fallback, spell
from dagfix_codemods.fixes.relocate import move_to_tasks, moves_of_callers
from dagfix_codemods.libraries.import_costs import Parts, has_unmeasured, is_measured, milliseconds
from dagfix_codemods.libraries.packages import is_standard, registers_nothing
from dagfix_codemods.model import Fix, Refusal, Refused
from dagfix_codemods.source import Span, comments, literal

_COMPILERS = ("numba.", "torch.jit.", "triton.", "taichi.", "cython.")
_KEEP_IT = "silence it with `# dagfix: ignore[heavy-import]` if it must stay"


@remembered
def move_import(module: Module, symbol: Symbol, unsafe: bool = False) -> Fix | Refusal:
    """Plans to move all the imports that bind one name, such as `import scipy` and `import scipy.stats`.

    With `unsafe`, it goes along with a statement whose move is only probably right.
    """
    try:
        return _Move(module, symbol, unsafe).plan()
    except Refused as refused:
        return refused.refusal


class _Move:
    def __init__(self, module: Module, symbol: Symbol, unsafe: bool) -> None:
        self.module, self.symbol, self.unsafe = module, symbol, unsafe
        self.aliases = [binding for binding in symbol.bindings if isinstance(binding, ast.alias)]
        self.imports = [import_of(module, alias) for alias in self.aliases]
        #: Why the fix is probably right, but not surely.
        self.doubt = ""
        self.edits: list[Edit] = []
        self.places: list[Body | Span | None] = []
        self.functions: dict[Def, ast.expr] = {}
        self.homes: list[str] = []
        self.is_wrapped = False
        #: Why a wrapper that would work should not be written. Any other refusal comes first.
        self.no_wrapper: Refusal | None = None

    def plan(self) -> Fix:
        module = self.module
        if refusal := next(self._objections(), None):
            raise Refused(refusal)
        for read in self.symbol.reads:
            if not self._in_wrapper(read):
                self._place(read)
        for text in quoted_names(module).get(self.symbol.name, ()):
            if module.scopes.scope(text).lookup(self.symbol.name) is self.symbol:
                self._place(text)
        self._require_gain()
        if refusal := next(self._needed_elsewhere(), None):
            raise Refused(refusal)
        if refusal := self.no_wrapper or self._described_but_unused():
            raise Refused(refusal)
        outermost = [
            f for f in self.functions if not any(a in self.functions for a, _ in module.scopes.ancestors(f))
        ]
        self.places += (body_of(module, function) for function in outermost)
        self.homes = list(
            dict.fromkeys([*(f.name for f in sorted(outermost, key=lambda f: f.lineno)), *self.homes])
        )
        for alias in sorted(self.aliases, key=lambda alias: alias.lineno):
            self.edits += (copy_import(module, alias, place) for place in self.places)
            self.edits.append(edit_import(module, alias, remove=True))
        names = ", ".join(f"`{name}`" for name in self.homes[:3]) + (" and others" if self.homes[3:] else "")
        title = (
            f"Import it in {names}"
            if names
            else "Import it only where it is used"
            if self.places
            else "Remove the unused import"
        )
        doubt = self.doubt or self._unknown_purpose()
        return Fix(title, tuple(dict.fromkeys(self.edits)), unsafe=bool(doubt), note=doubt)

    def _needed_elsewhere(self) -> Iterator[Refusal]:
        """What other code may get from the import, without reading its name."""
        module, project = self.module, self.module.project
        if guard := import_handler(project, module.path, frozenset(each.name for each in self.imports)):
            reason = f"{guard[0]} carries on if importing this module fails, and would no longer find out"
            yield Refusal(Cause.CONDITIONAL_IMPORT, reason, "have that file try to import the package itself")
        leaving = [path for each in self.imports if each.files for path in files_leaving(module, each.alias)]
        roles = (role for function in self.functions for role, _ in callers(module, function))
        at_task_start = (
            bool(leaving)
            and not any(isinstance(place, Span) for place in self.places)
            and set(roles) <= {Role.TASK}
        )
        yield from helper_objections(module, leaving, at_task_start=at_task_start)
        helpers = list(module.project.live_modules(leaving))
        top = ((h, s) for h in helpers for s in h.scopes.imports if not h.scopes.function(s))
        inner = [import_of(helper, alias) for helper, statement in top for alias in statement.names]
        names = [each.name for each in (*self.imports, *inner) if each.name]
        yield from filter(None, [needed_from_import(module, self.symbol, names, self.functions)])
        if user := user_of_registered_name(module, names, self.functions):
            reason = f"{user.seen_from(module)} names what only this import may register"
            yield Refusal(Cause.SIDE_EFFECT, reason, "import the package in that function too")
        if reader := module_table_reader(module, [name for name in names if not is_standard(name)], leaving):
            reason = f"{reader.seen_from(module)} reads `sys.modules`, and may expect the package there"
            yield Refusal(Cause.DYNAMIC_ACCESS, reason, "import it where it is needed")
        yield from filter(None, [checked_as_text(module)])
        if not (self.functions or any(self.places) or self.is_wrapped):
            return
        if any(project.layout.dag_folder(path) is not None for path in leaving) and zipping_file(project):
            reason = f"{zipping_file(project)} may pack the DAGs into a zip, from which a task cannot import"
            yield Refusal(Cause.CONDITIONAL_IMPORT, reason, "move the slow import within that module")
        heavy = [
            each for each in (*self.imports, *inner) if each.parts and not each.name.startswith("airflow.")
        ]
        homes = [Site(module, read) for read in self.symbol.reads if not annotation_around(module, read)]
        homes += (Site(module, function) for function in self.functions)
        if patch := patch_in_the_way(module, {each.name for each in heavy}, helpers, homes):
            reason = f"{patch.seen_from(module)} patches what the import may take in, so its time matters"
            yield Refusal(Cause.PATCHED, reason, "import it in the task, and at the top of that test too")
        if patch := patch_of_source(module, self.aliases[0], homes):
            reason = f"{patch.seen_from(module)} patches the source of `{self.symbol.name}` for a while"
            yield Refusal(Cause.PATCHED, reason, "import the module, and take the name from it at each use")
        statement = Site(module, module.parents[self.aliases[0]])
        if watcher := warning_watcher(statement, homes):
            reason = f"{watcher.seen_from(module)} may raise or record a warning that the import gives"
            yield Refusal(Cause.SIDE_EFFECT, reason, "import it in the task, above that filter")
        parts = Parts().union(*(each.parts for each in (*self.imports, *inner)))
        if timeout := timeout_in_the_way(
            module, None if has_unmeasured(parts) else milliseconds(parts), homes
        ):
            self.doubt = f"check that the timeout at {timeout.seen_from(module)} leaves time for the import"
        if (heavy or helpers) and (place := instrument_in_the_way(module, homes)):
            self.doubt = f"check that {place}, which may measure the code under test, allows for the import"
        packages = [
            *(each.name for each in heavy),
            *(name for name in names if not is_standard(name) and not name.startswith("airflow.")),
        ]
        if heavy and (change := environment_set_later(statement, packages, self.functions)):
            place = change[0].seen_from(module)
            self.doubt = f"check that `{change[1]}` ignores what {place} puts in the environment"

    def _described_but_unused(self) -> Refusal | None:
        """Refuses to delete an import that has a comment, which would be left with nothing to describe."""
        for alias in () if self.symbol.reads or self.places else self.aliases:
            copy = copy_import(self.module, alias, None)
            if copy.comment or copy.remarks:
                reason = f"nothing uses it, but the comment on line {alias.lineno} may say why it is there"
                return Refusal(Cause.SIDE_EFFECT, reason, "delete the import and its comment")
        return None

    def _unknown_purpose(self) -> str:
        """The note that makes a fix unsafe if an unread import may be there for its side effects, or ""."""
        for alias, name, _, _ in self.imports:
            takes_a_name = isinstance(self.module.parents[alias], ast.ImportFrom) and is_measured(name)
            if name and is_unread(self.module, alias) and not (takes_a_name or registers_nothing(name)):
                return f"check that importing `{name}` registers nothing that other code needs"
        return ""

    def _objections(self) -> Iterator[Refusal]:
        module, symbol = self.module, self.symbol
        known = uses(module, symbol)
        if known.hidden:
            yield known.hidden
        if other := known.elsewhere(module):
            reason = f"{other.seen_from(module)} takes `{symbol.name}` from this module"
            yield Refusal(Cause.RE_EXPORTED, reason, "import it there from its own package")
        for alias in self.aliases:
            statement = module.parents[alias]
            block = next(a for a, _ in module.scopes.ancestors(statement) if not is_graph_block(module, a))
            if block is not symbol.scope.node or isinstance(block, ast.ClassDef):
                reason = f"line {statement.lineno} imports it under a condition, a `try`, a `with` or a class"
                yield Refusal(
                    Cause.CONDITIONAL_IMPORT, reason, "import it inside the functions, with the same fallback"
                )
            if len(getattr(module.parents[statement], "body", ())) == 1 and block is not module.tree:
                yield obstacle(Site(module, statement), module)
            if is_imported_for_effect(module, alias):
                yield Refusal(
                    Cause.SIDE_EFFECT, f"line {alias.lineno} imports it for what importing does", _KEEP_IT
                )
        if is_read_as_fallback(module, symbol):
            reason = f"a class body binds `{symbol.name}` and reads it, which finds only a global"
            yield Refusal(Cause.REBOUND, reason, "give the class's attribute another name")
        if change := later_path_change(module, self.imports[0]):
            reason = f"{change.seen_from(module)} may change what `sys.path` leads to, after the import"
            yield Refusal(Cause.CONDITIONAL_IMPORT, reason, _KEEP_IT)
        meanings = {module.import_meanings(alias) for alias in self.aliases}
        if len(self.aliases) < len(symbol.bindings) or len(meanings) > 1:
            line = max(getattr(binding, "lineno", 0) for binding in symbol.bindings)
            yield Refusal(
                Cause.REBOUND, f"line {line} binds `{symbol.name}` again", "give each value a name of its own"
            )

    def _in_wrapper(self, read: ast.expr) -> bool:
        """Gives a task that has the name as its `python_callable` a function that holds the import."""
        if not task_callable(self.module, read):
            return False
        from dagfix_codemods.fixes.imports.task_callables import poor_wrapper, wrap_callables

        edits = wrap_callables(self.module, self.symbol).get(read, [])
        self.edits += edits
        self.homes += (edit.name for edit in edits if isinstance(edit, AddWrapper))
        self.is_wrapped |= bool(edits)
        self.no_wrapper = self.no_wrapper or (poor_wrapper(self.module, read) if edits else None)
        return bool(edits)

    def _place(self, read: ast.expr) -> None:
        module = self.module
        function = self._task_side(read)
        annotation = annotation_around(module, read)
        # Python never evaluates the annotation of a local.
        is_local = annotation and function and module.scopes.scope(annotation.owner).node is function
        is_unevaluated = is_local and function and isinstance(module.scopes.statement(read), ast.AnnAssign)
        if annotation and (function is None or (is_unevaluated and _is_isolated(module, function))):
            self._for_types(annotation, read)
        elif function is None and never_runs_in_airflow(module, read):
            block = [above for above, _ in module.scopes.ancestors(read) if isinstance(above, ast.If)][-1]
            if not never_runs_in_airflow(module, block.body[0]):
                raise Refused(obstacle(Site(module, read), module))
            self.places.append(body_of(module, block))
        elif function is None:
            self._with_statement(read)
        else:
            # An annotation that is kept as text is evaluated among the globals, if at all.
            is_text = annotation and (annotations_are_lazy(module) or isinstance(read, ast.Constant))
            if annotation and is_text and isinstance(annotation.owner, Def):
                self._leave_as_text(annotation, read)
            self._in_function(function, read)

    def _leave_as_text(self, annotation: Annotation, read: ast.expr) -> None:
        require_unread(self.module, annotation, read)
        self.edits += stated_outputs(self.module, annotation)

    def _task_side(self, read: ast.AST) -> Def | None:
        """The innermost `def` around a read, unless it runs along with the import."""
        function = self.module.scopes.function(read)
        while isinstance(function, ast.Lambda):
            function = self.module.scopes.function(function)
        early = function is self.symbol.scope.node or (function and builds_graph(self.module, function))
        return None if early else function

    def _in_function(self, function: Def, read: ast.expr) -> None:
        module = self.module
        scope = module.scopes.of[function]
        if self.symbol.name in scope.declared or scope.lookup(self.symbol.name) is not self.symbol:
            raise Refused(
                Refusal(Cause.REBOUND, f"`{function.name}` declares it global", "remove that declaration")
            )
        if any(r in scope.loads for name in ("locals", "vars") for r in module.scopes.unbound.get(name, ())):
            reason = f"`{function.name}` reads `locals()`, which would gain a name"
            raise Refused(Refusal(Cause.DYNAMIC_ACCESS, reason, "name the values that it needs"))
        owners = (
            function,
            *(above for above, _ in module.scopes.ancestors(function) if isinstance(above, Def)),
        )
        for name in (name for owner in owners for name in _wrappers(module, owner)):
            if name.startswith(_COMPILERS):
                reason = f"`{function.name}` is compiled, and cannot hold an import"
                raise Refused(
                    Refusal(Cause.DECORATOR, reason, "define it in a module that only tasks import")
                )
            if not (is_standard(name) or is_measured(name) or name.startswith("airflow.")):
                self.doubt = f"check that `@{name}` lets `{function.name}` hold an import"
        if _is_isolated(module, function):
            reason = f"line {read.lineno} is in an isolated task, which never saw this import"
            raise Refused(
                Refusal(
                    Cause.ISOLATED_TASK, reason, f"import it inside `{function.name}`, which fails without it"
                )
            )
        if self._may_race and (start := thread_starter(Site(module, read))):
            reason = f"{start.seen_from(module)} may run `{function.name}` in a thread, and deadlock on it"
            raise Refused(
                Refusal(
                    Cause.THREADS_OR_SESSION,
                    reason,
                    "import it at the top of the task, before the threads start",
                )
            )
        if function.name != "__init__" or not self._in_properties(function):
            self.functions.setdefault(function, read)

    def _in_properties(self, function: Def) -> bool:
        """Makes a property of each `self.hook = Hook()` in an operator's `__init__`, if all can be."""
        module = self.module
        reads = (read for read in self.symbol.reads if read in walk(function))
        assignments = dict.fromkeys(constructor_assignment(module, read) for read in reads)
        fixes = {
            each: fix for each in assignments if each and type(fix := make_property(module, each)) is Fix
        }
        for each in fixes:
            if any(work.call in walk(each) for work in parse_time_work(module)):
                reason = f"line {each.lineno} needs it in `__init__`, which runs while the file is parsed"
                raise Refused(
                    Refusal(Cause.CALLED_WHILE_PARSING, reason, "make that attribute a property first")
                )
        edits = [edit for fix in fixes.values() for edit in fix.edits]
        stored = [name for edit in edits if isinstance(edit, MakeProperty) for name in edit.stored]
        plain = [each for each in fixes if isinstance(each, ast.Assign)]
        if not plain or len(plain) < len(assignments) or len(stored) > len(set(stored)):
            return False
        self.edits += edits
        self.places += (module.source.span(each) for each in plain)
        self.homes += (last_name(each.targets[0]) for each in plain)
        return True

    @cached_property
    def _may_race(self) -> bool:
        """Whether the moved import could deadlock.

        Two threads that enter one package by different modules each hold the lock that the other needs.
        """
        module = self.module
        entries = (getattr(module.parents[alias], "module", None) or alias.name for alias in self.aliases)
        is_own = any(each.files for each in self.imports)
        return (is_own or any("." in entry for entry in entries)) and is_near_threads(module)

    def _with_statement(self, read: ast.expr) -> None:
        move = move_to_tasks(self.module, read, False, self.unsafe)
        if isinstance(move, Refusal):
            raise Refused(move)
        self.edits += move.edits
        statements = [above for above, _ in self.module.scopes.ancestors(read) if above in move.places]
        self.places += move.places[statements[-1]]
        self.homes += move.homes

    def _for_types(self, annotation: Annotation, read: ast.expr) -> None:
        module, (node, owner) = self.module, annotation
        value = owner.value if isinstance(owner, ast.AnnAssign) else None
        also_in_value = (
            value is not None
            and not self._task_side(read)
            and not set(walk(value)).isdisjoint(self.symbol.reads)
        )
        if also_in_value and not isinstance(move_to_tasks(module, read, False), Refusal):
            self._with_statement(read)
            return
        self._leave_as_text(annotation, read)
        flag = spell(module, "typing", "TYPE_CHECKING")
        text = module.source.text_of(node)
        if flag is None or flag[0] not in ("TYPE_CHECKING", "typing.TYPE_CHECKING") or comments(text):
            raise Refused(obstacle(Site(module, read), module))
        self.edits += flag[1]
        self.places.append(None)
        is_evaluated = not (isinstance(owner, ast.AnnAssign) and self._task_side(read))
        if is_evaluated and not annotations_are_lazy(module) and not isinstance(read, ast.Constant):
            one_line = text if node.lineno == node.end_lineno else ast.unparse(node)
            self.edits.append(
                Replace(module.path, module.source.span(node), literal(one_line, module.source.quote))
            )

    def _require_gain(self) -> None:
        """Raises Refused if every DAG file would still import it, through a function that its parse runs."""
        module, project = self.module, self.module.project
        on_import = runs_on_import(project, module.path)
        pending = {}
        for function, read in self.functions.items():
            moves = (
                moves_of_callers(module, function, False) if place_of(module, function) in on_import else None
            )
            for move in moves or ():
                self.edits += move.edits
            if not moves:
                pending[place_of(module, function)] = function, read
        payers = dag_files_loading(project, module.path) or [module.path]
        blocking = None
        for path in payers if pending else ():
            runs = runs_while_parsing(project, path)
            blocking = next((place for place in pending if place in runs), None)
            if blocking is None:
                return
        if blocking:
            function, read = pending[blocking]
            reason = f"line {read.lineno} needs it in `{function.name}`, which runs while the file is parsed"
            raise Refused(Refusal(Cause.CALLED_WHILE_PARSING, reason, f"call `{function.name}` from a task"))


def _wrappers(module: Module, function: Def) -> Iterator[str]:
    """The outside decorators of a function, and the compilers that it is passed to."""
    yield from filter(None, (decorator_name(module, each) for each in unknown_decorators(module, function)))
    for read in module.scopes.symbol_of[function].reads:
        if (passed := passed_to(module, read)) and (
            name := decorator_name(module, passed[0].func)
        ).startswith(_COMPILERS):
            yield name


def _is_isolated(module: Module, function: Def) -> bool:
    return mentions(module, ISOLATION_WORDS) and any(
        role is Role.ISOLATED for role, _ in callers(module, function)
    )
