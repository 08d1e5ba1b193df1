"""What the files of a test suite replace, set or write."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from dagfix_codemods.airflow.names import canonical
from dagfix_codemods.analysis.effects.environment import environment_key, process_changes
from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.uses.dynamic_imports import module_tables
from dagfix_codemods.analysis.uses.temporary_patches import WORKING_FOLDER, patch_targets
from dagfix_codemods.analysis.uses.unknown_tools import unknown_tools
from dagfix_codemods.analysis.values.evaluate import Value, entries, known_text
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.analysis.values.steps import Step, To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import Effect, Kind

ENVIRONMENT = "os.environ"
MODULE_TABLE = "sys.modules"
#: The target of a write to a file or a table.
STORED_DATA = "stored data"
#: A call of these that the table lacks is taken to write.
_FILE_MODULES = ("os.", "shutil.", "pathlib.", "subprocess.")
_MODELS = ("airflow.Variable", "airflow.Connection")
#: The functions of `airflow.utils.db` that take no row away.
_KEEP_ROWS = ("initdb", "upgradedb", "create_session", "provide_session", "check")
_SET_VARIABLE = tuple(f"airflow.Variable.{verb}" for verb in ("delete", "update", "setdefault"))


class Change(NamedTuple):
    """Something that a test replaces, sets or writes."""

    site: Site
    #: A dotted name, with UNKNOWN for what source does not show.
    target: str
    #: The project's file in which the target is a global, or a member of one.
    home: str = ""
    #: For the environment, the variables.
    keys: tuple[str, ...] = (UNKNOWN,)
    #: Nothing undoes it, so it holds for all later tests.
    is_for_good: bool = False


@remembered
def changes_in(module: Module) -> list[Change]:
    """The changes that one file of a test suite makes."""
    patches = patch_targets(module)
    found = [_patched(Site(module, node), target) for node, target in patches.items()]
    found += (Change(Site(module, node), target) for node, target in unknown_tools(module).items())
    found += (
        _process_change(Site(module, node))
        for node in process_changes(module)
        if module.parents[node] not in patches
    )
    return [*found, *_path_changes(module), *_database_changes(module)]


def _patched(site: Site, target: str) -> Change:
    """A patch, with its target followed through the project's imports: `flow.os.listdir` is `os.listdir`."""
    project, names = site.module.project, target.split(".")
    for end in range(len(names) - 1, 0, -1):
        places = project.locator.find(site.module.path, ".".join(names[:end]))
        for home in project.live_modules(filter(None, map(project.locator.file, places))):
            name, *rest = names[end:]
            meanings = home.name_meanings(home.scopes.top.symbols.get(name) or name)
            outside = [each for each in meanings if isinstance(each, str)]
            if rest and outside:
                return _patched_outside(site, ".".join((outside[0], *rest)))
            return Change(site, ".".join((name, *rest)), home.path if len(places) == 1 else UNKNOWN)
    return _patched_outside(site, target)


def _patched_outside(site: Site, target: str) -> Change:
    if target != ENVIRONMENT:
        return Change(site, canonical(target))
    match last_name(getattr(site.node, "func", site.node)), getattr(site.node, "args", []):
        case ("setenv" | "delenv", [key, *_]) | ("setitem" | "delitem", [_, key, *_]):
            return Change(site, target, keys=(known_text(site.module, key),))
        case "dict", _ if not argument(site.node, "clear", 2):
            return Change(site, target, keys=_keys_given(*site, 1))
    return Change(site, target)


def _keys_given(module: Module, call: ast.Call, position: int) -> tuple[str, ...]:
    """The keys that a call sets as `dict.update` does: by a mapping, and by keywords."""
    keys = [each.arg or UNKNOWN for each in call.keywords if each.arg != "values"]
    if mapping := argument(call, "values", position):
        items, is_complete = entries(Value(module, mapping))
        keys += items if is_complete else [UNKNOWN]
    return tuple(keys)


def _process_change(site: Site) -> Change:
    module, node = site
    if not isinstance(node, ast.Call):
        user = module.parents[node]
        call = module.parents[user]
        if last_name(user) == "update" and isinstance(call, ast.Call):
            return Change(site, ENVIRONMENT, keys=_keys_given(module, call, 0))
        return Change(site, ENVIRONMENT, keys=(environment_key(module, node),))
    name = module.qualified(node.func)
    if name.startswith(f"{ENVIRONMENT}.") and isinstance(node.func, ast.Attribute):
        return _process_change(Site(module, node.func.value))._replace(site=site)
    if name == "os.chdir":
        return Change(site, WORKING_FOLDER)
    return Change(site, ENVIRONMENT)


def _path_changes(module: Module) -> Iterator[Change]:
    """Each place that takes something off `sys.path`. What is only added stays for both times."""
    for node in module.scopes.attributes.get("path", ()):
        if module.qualified(node) == "sys.path":
            step = steps(module, node)[0]
            if step.name in ("remove", "pop") or step.to is To.OVERWRITTEN:
                yield Change(Site(module, node), "sys.path")


def modules_dropped(module: Module) -> Iterator[Change]:
    """Each use of `sys.modules` that may remove entries whose names source does not show."""
    for table in module_tables(module):
        if isinstance(getattr(table, "ctx", None), ast.Store) or _may_drop(module, table):
            yield Change(Site(module, table), MODULE_TABLE)


def _may_drop(module: Module, table: ast.expr) -> bool:
    match steps(module, table)[0]:
        case Step(To.OVERWRITTEN, ast.Subscript(_, key, ast.Del())) | Step(
            To.METHOD, ast.Call(_, [key, *_]), "pop"
        ):
            return known_text(module, key).startswith(UNKNOWN)
        case Step(To.METHOD | To.ATTRIBUTE, _, name):
            return name not in ("get", "keys", "values", "items", "copy", "update", "setdefault")
        case Step(To.ARGUMENT, ast.Call(func, [_, key, *_])) if last_name(func) == "delitem":
            return known_text(module, key).startswith(UNKNOWN)
        case Step(To.ARGUMENT, call):
            return call not in patch_targets(module) and not module.qualified(call.func).startswith(
                "builtins."
            )
        case step:
            return step.to not in (To.ITEM, To.OVERWRITTEN, To.TESTED, To.LOOPED, To.UNPACKED)


@remembered
def writes_in(module: Module) -> list[ast.expr]:
    """The calls that may change a file or a table."""
    found: list[ast.expr] = []
    for call in module.scopes.calls:
        on_a_path = isinstance(call.func, ast.Attribute) and kind_of(module, call.func.value) is Kind.PATH
        is_of_files = on_a_path or module.qualified(call.func).startswith(_FILE_MODULES)
        does = call_does(module, call)
        if does.effect is Effect.WRITES and not does.is_guess if does else is_of_files:
            found.append(call)
    return found


def _may_empty_tables(function: str) -> bool:
    """For the functions by which Airflow, or its package for tests, manages the database."""
    home, _, name = function.rpartition(".")
    is_manager = home in ("airflow.utils.db", "tests_common.test_utils.db", "airflow.Base.metadata")
    return is_manager and name not in (*_KEEP_ROWS, "merge_conn")


def _database_changes(module: Module) -> Iterator[Change]:
    """Each call that may change the Variables or connections in Airflow's database."""
    for call in module.scopes.calls:
        if module.qualified(call.func) in _SET_VARIABLE:
            yield Change(Site(module, call), _MODELS[0])
        elif _may_empty_tables(module.qualified(call.func)):
            yield from (Change(Site(module, call), model) for model in _MODELS)
        elif call.args and last_name(call.func) in ("add", "merge", "merge_conn", "query", "delete"):
            home, given = module.value_of(call.args[0]) or (module, call.args[0])
            if (model := home.qualified(getattr(given, "func", given))) in _MODELS:
                yield Change(Site(module, call), model)
