"""Copies a helper that both tasks and parse-time code call, as `name_templates()`, with templates in it."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping

from dagfix_codemods.analysis.effects.execution import calls_made, io_made, lookups_made
from dagfix_codemods.analysis.effects.lookups import direct_lookup
from dagfix_codemods.analysis.effects.secrecy import Secrecy, secrecy
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.calls import callee, defaults
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.suppress import is_wanted
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, When, when, when_called
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.edits import CopyFunction, Edit, JoinStrings, Replace, UseTemplate
from dagfix_codemods.fixes.move.hazards import VARIABLE_RULE, lookup_hazard
from dagfix_codemods.fixes.places import edit_import, is_free, is_placed
from dagfix_codemods.fixes.relocate import check_replaceable, runtime_keys
from dagfix_codemods.fixes.templates.flow import OpenCall
from dagfix_codemods.fixes.templates.replace import jinja_value, templates
from dagfix_codemods.model import Fix, Refused
from dagfix_codemods.source import Span


@remembered
def call_helper_copy(module: Module, call: ast.Call) -> Fix | None:
    """Has one parse-time call use the copy, if all that it returns ends in rendered fields."""
    target = callee(module, call)
    if target is None or when(module, call) & ~When.OUTSIDE != When.PARSE:
        return None
    home, function = target.module, target.function
    returned = _returned(home, function)
    if returned is None or not _is_called_later(home, function):
        return None
    try:
        copy = _helper_copy(home, function, returned, OpenCall(Site(module, call), function, None))
    except Refused:
        return None
    if copy is None or _masks_for_a_task(module, Site(home, function)):
        return None
    name, exists = copy.name, _is_written(home, function, copy)
    renamed = _renamed(module, call, home, name) if exists or is_free(home, name) else None
    if renamed is None:
        return None
    edits = renamed if exists else [*renamed, copy]
    return Fix(f"Use templates, through `{name}`", tuple(edits), runtime_keys=runtime_keys(module, call))


def _masks_for_a_task(module: Module, helper: Site) -> bool:
    """Whether a task near a file calls the helper too, and may pass on a secret that this call masks."""
    calls = (
        site for _, site in callers(*helper) if module.project.imports.meet(module.path, site.module.path)
    )
    late = [site for site in calls if When.TASK in when(*site)]
    made = (each for line in helper.node.body for each in lookups_made(helper.module, line))
    return bool(
        late and any(secrecy(site.module, found) for site, found in made) and leak(late, Secrecy.WHOLE)
    )


def callers_take_helper_copy(module: Module, node: ast.AST) -> bool:
    """Whether every parse-time call of the function around a node can use its copy instead."""
    function = module.scopes.function(node)
    if function is None or _returned(module, function) is None:
        return False
    early = [caller for caller in callers(module, function) if when(*caller.site) & MAYBE_PARSE]
    return all(
        role is Role.CALL and isinstance(site.node, ast.Call) and call_helper_copy(*site)
        for role, site in early
    )


def _is_called_later(module: Module, function: Def) -> bool:
    """Whether a function is called by a task, a script, or code that nothing seems to reach."""
    times = (when(*site) for _, site in callers(module, function))
    return bool(when_called(module, function) & When.TASK) or any(not time & MAYBE_PARSE for time in times)


def _returned(module: Module, function: ast.AST) -> ast.Return | None:
    """The `return` that is all that a plain top-level function does."""
    if (
        not isinstance(function, ast.FunctionDef)
        or function.decorator_list
        or module.parents[function] is not module.tree
    ):
        return None
    match function.body[ast.get_docstring(function, clean=False) is not None :]:
        case [ast.Return() as only] if function.body[0].lineno > function.lineno:
            return only
    return None


def _helper_copy(
    home: Module, function: ast.FunctionDef | ast.AsyncFunctionDef, returned: ast.Return, frame: OpenCall
) -> CopyFunction | None:
    # The copy evaluates its parameters' defaults again, and shares no object with the function.
    if not all(isinstance(value, ast.Constant) for value in defaults(function.args).values()):
        return None
    # Another fix may take such a global away, and would not know of the copy.
    values = (home.value_of(node) for node in walk(returned))
    if any(value and (lookups_made(*value) or io_made(*value)) for value in values):
        return None
    edits: list[Edit] = []
    for site in calls_made(home, returned):
        if found := direct_lookup(*site):
            inside = site.module.scopes.function(site.node) is function
            if (
                not inside
                or lookup_hazard(site, found, home, frame[0].module)
                or not is_wanted(home, VARIABLE_RULE, site.node.lineno, None)
            ):
                return None
            check_replaceable(site, found)
            edits += templates([site], jinja_value(site, found), home, lambda _: False, (frame,)).edits
    source = home.source
    span = source.span(returned)
    if not all(
        isinstance(e, (UseTemplate, JoinStrings))
        and e.path == home.path
        and span.start < e.span.start < span.end
        for e in edits
    ):
        return None
    summary = f"`{function.name}` for operator arguments: Airflow fills it in when the task runs."
    return CopyFunction(home.path, source.span(function), f"{function.name}_templates", summary, tuple(edits))


def _is_written(home: Module, function: Def, copy: CopyFunction) -> bool:
    """Whether the file has this very copy already, and not one that has gone stale."""
    symbol = home.scopes.top.symbols.get(copy.name)
    found = symbol.bindings[0] if symbol and len(symbol.bindings) == 1 else None
    if not isinstance(found, ast.FunctionDef) or not _returned(home, found):
        return False
    texts = {edit.span: edit.template[0] for edit in copy.edits if isinstance(edit, UseTemplate)}
    written = _shape(home, [found.args, found.body[-1]], {})
    return written == _shape(home, [function.args, function.body[-1]], texts)


def _shape(module: Module, node: object, templates: Mapping[Span, str]) -> list[object]:
    """Code as a list to compare, with templates in their places and a string's literal parts joined."""
    if isinstance(node, ast.expr) and module.source.span(node) in templates:
        node = ast.Constant(templates[module.source.span(node)])
    match node:
        case ast.Constant(str(text)):  # Jinja's quotes follow those of the Python string round them
            return list(re.sub(r"\{\{.*?\}\}", lambda template: template[0].replace('"', "'"), text))
        case ast.BinOp(left, ast.Add(), right):
            return _shape(module, left, templates) + _shape(module, right, templates)
        case ast.JoinedStr(values):
            return [part for value in values for part in _shape(module, value, templates)]
        case ast.FormattedValue(value) if module.source.span(value) in templates:
            return _shape(module, value, templates)
        case ast.AST():
            return [(type(node), *(_shape(module, field, templates) for _, field in ast.iter_fields(node)))]
        case list():
            return [_shape(module, each, templates) for each in node]
    return [repr(node)]


def _renamed(module: Module, call: ast.Call, home: Module, name: str) -> list[Edit] | None:
    func = call.func
    start, end = module.source.span(func)
    if not is_placed(module, func):
        return None
    if isinstance(func, ast.Attribute):
        # `db.name`, where `db` must be the function's own module and not one that re-exports it.
        direct = [
            home.project.locator.file(getattr(m, "place", "")) for m in module.meanings(func.value)
        ] == [home.path]
        return [Replace(module.path, Span(end - len(func.attr), end), name)] if direct else None
    edits: list[Edit] = [Replace(module.path, Span(start, end), name)]
    symbol = module.scopes.symbol_of.get(func)
    if module is home or [getattr(m, "module", None) for m in module.name_meanings(_top(module, name))] == [
        home
    ]:
        return edits
    alias = symbol.bindings[0] if symbol and len(symbol.bindings) == 1 else None
    if (
        not symbol
        or not isinstance(alias, ast.alias)
        or not is_free(module, name)
        or uses(module, symbol).hidden
    ):
        return None
    statement = module.parents[alias]
    places = module.project.locator.find(module.path, statement.module or "", statement.level)
    direct = [module.project.locator.file(place) for place in places] == [home.path]
    return [*edits, edit_import(module, alias, remove=False, add=name)] if direct else None


def _top(module: Module, name: str) -> Symbol | str:
    return module.scopes.top.symbols.get(name) or name
