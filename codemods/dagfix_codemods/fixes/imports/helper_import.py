"""Whether one of the project's own modules can be imported in the tasks that use it, and in no others.

Its top level then runs later, and only in some processes. That is safe if it does nothing but define names,
from inputs that stay the same.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname

from dagfix_codemods.analysis.cost.imports import (
    Import,
    eager_imports,
    import_of,
    parts_loaded,
    statements_on_import,
)
from dagfix_codemods.analysis.cost.processor import held_by_processor
from dagfix_codemods.analysis.effects.environment import (
    files_changing_process,
    process_changes,
    reads_environment,
)
from dagfix_codemods.analysis.effects.execution import calls_made, effects_of
from dagfix_codemods.analysis.effects.lookups import direct_lookup
from dagfix_codemods.analysis.effects.purity import effect_in, guessed_call
from dagfix_codemods.analysis.index.calls import find_method, lineage, passed_to
from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Package, Project, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import running, walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import dag_files_loading, is_loaded_by_script, loads
from dagfix_codemods.analysis.uses.hidden_uses import unseen_holder
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.kinds import is_immutable, returned_values
from dagfix_codemods.analysis.values.ownership import is_new
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.imports.import_effects import is_imported_for_effect, is_read_on_import, is_unread
from dagfix_codemods.fixes.imports.process_state import read_of_task_state
from dagfix_codemods.fixes.move.stability import instability, kept_output
from dagfix_codemods.libraries.calls import Effect
from dagfix_codemods.libraries.import_costs import is_measured
from dagfix_codemods.libraries.packages import is_heavy, is_standard, package_configured_by
from dagfix_codemods.model import Refusal

_STEP = "move that set-up into a function"
#: The standard library's ways to get an object of any package.
_LOADS_OBJECTS = ("pickle", "shelve", "multiprocessing")
_CORE_PROVIDER = "airflow.providers.standard."


def files_leaving(module: Module, alias: ast.alias) -> list[str]:
    """The files that an import runs, without those that the file surely runs by another import as early."""
    project, own = module.project, [each for each in eager_imports(module) if each.files]
    staying: set[str] = set()
    for each in own:
        is_fixed = is_read_on_import(module, each.alias)
        if is_fixed or (each.alias.lineno < alias.lineno and _is_never_moved(module, each)):
            staying.update(each.files, *(loads(project, path) for path in each.files))
        if each.alias.lineno > alias.lineno and (is_fixed or not staying):
            break
    files = import_of(module, alias).files
    leaving = set(files).union(*(loads(project, path) for path in files)) - staying
    return sorted(path for path in leaving if not _stays_for_every_dag(module, path))


def loads_something_heavy(project: Project, files: tuple[str, ...]) -> bool:
    return is_heavy(
        project.fact(("loaded", files), lambda: parts_loaded(project, files)) - held_by_processor(project)
    )


def _is_never_moved(module: Module, each: Import) -> bool:
    """Whether an import of the project's own always runs, and is too light for any fix to move it."""
    is_sure = module.parents[module.parents[each.alias]] is module.tree and not is_unread(module, each.alias)
    return is_sure and not loads_something_heavy(module.project, each.files)


def _stays_for_every_dag(module: Module, path: str) -> bool:
    """Whether each DAG file that loads a module needs this other file too, in no particular order."""
    project, helper = module.project, module.project.module_or_none(path)
    payers = dag_files_loading(project, module.path)
    known: dict[str, set[str]] = project.fact("pinned files", dict)
    if not payers or not all(path in closure(payer, partial(_pinned, project), known) for payer in payers):
        return False
    return helper is not None and not _acts_on_import(helper)


@remembered
def _acts_on_import(helper: Module) -> bool:
    return any(effect_in(helper, each) for each in statements_on_import(helper))


def _pinned(project: Project, path: str) -> list[str]:
    module = project.module_or_none(path)
    return pinned_files(module) if module else []


@remembered
def pinned_files(module: Module) -> list[str]:
    """The files whose names a file's top level uses."""
    imports = (each for each in eager_imports(module) if each.files and is_read_on_import(module, each.alias))
    return [file for each in imports for file in each.files]


def helper_objections(module: Module, leaving: list[str], *, at_task_start: bool) -> Iterator[Refusal]:
    """The reasons why these helper modules cannot be imported later.

    `at_task_start` says that each new import is the first thing that a task does.
    """
    project = module.project
    for path in leaving:
        helper = project.module_or_none(path)
        if helper is None:
            yield Refusal(Cause.IMPORTER_DOES_NOT_PARSE, f"{path} does not parse", f"repair {path}")
            continue
        if _is_in_open_cycle(project, path):
            reason = f"{path} is in a cycle of imports, which may work from one end only"
            yield Refusal(Cause.IMPORT_HAS_EFFECT, reason, "break the cycle")
        if reader := _read_through_its_package(project, path):
            reason = f"{reader} reads {path} through its package, and does not import it"
            yield Refusal(Cause.SIDE_EFFECT, reason, "import it there by its own name")
        if place := _more_than_definitions(helper) or _changing_input(helper) or read_of_task_state(helper):
            yield Refusal(
                Cause.IMPORT_HAS_EFFECT, f"{place.seen_from(module)} does more than define names", _STEP
            )
        if place := _output_that_is_kept(helper):
            reason = f"{place.seen_from(module)} prints or logs on import, and other code may keep that"
            yield Refusal(Cause.IMPORT_HAS_EFFECT, reason, "print it in a function")
        if not at_task_start and any(
            Effect.CLOCK in effects_of(helper, s) for s in statements_on_import(helper)
        ):
            reason = f"{path} reads the clock, and could now do so after the task's work"
            yield Refusal(Cause.INPUT_CHANGES, reason, "read the clock in the task")
        for package in sorted(_configured_packages(helper)):
            if user := _other_user(module, helper, package):
                reason = f"{path} configures {package}, which {user} may use too"
                yield Refusal(Cause.IMPORT_HAS_EFFECT, reason, _STEP)


def _is_in_open_cycle(project: Project, path: str) -> bool:
    """Whether a file is in a cycle of imports that can be entered at more than one place.

    One that lies within a package and holds its `__init__.py` cannot: Python always starts there.
    """
    cycle = [other for other in loads(project, path) if path in loads(project, other)]
    packages = (dirname(each) for each in (path, *cycle) if basename(each) == "__init__.py")
    return bool(cycle) and not any(
        folder not in project.layout.dag_folders and all(p.startswith(f"{folder}/") for p in (path, *cycle))
        for folder in packages
    )


def _configured_by(helper: Module, statement: ast.stmt) -> str | None:
    """The package of which a statement sets an option, to a value that it only computes."""
    match statement:
        case ast.Expr(ast.Call(target, values, keywords)):
            values = [*values, *(keyword.value for keyword in keywords)]
        case ast.Assign([ast.Subscript(target) | (ast.Attribute() as target)], value):
            values = [value]
        case _:
            return None
    package = package_configured_by(helper.qualified(target))
    return package if package and not any(effect_in(helper, value) for value in values) else None


@remembered
def _configured_packages(helper: Module) -> set[str]:
    return set(filter(None, (_configured_by(helper, statement) for statement in helper.tree.body)))


def _other_user(module: Module, helper: Module, package: str) -> str | None:
    """A file in the same process that may get the package's objects, if only from a hook."""
    project = module.project
    payers = dag_files_loading(project, module.path) or [module.path]
    paths = set(payers).union(*map(project.imports.dependencies, payers)) - {helper.path}
    for other in project.live_modules(sorted(paths)):
        for each in (
            import_of(other, alias) for statement in other.scopes.imports for alias in statement.names
        ):
            name = each.name
            is_core = name.startswith("airflow") and not {"hooks", "providers"} & {*name.split(".")}
            is_apart = is_measured(name) and package not in {*each.parts, name.partition(".")[0]}
            is_plain = is_standard(name) and not name.startswith(_LOADS_OBJECTS)
            if name and not (is_plain or is_core or name.startswith(_CORE_PROVIDER) or is_apart):
                return other.path
    return next((user.module.path for user in _results_to_xcom(helper)), None)


def _results_to_xcom(helper: Module) -> Iterator[Site]:
    """Where an object that a helper gives may go to XCom, and so to a task that never imports the helper."""
    for function in (node for node in helper.scopes.of if isinstance(node, Def)):
        results = returned_values(helper, function)
        if results is None or not all(is_immutable(*each) for each in results):
            for role, site in callers(helper, function):
                is_dropped = isinstance(site.module.parents[site.node], ast.Expr)
                if role is not Role.CALL or (site.module is not helper and not is_dropped):
                    yield site


@remembered
def _more_than_definitions(helper: Module) -> Site | None:
    """Code that acts, reads something outside, or enters a name where other code may look for it."""
    for each in eager_imports(helper):
        if each.name and is_imported_for_effect(helper, each.alias):
            return Site(helper, each.alias)
    for statement in statements_on_import(helper):
        if _configured_by(helper, statement) or _is_idle_logging(helper, statement):
            continue
        if effect := effect_in(helper, statement, _own_objects(helper)) or guessed_call(helper, statement):
            return effect
        if Effect.READS in effects_of(helper, statement) or any(
            direct_lookup(*call) for call in calls_made(helper, statement)
        ):
            return Site(helper, statement)
        for node in running(statement):
            # A check at the top of a module stops every task, and not only those that use it.
            if isinstance(node, (ast.Raise, ast.Assert)) or _may_register(helper, node):
                return Site(helper, node)
    return None


@remembered
def _output_that_is_kept(helper: Module) -> Site | None:
    return next(filter(None, (kept_output(helper, each) for each in statements_on_import(helper))), None)


def _is_idle_logging(helper: Module, statement: ast.stmt) -> bool:
    """Whether a statement is a `logging.basicConfig()` that does nothing, as Airflow has set up logging.

    In a script that loads the helper, nothing has.
    """
    match statement:
        case ast.Expr(ast.Call(func, [], keywords)) if helper.qualified(func) == "logging.basicConfig":
            given = ((each.arg, helper.qualified(each.value) or each.value) for each in keywords)
            return not is_loaded_by_script(helper.project, helper.path) and all(
                name in ("level", "format", "datefmt") and isinstance(value, (str, ast.Constant))
                for name, value in given
            )
    return False


@remembered
def _own_objects(helper: Module) -> frozenset[Symbol]:
    """The globals that a module can change without changing anything else.

    They are new objects that it fills with values that cannot change, and classes that it only adds to.
    """

    def is_apart(symbol: Symbol) -> bool:
        early = [read for read in symbol.reads if not helper.scopes.function(read)]
        if not early:
            return False
        if all(isinstance(binding, ast.ClassDef) for binding in symbol.bindings):
            passed = (passed_to(helper, read) for read in early)
            return all(p and p[1] == 0 and helper.qualified(p[0].func) == "builtins.setattr" for p in passed)
        values = [helper.assigned_to(binding) for binding in symbol.bindings]
        if not all(value is not None and is_new(helper, value) for value in values):
            return False
        statements = {helper.scopes.statement(node) for node in (*symbol.bindings, *early)}
        reads = (n for s in statements for n in walk(s) if type(n) is ast.Name and n.id != symbol.name)
        return all(_brings_no_object(helper, read) for read in reads)

    return frozenset(filter(is_apart, helper.scopes.top.symbols.values()))


def _brings_no_object(helper: Module, read: ast.Name) -> bool:
    """Whether a name is a value that cannot change, or starts a call of another package."""
    node: ast.expr = read
    while isinstance(parent := helper.parents[node], ast.Attribute):
        node = parent
    is_called = isinstance(parent, ast.Call) and parent.func is node and bool(helper.qualified(node))
    return is_called or not isinstance(read.ctx, ast.Load) or is_immutable(helper, read)


def _may_register(helper: Module, node: ast.AST) -> bool:
    """Whether other code may find a class through a base that is in another module."""
    if not isinstance(node, ast.ClassDef):
        return False
    foreign = [each for each in lineage(helper, node).own if each.module is not helper]
    return bool(foreign) and bool(
        find_method(foreign, "__init_subclass__") or helper.project.containing("__subclasses__")
    )


def _is_from_another_file(helper: Module, read: ast.Name) -> bool:
    """Whether a name is another of the project's modules, or something that one defines."""
    own = (each for each in helper.meanings(read) if not isinstance(each, str))
    return any(isinstance(each, Package) or each.module is not helper for each in own)


@remembered
def _changing_input(helper: Module) -> Site | None:
    """A statement that would compute something else once the parse has ended, or a task has begun."""
    project = helper.project
    for statement in statements_on_import(helper):
        if isinstance(statement, ast.ImportFrom):
            taken = (m for alias in statement.names for m in helper.import_meanings(alias))
            if any(_is_rebound(*each) for each in taken if not isinstance(each, (str, Package))):
                return Site(helper, statement)
            continue
        reads = [n for n in running(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        inputs = [n for n in reads if _is_from_another_file(helper, n)]
        if inputs and instability(helper, statement, inputs):
            return Site(helper, statement)
        if not isinstance(statement, Def) and (
            Effect.CONNECTS in effects_of(helper, statement) or reads_environment(helper, statement)
        ):
            before = loads(project, helper.path)
            near = (
                path for path in files_changing_process(project) if project.imports.meet(path, helper.path)
            )
            for other in project.live_modules(near):
                if any(other.path not in before or other.scopes.function(n) for n in process_changes(other)):
                    return Site(helper, statement)
    return None


def _is_rebound(module: Module, symbol: Symbol) -> bool:
    """Whether a name can get another value after its module has been imported."""
    stores = (read for read in uses(module, symbol).reads if not isinstance(read.node.ctx, ast.Load))
    is_value = not isinstance(symbol.bindings[0], (Def, ast.ClassDef))
    is_exposed = is_value and unseen_holder(module, symbol.name) is not None
    return any(map(module.scopes.function, symbol.bindings)) or any(stores) or is_exposed


def _read_through_its_package(project: Project, path: str) -> str | None:
    """A file that says `import package`, and then `package.module`."""
    name, package = basename(stem(path)), dirname(stem(path))
    own = {edge.importer for edge in project.imports.edges_to(path)}
    if project.locator.file(package) in own:
        return None
    suspects = (p for p in sorted(project.chaining(name)) if p not in own and project.imports.meet(p, path))
    for other in project.live_modules(suspects):
        if any(Package(stem(path)) in other.meanings(node) for node in other.scopes.attributes.get(name, ())):
            return other.path
    return None
