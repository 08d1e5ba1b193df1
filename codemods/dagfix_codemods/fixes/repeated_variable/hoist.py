"""Hoists a file's repeated look-ups of one key into one assignment above them."""

from __future__ import annotations

import ast
import re

from dagfix_codemods.analysis.effects.changes import changes_to
from dagfix_codemods.analysis.effects.environment import later_process_change, process_changes
from dagfix_codemods.analysis.effects.lookups import direct_lookup
from dagfix_codemods.analysis.index.calls import callee
from dagfix_codemods.analysis.index.control_flow import is_conditional, loops_around, overriding_star
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Comprehension
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.error_handlers import handler_above
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
)
from dagfix_codemods.analysis.timing.parse_calls import MANY, place_of, runs_while_parsing
from dagfix_codemods.analysis.uses.hidden_uses import sees_new_name
from dagfix_codemods.edits import AddBlock, Edit, Replace
from dagfix_codemods.fixes.places import first_line, is_free, is_placed
from dagfix_codemods.model import Fix
from dagfix_codemods.source import comments


def hoist(module: Module, calls: list[ast.Call], *, may_outlive_a_call: bool) -> Fix | None:
    """Plans the hoist. None if one shared string would not do, or would be fetched where none was before."""
    first = calls[0]
    found = direct_lookup(module, first)
    arguments = [*first.args, *(keyword.value for keyword in first.keywords)]
    if not found or found.is_json is not False or not all(isinstance(arg, ast.Constant) for arg in arguments):
        return None
    spellings = {module.source.text_of(call): call for call in calls}
    if len(spellings) > 1 and len(set(map(ast.dump, spellings.values()))) > 1:
        return None
    if any(map(comments, spellings)) or not all(is_placed(module, call) for call in calls):
        return None
    if any(handler_above(Site(module, call)) for call in calls):
        return None
    home = _home(module, calls)
    if home is module.tree and not may_outlive_a_call:
        return None
    if home is None or not any(_always_runs(module, call, home) for call in calls):
        return None
    start = Site(module, next(child for parent, child in module.scopes.ancestors(first) if parent is home))
    if any(map(module.scopes.function, process_changes(module))) or later_process_change(start):
        return None
    name, edits = _reused(module, calls, home) or _introduced(module, first, found.key_text, home) or ("", [])
    if not name:
        return None
    others = [call for call in calls if _assigned_name(module, call, home) != name]
    edits += (Replace(module.path, module.source.span(call), name) for call in others)
    return Fix(f"Fetch it once, into `{name}`", tuple(edits))


def _home(module: Module, calls: list[ast.Call]) -> ast.Module | ast.FunctionDef | None:
    """The function that holds every call and runs once, or else the top of a file that nobody imports."""
    project = module.project
    functions = {module.scopes.function(call) for call in calls}
    only = functions.pop() if len(functions) == 1 else None
    payers = dag_files_loading(project, module.path)
    if isinstance(only, ast.FunctionDef) and all(
        runs_while_parsing(project, path)[place_of(module, only)] < MANY for path in payers
    ):
        return only
    at_top = not any(module.scopes.function(call) for call in calls)
    return module.tree if at_top or not project.imports.edges_to(module.path) else None


def _always_runs(module: Module, node: ast.AST, home: ast.AST, depth: int = 0) -> bool:
    if is_conditional(module, node) or not all(
        _always_turns(module, loop) for loop in loops_around(module, node)
    ):
        return False
    function = module.scopes.function(node)
    if function is None or function is home:
        return (function or module.tree) is home
    sites = [site for role, site in callers(module, function) if role is Role.CALL and site.module is module]
    return depth < MANY and any(_always_runs(module, site.node, home, depth + 1) for site in sites)


def _always_turns(module: Module, loop: ast.For | ast.While | Comprehension) -> bool:
    if isinstance(loop, ast.While):
        return False
    heads = [loop] if isinstance(loop, ast.For) else loop.generators
    return all(_is_filled(module, head.iter) and not getattr(head, "ifs", ()) for head in heads)


def _is_filled(module: Module, looped: ast.expr) -> bool:
    if (named := module.definition(looped)) and changes_to(*named):
        return False
    node = (module.value_of(looped) or (module, looped))[1]
    match node:
        case ast.Call(ast.Name("range"), [ast.Constant(int(count))]):
            return count > 0
        case ast.Call(ast.Attribute(owner, "items" | "values"), []) | ast.Call(
            ast.Name("enumerate"), [owner]
        ):
            return _is_filled(module, owner)
    items = getattr(node, "elts", None) or getattr(node, "keys", ())
    return any(item is not None and not isinstance(item, ast.Starred) for item in items)


def _assigned_name(module: Module, call: ast.Call, home: ast.AST) -> str | None:
    match module.parents[call]:
        case ast.Assign([ast.Name(name)]) as statement if module.parents[statement] is home:
            return name
    return None


def _reused(
    module: Module, calls: list[ast.Call], home: ast.Module | ast.FunctionDef
) -> tuple[str, list[Edit]] | None:
    """The name that the first call to run is assigned to already."""
    scopes = module.scopes
    own_calls = scopes.calls_in.get(home if isinstance(home, ast.FunctionDef) else None, [])
    # Where the first is inside a function, any call of the project's own may come to it.
    is_inside = calls[0] not in own_calls
    first = next((call for call in own_calls if call in calls or (is_inside and callee(module, call))), None)
    if first is None or first not in calls or not (name := _assigned_name(module, first, home)):
        return None
    symbol = scopes.of[home].symbols.get(name)
    means_the_same = all(scopes.scope(call).lookup(name) is symbol for call in calls)
    is_fixed = symbol and len(symbol.bindings) == 1 and not overriding_star(module, symbol)
    return (name, []) if is_fixed and means_the_same else None


def _introduced(module: Module, first: ast.Call, key: str, home: ast.AST) -> tuple[str, list[Edit]] | None:
    words = re.sub(r"\W+", "_", key, flags=re.ASCII).strip("_")
    name = words.upper() if home is module.tree else words.lower()
    name = next(
        (n for n in (name, f"{name}_{'VALUE' if name.isupper() else 'value'}") if is_free(module, n)), ""
    )
    statement = next(child for parent, child in module.scopes.ancestors(first) if parent is home)
    receiver = module.scopes.symbol_of.get(
        next(node for node in walk(first.func) if isinstance(node, ast.Name))
    )
    source = module.source
    known = receiver and all(
        getattr(binding, "lineno", 0) < statement.lineno for binding in receiver.bindings
    )
    if not name.isidentifier() or not known or source.before(source.span(statement).start).strip():
        return None
    if sees_new_name(module, name, module.scopes.of[home]):
        return None
    code = source.text_of(first) if first.lineno == first.end_lineno else ast.unparse(first)
    text = f"{source.indent_at(statement.lineno)}{name} = {code}\n"
    line, space = _place_above(module, statement)
    return name, [AddBlock(module.path, source.line_start(line), text, space, name)]


def _place_above(module: Module, statement: ast.stmt) -> tuple[int, int]:
    """The line for a new assignment, and the blank lines round it. A constant joins those above a `def`."""
    body = module.tree.body
    is_defined_at_top = isinstance(statement, (ast.FunctionDef, ast.ClassDef)) and statement in body
    if is_defined_at_top and isinstance(above := body[body.index(statement) - 1], ast.Assign):
        return (above.end_lineno or 0) + 1, 0
    line = first_line(statement)
    while line > 1 and module.source.line(line - 1).lstrip().startswith("#"):
        line -= 1
    return line, 2 if is_defined_at_top else 1
