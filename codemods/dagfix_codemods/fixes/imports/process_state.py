"""The state of its process that a module takes in as it is imported, and what may change that state.

An import that moves into a task runs after the rest of the parse, after Airflow has set the task up, and in
a test, under whatever that test has patched.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from itertools import chain

from dagfix_codemods.analysis.cost.imports import import_of, statements_on_import
from dagfix_codemods.analysis.effects.changed_by_tests import change_in_the_way
from dagfix_codemods.analysis.effects.dependence import Dependence, is_outside, may_load
from dagfix_codemods.analysis.effects.environment import (
    environment_key,
    files_changing_process,
    process_changes,
    task_environment_read,
)
from dagfix_codemods.analysis.effects.execution import functions_reached
from dagfix_codemods.analysis.effects.suite_changes import Change
from dagfix_codemods.analysis.effects.suite_set_up import is_made_at_start
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.order import is_over_before
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, suite_files
from dagfix_codemods.analysis.uses.temporary_patches import PATCHING_WORDS, patch_targets
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.libraries.calls import Effect, function_does
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

#: The parts of `sys` that stay as they are while a process lives.
_FIXED_IN_SYS = regex(
    r"sys\.(?:version|platform|maxsize|executable|(?:base_)?prefix|byteorder|float_info|path\b)"
)
#: Variables that are looked up when a connection or a client is made, and not on import.
_READ_WHEN_USED = regex(r"AIRFLOW_|AWS_|AZURE_|GOOGLE_|(?i:\w+_proxy$)")
#: The parts of the standard library that a package can be imported without, or does not keep.
_SAFE_TO_PATCH = ("os.environ", "os.getenv", "os.getcwd", "sys.argv", "sys.path", "sys.modules", "sys.exit")
_NESTED_IMPORT = (" import", "\timport", " from", "\tfrom")
_ONLY_CALLED = ("time.sleep", "builtins.print", "smtplib.", "urllib.request.urlopen")


@remembered
def _top_level(helper: Module) -> Dependence:
    return Dependence(helper, statements_on_import(helper))


@remembered
def read_of_task_state(helper: Module) -> Site | None:
    """Top-level code that reads what is not the same in a task: a stream, or a variable that Airflow sets."""
    for statement in statements_on_import(helper):
        if site := task_environment_read(helper, statement):
            return site
    taken = (Site(helper, a) for s in helper.scopes.imports if not helper.scopes.function(s) for a in s.names)
    named = (
        *((site, site.module.qualified(site.node)) for site in _top_level(helper).reads),
        *((site, import_of(*site).name) for site in taken),
    )
    return next(
        (site for site, name in named if name.startswith("sys.") and not _FIXED_IN_SYS.match(name)), None
    )


def environment_set_later(
    statement: Site, packages: list[str], homes: Collection[Def]
) -> tuple[Site, str] | None:
    """A change that a package's import does not see today, and would see from one of these functions.

    It comes with the first of the `packages` that may read it.
    """
    module, project = statement.module, statement.module.project
    near = (path for path in files_changing_process(project) if project.imports.meet(module.path, path))
    for other in project.live_modules(near):
        for change in (Site(other, node) for node in process_changes(other)):
            if (package := _package_set_up(*change, packages)) and (
                not is_over_before(change, statement) or _may_precede_in_a_task(change, homes)
            ):
                return change, package
    return None


@remembered
def _run_after(module: Module, node: ast.expr) -> set[ast.AST]:
    """The project's functions that the rest of a node's function may run."""
    function = module.scopes.function(node)
    assert function is not None
    body = function.body if isinstance(function, Def) else [function.body]
    rest = (Site(module, line) for line in body if (line.end_lineno or 0) >= node.lineno)
    return {each.node for each in functions_reached(rest)}


def _may_precede_in_a_task(change: Site, homes: Collection[Def]) -> bool:
    """Whether a task's process may run some code, and only then enter the first of these functions."""
    todo = [change]
    for module, node in todo:
        function = module.scopes.function(node)
        if function is None or function in homes:
            continue
        if not _run_after(module, node).isdisjoint(homes):
            return True
        for role, site in callers(module, function):
            if role is Role.HOOK:
                return True
            if role not in (Role.TASK, Role.ISOLATED) and site not in todo:
                todo.append(site)
    return False


def _package_set_up(module: Module, change: ast.expr, packages: list[str]) -> str | None:
    """The first package whose import may read a variable that is changed. A `.env` file may hold any."""
    from dagfix_codemods.libraries.import_environment import may_read_on_import

    func = getattr(change, "func", change)
    if module.qualified(func) == "os.chdir":
        return None
    is_method = isinstance(func, ast.Attribute) and module.qualified(func.value) == "os.environ"
    key = environment_key(module, getattr(func, "value", func) if is_method else func)
    if _READ_WHEN_USED.match(key):
        return None
    return next((each for each in packages if UNKNOWN in key or may_read_on_import(each, key)), None)


def patch_in_the_way(
    module: Module, imported: Collection[str], helpers: list[Module], homes: list[Site]
) -> Site | None:
    """A test's patch that may be in force when the `homes` first import these, or when the file did."""
    packages = {name.partition(".")[0] for name in imported}

    def matters(test: ProjectTest, change: Change) -> bool:
        return any(_is_taken_by(helper, change) for helper in helpers) or (
            _may_be_kept(module, change, imported) and not _has_imported(test, packages)
        )

    def places() -> Iterator[Site]:
        return chain(homes, _late_imports(module.project, packages, helpers))

    if not packages and not helpers:
        return None
    needs = [_top_level(helper) for helper in helpers] if suite_files(module.project) else []
    words = ("",) if any(each.asks_the_world for each in needs) else PATCHING_WORDS
    return change_in_the_way(module, matters, words, places, reads_data=any(n.reads_data for n in needs))


def _late_imports(project: Project, packages: Collection[str], helpers: list[Module]) -> Iterator[Site]:
    """The imports of these that are in functions already. Any of them could now be the first."""
    paths = {helper.path for helper in helpers}
    nested = (edge.importer for path in paths for edge in project.imports.edges_to(path) if edge.nested_at)
    words = (f"{start} {package}" for package in packages for start in _NESTED_IMPORT)
    for module in project.live_modules(sorted({*nested, *project.containing(*words)})):
        for statement in filter(module.scopes.function, module.scopes.imports):
            imports = (import_of(module, alias) for alias in statement.names)
            if any(each.name.partition(".")[0] in packages or paths & {*each.files} for each in imports):
                yield Site(module, statement)


def _is_taken_by(helper: Module, change: Change) -> bool:
    """Whether a module's top level depends on what a test changes."""
    if change.target in ("sys.path", "sys.modules"):
        return True
    # To patch one of its own names, the test imports it first.
    if change.home == helper.path:
        return False
    top = (statement for statement in helper.scopes.imports if not helper.scopes.function(statement))
    aliases = (alias for statement in top for alias in statement.names)
    return any(_copies(helper, alias, change) for alias in aliases) or _top_level(helper).notices(change)


def patch_of_source(module: Module, alias: ast.alias, homes: list[Site]) -> Site | None:
    """A patch of `a.b` that `from a import b` misses today and would copy in the `homes`, or the reverse."""
    name = _copied_name(module, alias)
    if not name:
        return None
    return change_in_the_way(module, lambda _, change: _copies(module, alias, change), (name,), lambda: homes)


def _copied_name(module: Module, alias: ast.alias) -> str:
    """The attribute that an import reads: `b`, for `from a import b` and for `import a.b as c`."""
    if isinstance(module.parents[alias], ast.ImportFrom):
        return UNKNOWN if alias.name == "*" else alias.name
    return alias.name.rpartition(".")[2] if alias.asname and "." in alias.name else ""


def _copies(module: Module, alias: ast.alias, change: Change) -> bool:
    """Whether an import reads the attribute that a test replaces."""
    owner, _, member = change.target.rpartition(".")
    name = _copied_name(module, alias)
    if not name or not may_equal(member, name):
        return False
    source = import_of(module, alias)
    if is_outside(module, change):
        return owner.partition(".")[0] == source.name.partition(".")[0]
    return bool(owner) or change.home in ("", UNKNOWN, *source.files)


def _may_be_kept(module: Module, change: Change, imported: Collection[str]) -> bool:
    """Whether importing a package may use or keep what a test patches.

    That is the standard library, and any other package that it loads. To patch it, the test imports it first.
    """
    target = change.target
    if target == "sys.modules" and _drops_new_modules(*change.site):
        return bool(imported)
    if not is_outside(module, change) or target.startswith(("airflow.", *_SAFE_TO_PATCH, *_ONLY_CALLED)):
        return False
    if is_standard(target):
        return True
    does = function_does(target)
    is_only_called = does is not None and does.effect in (Effect.READS, Effect.WRITES)
    others = [name for name in imported if name.partition(".")[0] != target.partition(".")[0]]
    return not is_only_called and may_load(others, target)


def _drops_new_modules(module: Module, patch: ast.AST) -> bool:
    """Whether a change may drop a package, as `patch.dict` does when it ends. Many cannot load twice."""
    if patch not in patch_targets(module):
        return True
    if last_name(getattr(patch, "func", patch)) != "dict":
        return False
    may_end = not module.scopes.attributes.keys().isdisjoint(("stop", "stopall"))
    is_started = "start" in module.scopes.attributes
    return may_end or not (is_started and is_made_at_start(module, patch))


def _has_imported(test: ProjectTest, packages: Collection[str]) -> bool:
    """Whether the test's own files import each of the packages, before any test runs."""
    own = [(m, s) for m in test.modules for s in m.scopes.imports if m.parents[s] is m.tree]
    names = [f"{import_of(m, alias).name}." for m, statement in own for alias in statement.names]
    return all(any(name.startswith(f"{package}.") for name in names) for package in packages)
