"""Whether a test looks at what a patch put in place, and so may learn how and when it was called.

A test may set a mock up, and start or stop its patch. Any other use of it counts as a look.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import partial

from dagfix_codemods.analysis.index.calls import argument, is_self, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import PYTEST_FIXTURES, ProjectTest
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.uses.temporary_patches import patch_holding, patch_targets
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.libraries.calls import MUTATORS

_SETS_UP = ("stop", "configure_mock", "reset_mock")
_ENTERS = ("enter_context", "enterContext", "enterClassContext")
#: These patches change a table, and put nothing in place that could record a call.
_OF_TABLES = ("dict", "setenv", "delenv", "chdir", "syspath_prepend")


def patches_of(test: ProjectTest) -> list[Site]:
    return test.select(lambda module: [*patch_targets(module)])


def is_mock_watched(test: ProjectTest, site: Site) -> bool:
    """Whether a test may look at the replacement made by the patch at, or around, a node."""
    patch = patch_around(site)
    if patch is None:
        return False
    starts = [At(*each, None) for each in _ways_to_replacement(site.module, patch)]
    return any(trace(starts, partial(_advance, test)))


def patch_around(site: Site) -> ast.expr | None:
    """The patch at, or around, a node, unless it only changes a table."""
    patch = patch_holding(*site)
    if patch is None or last_name(getattr(patch, "func", patch)) in _OF_TABLES:
        return None
    return patch


def set_up_of(test: ProjectTest, site: Site) -> list[Site]:
    """The patch at a node, then each assignment's target and each call that sets its mock up."""
    patch = patch_around(site)
    if patch is None:
        return []
    found = [Site(site.module, patch)]

    def advance(at: At[None], step: Step) -> Iterable[At[None] | Site]:
        if step.to is To.OVERWRITTEN or (step.to is To.METHOD and step.name == "configure_mock"):
            found.append(Site(at.module, step.node))
        return _advance(test, at, step)

    list(trace((At(*each, None) for each in _ways_to_replacement(site.module, patch)), advance))
    return found


def _ways_to_replacement(module: Module, patch: ast.expr) -> Iterator[Site]:
    """The patch's result, the patched name, and the mocks and records that the replacement is made of."""
    name = patch_targets(module)[patch].rpartition(".")[2]
    for node in module.scopes.attributes.get(name, ()):
        if isinstance(module.parents[node], ast.Attribute) and module.meanings(node):
            yield Site(module, node)
    if isinstance(patch, ast.Call):
        yield Site(module, patch)
    given: list[ast.AST] = [patch if isinstance(patch, ast.Call) else module.assigned_to(patch) or patch]
    for code in given:
        for node in walk(code):
            symbol = module.scopes.symbol_of.get(node) if isinstance(node, ast.Name) else None
            if symbol is None:
                continue
            given += (b for b in symbol.bindings if isinstance(b, (Def, ast.ClassDef)) and b not in given)
            value = module.assigned_to(symbol.bindings[0])
            is_mock = isinstance(value, ast.Call) and last_name(value.func).endswith(("Mock", "autospec"))
            if is_mock or _is_written(module, node):
                inside = {each for part in given for each in walk(part)}
                yield from (Site(module, read) for read in symbol.reads if read not in inside)


def _is_written(module: Module, name: ast.AST) -> bool:
    user = module.parents[name]
    stores = (isinstance(getattr(each, "ctx", None), ast.Store) for each in (name, user))
    return any(stores) or (isinstance(user, ast.Attribute) and user.attr in MUTATORS)


def _advance(test: ProjectTest, at: At[None], step: Step) -> Iterable[At[None] | Site]:
    """Takes one step with a mock or its patch. A `Site` is where the test may look at it."""
    module = at.module
    match step:
        case Step(To.ATTRIBUTE | To.METHOD, _, name) if name in _SETS_UP:
            return []
        case Step(To.OVERWRITTEN, ast.Attribute()):
            return []
        case Step(To.ASSIGNED, ast.Attribute(_, "return_value" | "side_effect")):
            return []
        case Step(To.ATTRIBUTE, result) | Step(To.METHOD, result, "start"):
            return [at.on(result)]
        case Step(To.ARGUMENT, call) if last_name(call.func) in _ENTERS:
            return [at.on(call)]
        case Step(To.ARGUMENT | To.UNPACKED, call) if call in patch_targets(module):
            return []
        case Step(To.CALLED, ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() as decorated):
            return [At(*read, None) for read in _injected(test, module, decorated, at.node)]
    holders = None if step.to is To.LOOPED else next_holders(module, step, test.modules)
    if holders is None:
        return [at.site]
    return [At(*each, None) for each in holders if test.includes(*each)]


def _injected(test: ProjectTest, module: Module, decorated: ast.AST, patch: ast.AST) -> list[Site]:
    """The reads of each parameter that a patch, as a decorator, may fill with its mock."""
    if not isinstance(patch, ast.Call) or argument(
        patch, "new", 2 if last_name(patch.func) == "object" else 1
    ):
        return []
    fixtures = PYTEST_FIXTURES.union(node.name for _, node in test.code if isinstance(node, Def))
    found: list[Site] = []
    for function in decorated.body if isinstance(decorated, ast.ClassDef) else [decorated]:
        if isinstance(function, Def):
            holders = [function, decorated] if function is not decorated else [function]
            marks = [mark for holder in holders for mark in getattr(holder, "decorator_list", ())]
            # Mocks come first, one for each patch at most.
            count = sum(mark in patch_targets(module) for mark in marks)
            taken = [arg for arg in function.args.args if not is_self(module, arg)][:count]
            for arg in filter(None, (*taken, function.args.vararg, function.args.kwarg)):
                found += () if arg.arg in fixtures else reads_of_target(module, arg, test.modules)
    return found
