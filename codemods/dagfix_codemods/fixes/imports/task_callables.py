"""Gives a task a function that imports and calls its `python_callable`, so that the import can move there.

Airflow calls the new function just as it called the old, if the two have one name and take the same
arguments, and neither is a generator or a coroutine. So the old one must be known: the project's own, or one
that the table of imports lists.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from dagfix_codemods.analysis.cost.imports import import_of
from dagfix_codemods.analysis.dags.observers import may_see_tasks
from dagfix_codemods.analysis.effects.changed_by_tests import change_in_the_way
from dagfix_codemods.analysis.effects.suite_changes import Change
from dagfix_codemods.analysis.index.calls import argument, has_unpacked_arguments, last_name, passed_to
from dagfix_codemods.analysis.index.project import Module, remembered
from dagfix_codemods.analysis.index.scopes import Symbol
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.hidden_uses import sees_new_name
from dagfix_codemods.analysis.uses.jinja_reads import templates_reading
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, tests_reaching
from dagfix_codemods.analysis.uses.receivers import attribute_reads, files_reading, strings
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import Value, entries
from dagfix_codemods.analysis.values.text import may_equal
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddWrapper, Edit, Replace
from dagfix_codemods.fixes.imports.import_effects import CALLABLE, task_callable
from dagfix_codemods.fixes.places import copy_import, first_line, first_remark_line, is_free, shares_line
from dagfix_codemods.fixes.templates.task_uses import use_of_found_task
from dagfix_codemods.libraries.import_costs import takes_only_keywords
from dagfix_codemods.model import Refusal

#: For one function. Beyond that, a colleague would mend its module instead.
_MOST_WRAPPERS = 8


class _Signature(NamedTuple):
    name: str
    parameters: str
    #: How the wrapper passes them on.
    arguments: str


@remembered
def wrap_callables(module: Module, symbol: Symbol) -> dict[ast.expr, list[Edit]]:
    """The edits that wrap an imported name, for each read that gives it to a task and can be wrapped."""
    given: dict[ast.expr, ast.expr] = {r: node for r in symbol.reads if (node := task_callable(module, r))}
    groups: dict[str, list[ast.expr]] = {}
    for read in sorted(given, key=module.source.span):
        groups.setdefault(last_name(given[read]), []).append(read)
    wrapped: dict[ast.expr, list[Edit]] = {}
    for reads in groups.values():
        if edits := _wrapped(module, symbol, [given[read] for read in reads]):
            wrapped |= dict.fromkeys(reads, edits)
    return wrapped


def poor_wrapper(module: Module, read: ast.expr) -> Refusal | None:
    """Why a wrapper that works today should not be written: it would repeat too much."""
    node = task_callable(module, read)
    own = module.defined_as(node) if node else None
    if own is None or not isinstance(own.node, ast.FunctionDef):
        return None
    name, instead = own.node.name, "move the slow import, with the code that must keep it, out of"
    if own.node.args.defaults and not own.node.args.kwarg:
        reason = f"a wrapper would copy the defaults of `{name}`, and override any later change to them"
        return Refusal(
            Cause.WRAPPER_REPEATS, reason, f"give `{name}` `**context`, or {instead} {own.module.path}"
        )
    given = (k.value for call in module.scopes.calls for k in call.keywords if k.arg == CALLABLE)
    alike = (module.defined_as(each) for each in given if last_name(each) == name)
    if twin := next((each for each in alike if each and each != own), None):
        reason = f"{twin.seen_from(module)} is named `{name}` too, and only one of them could get a wrapper"
        return Refusal(Cause.WRAPPER_REPEATS, reason, f"rename one, or {instead} {own.module.path}")
    if (files := _files_giving(own.module, own.node)) > _MOST_WRAPPERS:
        reason = f"{files} files give `{name}` to a task, and each would need the same wrapper"
        return Refusal(Cause.WRAPPER_REPEATS, reason, f"{instead} {own.module.path}")
    return None


@remembered
def _files_giving(home: Module, function: ast.FunctionDef) -> int:
    """How many other files have a function as a task's `python_callable`."""
    reads = uses(home, home.scopes.symbol_of[function]).reads
    return len({m for m, node in reads if m is not home and getattr(m.parents[node], "arg", "") == CALLABLE})


def _wrapped(module: Module, symbol: Symbol, nodes: list[ast.expr]) -> list[Edit]:
    source, called = module.source, ast.unparse(nodes[0])
    signature = _signature(module, nodes[0])
    if signature is None or any(ast.unparse(node) != called for node in nodes):
        return []
    name = signature.name
    takes_its_place = called == name and symbol.scope is module.scopes.top and len(nodes) == len(symbol.reads)
    if not takes_its_place and (not is_free(module, name) or sees_new_name(module, name, module.scopes.top)):
        return []
    local = f"_{name}" if takes_its_place else symbol.name
    statement = [above for above, _ in module.scopes.ancestors(nodes[0])][-2]
    is_hidden = local in signature.arguments.replace("*", " ").replace(",", " ").replace("=", " ").split()
    if is_hidden or shares_line(source, source.span(statement)):
        return []
    if checked_as_text(module) or any(_may_clash(module, n, signature) for n in nodes):
        return []
    if _may_be_inspected(module) or any(_may_be_replaced(module, n) for n in {name, last_name(nodes[0])}):
        return []
    code = (
        f"def {name}({signature.parameters}):\n"
        f'{source.indent}"""Import `{called}` only when the task runs."""\n'
        f"{source.indent}return {local if takes_its_place else called}({signature.arguments})\n"
    )
    use = source.span(nodes[0])
    offset = source.line_start(first_remark_line(source, first_line(statement)))
    imports = [copy_import(module, alias, use) for alias in _aliases_for(module, symbol, nodes[0])]
    if takes_its_place:
        imports = [each._replace(clause=f"{name} as {local}") for each in imports]
    names = [Replace(module.path, source.span(node), name) for node in nodes if not takes_its_place]
    return [AddWrapper(module.path, offset, use, name, code), *imports, *names]


def _aliases_for(module: Module, symbol: Symbol, node: ast.expr) -> list[ast.alias]:
    """The imports of a name that a wrapper needs: of `import a.b` and `import a.c`, one gives `a.b.load`."""
    aliases = [alias for alias in symbol.bindings if isinstance(alias, ast.alias)]
    own = [alias for alias in aliases if alias.name == ast.unparse(node).rpartition(".")[0]]
    return own if own and all(import_of(module, alias).files for alias in aliases) else aliases


def _may_clash(module: Module, node: ast.expr, signature: _Signature) -> bool:
    """Whether `op_kwargs` may hold the name of a wrapper's `*` or `**` parameter, which Airflow forbids."""
    call, _ = passed_to(module, node) or (None, None)
    if call is None or not signature.parameters.startswith("*op_args"):
        return False
    given = argument(call, "op_kwargs")
    keys, is_complete = entries(Value(module, given)) if given else ({}, not has_unpacked_arguments(call))
    return any(
        name in keys or (not is_complete and name in strings(module)) for name in ("op_args", "op_kwargs")
    )


def _signature(module: Module, node: ast.expr) -> _Signature | None:
    """What a wrapper must take, for Airflow to pass it what it passes the function itself."""
    own = module.defined_as(node)
    if own is None:
        name = module.qualified(node)
        return (
            _Signature(name.rpartition(".")[2], "**context", "**context")
            if takes_only_keywords(name)
            else None
        )
    function = own.node
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return None
    if any(isinstance(n, (ast.Yield, ast.YieldFrom)) for line in function.body for n in running(line)):
        return None
    taken = function.args
    if taken.kwarg:
        rest = "*op_args, **op_kwargs" if taken.posonlyargs or taken.args or taken.vararg else "**context"
        return _Signature(function.name, rest, rest)
    # Airflow passes only the keywords that the function names. `poor_wrapper` refuses one with defaults.
    if taken.posonlyargs or taken.vararg or taken.kwonlyargs:
        return None
    names = ", ".join(each.arg for each in taken.args)
    return _Signature(function.name, names, names)


@remembered
def _may_be_inspected(module: Module) -> bool:
    """Whether the project's code or tests may take the function from one of a file's tasks."""
    project, path = module.project, module.path
    readers = (each for each in files_reading(project, CALLABLE) if may_see_tasks(project, each, path))
    return (
        any(attribute_reads(reader, CALLABLE) for reader in project.live_modules(readers))
        or bool(templates_reading(project, CALLABLE) or use_of_found_task(module))
        or any(tests_reaching(project, path, CALLABLE))
        or any(test.keeps_serialized_dags for test in tests_reaching(project, path, "Serializ"))
    )


def _may_be_replaced(module: Module, name: str) -> bool:
    """Whether a function of this name may be another one when the task runs than when the file is parsed."""

    def replaces(_: ProjectTest, change: Change) -> bool:
        return may_equal(change.target.rpartition(".")[2], name)

    return _is_assigned(module, name) or bool(change_in_the_way(module, replaces))


def _is_assigned(module: Module, name: str) -> bool:
    """Whether the project's code may set an attribute of this name, on a module or on anything else."""
    project = module.project
    return any(
        any(not isinstance(node.ctx, ast.Load) for node in other.scopes.attributes.get(name, ()))
        or (name in strings(other) and "setattr" in other.source.text)
        for other in project.live_modules(project.containing(f".{name}", f'"{name}"', f"'{name}'"))
    )
