"""`Variable.get` keeps nothing: a factory or loop that asks for a key nine times makes nine look-ups."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.names import VARIABLE_GET
from dagfix_codemods.analysis.effects.dependence import changed_between_calls
from dagfix_codemods.analysis.effects.environment import files_changing_process, later_process_change
from dagfix_codemods.analysis.effects.lookups import CACHED_GET, direct_lookup, is_cached_get, writer_of
from dagfix_codemods.analysis.index.control_flow import in_loop
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.suppress import is_wanted
from dagfix_codemods.analysis.timing.callers import has_unseen_callers
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
    loaders,
    loads,
)
from dagfix_codemods.analysis.timing.order import starting_statements
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.hidden_uses import sees_new_name
from dagfix_codemods.analysis.uses.supplied_values import (
    answered_in_order,
    faked_unlike_cache,
    patched_lookup,
    varied_after_loading,
    varied_by_test,
)
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.move.hazards import VARIABLE_RULE
from dagfix_codemods.fixes.places import is_placed
from dagfix_codemods.fixes.relocate import leaves_with_callers, relocate_lookup
from dagfix_codemods.fixes.repeated_variable.cache import (
    Home,
    cache_home,
    through_own_cache,
    through_shared_cache,
)
from dagfix_codemods.fixes.repeated_variable.hoist import hoist
from dagfix_codemods.fixes.repeated_variable.repeats import Repeat, repeats_in, spot_of
from dagfix_codemods.model import LOOKUP_COST, Finding, Fix, Refusal
from dagfix_codemods.rules.rule import Rule

NAME = "repeated-variable"
_NEARBY_LINES = 5


def check(module: Module) -> Iterator[Finding]:
    calls = module.calls_by_name.get(VARIABLE_GET, ()) if "Variable" in module.source.text else ()
    early = {spot_of(module, call): call for call in calls if _may_repeat(module, call)}
    project = module.project
    payers = dag_files_loading(project, module.path) if early else ()
    in_parses = [repeat for path in payers for repeat in repeats_in(project, path, _stays)]
    repeats = [repeat for repeat in in_parses if not repeat.spots.isdisjoint(early)]
    helpers, nearby = _helpers(project, repeats), _helpers(project, in_parses)
    for group in _merged(repeats):
        own = [early[spot] for spot in sorted(group.spots) if spot in early]
        own = [call for call in own if is_wanted(module, NAME, call.lineno, call.end_lineno)]
        remedy = _remedy(module, own, group, helpers, nearby) if own else None
        if remedy and not (isinstance(remedy, Fix) and _is_alone(module, own, group, helpers)):
            message = f'"{group.key}" is fetched several times in one parse'
            yield module.finding(NAME, own[0], group.key, message, remedy)


def _is_alone(module: Module, calls: list[ast.Call], repeat: Repeat, helpers: list[str]) -> bool:
    """Whether a file fetches a key once, and no other file that fetches it can share the cache."""
    if calls[1:] or module.scopes.function(calls[0]) or in_loop(module, calls[0]):
        return False

    def can_share(other: Module) -> bool:
        gets = other.calls_by_name.get(VARIABLE_GET, ())
        theirs = [call for call in gets if spot_of(other, call) in repeat.spots]
        return bool(theirs) and isinstance(_remedy(other, theirs, repeat, helpers, helpers), Fix)

    others = sorted({path for path, _, _ in repeat.spots} - {module.path})
    return bool(others) and not any(map(can_share, module.project.live_modules(others)))


def _helpers(project: Project, repeats: list[Repeat]) -> list[str]:
    """The imported modules that make these look-ups."""
    paths = {path for repeat in repeats for path, _, _ in repeat.spots}
    return sorted(p for p in paths if project.imports.edges_to(p) and not project.layout.is_plugin(p))


def _beside_shared_cache(module: Module) -> list[str]:
    """The helpers of a DAG file that show its way to the shared cache, if other helpers get that."""
    project = module.project

    def find() -> set[Home | None]:
        helpers = (path for path in project.containing("Variable") if project.imports.edges_to(path))
        payers = {payer for path in helpers for payer in dag_files_loading(project, path)}
        repeats = [repeat for path in sorted(payers) for repeat in repeats_in(project, path, _stays)]
        return {cache_home(project, helper) for helper in _helpers(project, repeats)} - {None}

    own = sorted(loads(project, module.path) - {module.path})
    homes = project.fact("shared caches", find) if own else ()
    return [helper for helper in own if homes and cache_home(project, helper) in homes]


def _may_repeat(module: Module, call: ast.Call) -> bool:
    """Whether a look-up may be repeated. A cheap filter, which spares a look at every file that loads it."""
    return When.PARSE in when(module, call) and bool(module.scopes.function(call) or _stays(module, call))


def _stays(module: Module, call: ast.Call) -> bool:
    if not is_wanted(module, VARIABLE_RULE, call.lineno, call.end_lineno):
        return True
    remedy = relocate_lookup(module, call)
    is_left = isinstance(remedy, Refusal) or (remedy.unsafe and not module.settings.unsafe_fixes)
    return is_left and not leaves_with_callers(module, call, across_modules=True)


def _merged(repeats: list[Repeat]) -> list[Repeat]:
    """Each DAG file sees its own part of a key's look-ups, and one wrapper serves many keys."""
    groups: list[Repeat] = []
    for repeat in dict.fromkeys(repeats):
        touching = [group for group in groups if not group.spots.isdisjoint(repeat.spots)]
        groups = [group for group in groups if group not in touching]
        parts = [*touching, repeat]
        spots = repeat.spots.union(*(group.spots for group in touching))
        is_frequent = any(part.is_frequent for part in parts)
        groups.append(Repeat(parts[0].key, spots, is_frequent, any(part.is_fair_share for part in parts)))
    return groups


def _may_differ(module: Module, call: ast.Call) -> Refusal | None:
    """Why a second look-up may not give what the first gave."""
    found = direct_lookup(module, call)
    assert found is not None
    if writer := writer_of(module.project, found.key_text, {module.path}, at_parse_time=True):
        reason = f"{writer} may set it between two look-ups"
        return Refusal(Cause.VARIABLE_IS_SET, reason, "set the Variable once, outside the DAG files")
    if patched := patched_lookup(Site(module, call)) or answered_in_order(module):
        return patched
    prefixes = ("AIRFLOW_VAR_", "AIRFLOW__SECRETS__") if module.scopes.function(call) else ("",)
    starts = starting_statements(Site(module, call)) if files_changing_process(module.project) else ()
    if change := next(filter(None, (later_process_change(start, prefixes) for start in starts)), None):
        reason = f"{change.seen_from(module)} changes the environment, which may hold its value"
        return Refusal(Cause.INPUT_CHANGES, reason, "set up the environment first")
    return None


def _stale_in_a_test(module: Module, calls: list[ast.Call]) -> Refusal | None:
    """Why a look-up in a function must be made in each call of it: a test may call it in another world."""
    inner = [call for call in calls if module.scopes.function(call)]
    changed = (changed_between_calls(module, call) for call in inner)
    return (varied_after_loading(module) or next(filter(None, changed), None)) if inner else None


def _neighbours(module: Module, calls: list[ast.Call]) -> Iterator[ast.Call]:
    """Look-ups that stay in the same function or close by. They take the cache too, to read alike."""
    functions = {module.scopes.function(call) for call in calls}
    for call in module.calls_by_name[VARIABLE_GET]:
        if (
            call not in calls
            and (function := module.scopes.function(call)) in functions
            and (function or any(abs(call.lineno - each.lineno) <= _NEARBY_LINES for each in calls))
            and when(module, call) & ~When.OUTSIDE == When.PARSE
            and ast.dump(call.func) == ast.dump(calls[0].func)
            and all(is_wanted(module, rule, call.lineno, call.end_lineno) for rule in (NAME, VARIABLE_RULE))
            and is_placed(module, call.func)
            and direct_lookup(module, call)
            and not is_cached_get(module, call)
            and _stays(module, call)
            and not _may_differ(module, call)
        ):
            yield call


def _remedy(
    module: Module, calls: list[ast.Call], repeat: Repeat, helpers: list[str], nearby: list[str]
) -> Fix | Refusal | None:
    project = module.project
    if refusal := next(filter(None, (_may_differ(module, call) for call in calls)), None):
        return refusal
    stale = _stale_in_a_test(module, calls)
    functions = filter(None, map(module.scopes.function, calls))
    methods = (each for each in functions if isinstance(module.parents[each], ast.ClassDef))
    method = next((each for each in methods if has_unseen_callers(module, each)), None)
    is_lasting = not stale and not method
    if len(calls) == len(repeat.spots) and (hoisted := hoist(module, calls, may_outlive_a_call=is_lasting)):
        return hoisted
    loading = (module.path, *sorted(loaders(project, module.path)))
    if plugin := next(filter(project.layout.is_plugin, loading), None):
        reason = f"{plugin} is a plugin, and its process outlives a parse"
        return Refusal(Cause.PLUGIN, reason, "fetch it in the DAG file, and pass the value in")
    if method:
        reason = f"a task may call the method at line {method.lineno} too, and needs a fresh value"
        return Refusal(Cause.UNKNOWN_TIMING, reason, "fetch it once in the DAG file, and pass the value in")
    if not repeat.is_frequent and not (helpers and repeat.is_fair_share):
        return None  # not worth a dozen lines, nor a change to each file
    if refusal := stale or faked_unlike_cache(module) or sees_new_name(module, CACHED_GET, module.scopes.top):
        return refusal
    calls = [*calls, *_neighbours(module, calls)]
    if not helpers:
        # Where helpers get the shared cache for other keys, the file needs no copy of its own.
        nearby = nearby or _beside_shared_cache(module)
        shared = nearby and (varied_by_test(module) or through_shared_cache(module, calls, nearby[0]))
        return shared if isinstance(shared, Fix) else through_own_cache(module, calls)
    return varied_by_test(module) or through_shared_cache(
        module, calls, module.path if module.path in helpers else helpers[0]
    )


RULE = Rule(
    NAME,
    "One parse fetches the same Variable several times",
    check,
    goes_last=True,
    adds_calls=True,
    cost=LOOKUP_COST,
)
