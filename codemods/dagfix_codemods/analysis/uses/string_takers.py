"""Follows a string that a file spells to the code outside the project that is given it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dagfix_codemods.analysis.index.calls import callee, parameter
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.libraries.calls import Effect, Kind

#: An expression that gives the string, and the step by which it leaves the project's code.
Taking = tuple[Site, Step]


def outside_takers(module: Module, text: ast.expr) -> Iterator[Taking]:
    """Each call that gets the string itself, alone or in a container, and each store into another package.

    Calls that only compute, log or declare a task are left out.
    """
    return trace([At(module, text, False)], _advance)


def _advance(at: At[bool], step: Step) -> Iterable[At[bool] | Taking]:
    """`held` says that the string is in a container."""
    module = at.module
    match step:
        case Step(To.CONTAINER | To.UNPACKED, result) if not isinstance(result, ast.Call):
            return [At(module, result, True)]
        case Step(To.ITEM | To.METHOD | To.OPERAND, result):
            return [at.on(result)] if at.held and not isinstance(result, ast.JoinedStr) else []
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call()):
            return _passed(at, step)
        case Step(To.ASSIGNED, ast.Subscript(owner) | ast.Attribute(owner)) if module.qualified(owner):
            return [(at.site, step)]
        case Step(To.ASSIGNED, ast.Name(name) as target) if not module.scopes.function(target):
            return [At(*read, at.held) for read in _reads_of_global(module, target, name)]
    is_stored_inside = step.to is To.ASSIGNED and isinstance(step.node, ast.Subscript)
    return [At(*each, at.held or is_stored_inside) for each in next_holders(module, step, [module]) or ()]


def _reads_of_global(module: Module, target: ast.Name, name: str) -> Iterator[Site]:
    project = module.project
    paths = (path for path in sorted(project.imports.dependents(module.path)) if name in project.text(path))
    users = list(project.live_modules(paths))
    yield from reads_of_target(module, target, [module, *users])
    for user in users:
        symbol = user.scopes.top.symbols.get(name)
        is_imported = symbol and isinstance(symbol.bindings[0], ast.alias)
        reads = symbol.reads if symbol and is_imported else user.scopes.unbound.get(name, ())
        yield from (Site(user, read) for read in reads)


def _passed(at: At[bool], step: Step) -> Iterable[At[bool] | Taking]:
    module, call = at.module, step.node
    if target := callee(module, call):
        taking = parameter(target, step.name) if step.to is To.ARGUMENT and step.name is not None else None
        is_gathered = taking in (None, target.function.args.vararg, target.function.args.kwarg)
        reads = reads_of_target(target.module, taking or target.function.args, [target.module])
        return [At(*read, at.held or is_gathered) for read in reads]
    does = call_does(module, call)
    if does is None or does.is_guess:
        return [] if module.defined_as(call.func) else [(at.site, step)]
    if does.effect in (Effect.LOGS, Effect.DECLARES):
        return []
    if does.effect not in (Effect.PURE, Effect.ENVIRONMENT):
        return [(at.site, step)]
    # `os.getenv(key, default)` and `options.get(key, default)` may give their default back.
    is_default = step.name in (1, "default") and (does.effect is Effect.ENVIRONMENT or does.gives is None)
    return [at.on(call)] if is_default or (at.held and does.gives is not Kind.TEXT) else []
