"""Parse-time statements that only compute values, and who needs those values when."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from dagfix_codemods.analysis.calls import last_name
from dagfix_codemods.analysis.effects import calls_made, change_to, effect_in
from dagfix_codemods.analysis.lookups import direct_lookup
from dagfix_codemods.analysis.module import Module, Site, assume, remembered
from dagfix_codemods.analysis.obstacles import obstacle
from dagfix_codemods.analysis.scopes import Comprehension, Function, Symbol
from dagfix_codemods.analysis.text import parts_of
from dagfix_codemods.analysis.timing import MAYBE_PARSE, When, when
from dagfix_codemods.analysis.uses import uses
from dagfix_codemods.model import Refusal

_SIMPLE = ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass | ast.Raise | ast.If | ast.Try | ast.With


@dataclass(eq=False)
class Carrier:
    """An assignment, or a `with`, `if` or `try` of assignments, that could run later."""

    module: Module
    statement: ast.stmt
    #: Every name that it binds.
    symbols: list[Symbol]
    #: The names that it reads from outside itself.
    inputs: list[ast.Name]
    #: Reads that are made only at task time, or never.
    late: list[Site] = field(default_factory=list)
    #: Reads that are made while files are parsed, and not by another carrier.
    early: list[Site] = field(default_factory=list)
    #: Reads by other carriers.
    derived: list[tuple[Site, Carrier]] = field(default_factory=list)

    @property
    def site(self) -> Site:
        return Site(self.module, self.statement)

    @property
    def results(self) -> list[Symbol]:
        """The names that other code reads."""
        inside = set(ast.walk(self.statement))
        return [s for s in self.symbols if any(r.node not in inside for r in uses(self.module, s).reads)]

    def family(self) -> list[Carrier]:
        """Itself and everything that derives from it."""
        found = {self: None}
        todo = [self]
        for each in todo:
            fresh = [child for _, child in each.derived if child not in found]
            found.update(dict.fromkeys(fresh))
            todo += dict.fromkeys(fresh)
        return list(found)


def carrier_around(module: Module, node: ast.AST) -> Carrier | Refusal:
    """The carrier that evaluates a node, or why there is none."""
    statement = module.scopes.statement(node)
    if isinstance(module.scopes.function(node), ast.Lambda):
        return obstacle(Site(module, node), module)
    for parent, _ in module.scopes.ancestors(statement):
        if isinstance(parent, Function | ast.Module | ast.ClassDef) or _is_graph_block(module, parent):
            break
        if isinstance(parent, ast.stmt):
            statement = parent
    found = _carrier(module, statement)
    return found or obstacle(Site(module, node), module)


def _is_graph_block(module: Module, node: ast.AST) -> bool:
    """`with DAG(...)` and its kin, whose body always runs, once."""
    return isinstance(node, ast.With) and any(
        effect_in(module, item.context_expr) or not isinstance(item.context_expr, ast.Call)
        for item in node.items
    )


@remembered
def _carrier(module: Module, statement: ast.stmt) -> Carrier | Refusal | None:
    """None: the statement is no candidate at all."""
    assume(_carrier, module, statement, None)
    scope = module.scopes.scope(statement)
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.With | ast.If | ast.Try):
        return None
    if (
        _is_graph_block(module, statement)
        or _is_repeated(module, statement)
        or isinstance(scope.node, ast.ClassDef)
    ):
        return None
    if effect_in(module, statement):
        return None
    nodes = list(ast.walk(statement))
    if not all(isinstance(node, _SIMPLE) for node in nodes if isinstance(node, ast.stmt)):
        return None
    inside = set(nodes)
    bound = [module.scopes.symbol_of[n] for n in nodes if _binds(n)]
    symbols = list(dict.fromkeys(s for s in bound if not isinstance(s.scope.node, Comprehension)))
    if not symbols or any(
        isinstance(getattr(n, "ctx", None), ast.Store) and not _is_target(n) for n in nodes
    ):
        return None
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    inputs = [n for n in reads if not _is_bound_in(module.scopes.symbol_of.get(n), inside)]
    carrier = Carrier(module, statement, symbols, inputs)
    return next(_objections(carrier, inside), None) or _with_uses(carrier, inside)


def _binds(node: ast.AST) -> bool:
    return (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)) or (
        isinstance(node, ast.ExceptHandler) and node.name is not None
    )


def _is_target(node: ast.AST) -> bool:
    return isinstance(node, ast.Name | ast.Tuple | ast.List)


def _is_bound_in(symbol: Symbol | None, nodes: set[ast.AST]) -> bool:
    return symbol is not None and any(binding in nodes for binding in symbol.bindings)


def _is_repeated(module: Module, statement: ast.stmt) -> bool:
    """Under a loop or a condition, so that it may not run exactly once."""
    for parent, _ in module.scopes.ancestors(statement):
        if isinstance(parent, Function):
            break
        if not isinstance(parent, ast.With | ast.Module):
            return True
    return False


def _objections(carrier: Carrier, inside: set[ast.AST]) -> Iterator[Refusal]:
    module = carrier.module
    scope = module.scopes.scope(carrier.statement)
    for symbol in carrier.symbols:
        other = next((b for b in symbol.bindings if b not in inside), None)
        if (other or symbol.scope is not scope) and not _is_scratch(module, symbol):
            reason = f"line {getattr(other or carrier.statement, 'lineno', 0)} assigns `{symbol.name}` too"
            yield Refusal("rebound", reason, "give each value a name of its own")
        if hidden := uses(module, symbol).hidden:
            yield hidden
    for read in carrier.inputs:
        if change := _later_change(module, read, inside):
            reason = f"it depends on `{read.id}`, which {change.seen_from(module)} changes"
            yield Refusal("input-changes", reason, "compute it in the task, from values that stay the same")
    if any(_touches_environment(module, node) for node in inside) and (write := _environment_write(module)):
        reason = f"it reads the environment, which line {write.lineno} changes"
        yield Refusal("input-changes", reason, "read the environment into a constant first")
    for site in calls_made(module, carrier.statement) if module.settings.may_be(3) else ():
        if direct_lookup(*site) and _catches_narrowly(*site):
            reason = f"{site.seen_from(module)} expects one exception, and a task on Airflow 3 gets another"
            yield Refusal("exception-differs", reason, "pass a default instead of catching the error")


def _is_scratch(module: Module, symbol: Symbol) -> bool:
    """A name like the `f` of `with open(...) as f`, read only inside the statements that bind it."""
    blocks = [module.parents[b] for b in symbol.bindings]
    owners = {module.parents[b] if isinstance(b, ast.withitem) else None for b in blocks}
    owners |= {b for b in symbol.bindings if isinstance(b, ast.ExceptHandler)}
    if any(not isinstance(module.parents[b], ast.withitem | ast.Try) for b in symbol.bindings):
        return False
    return all(any(above in owners for above, _ in module.scopes.ancestors(read)) for read in symbol.reads)


def _later_change(module: Module, read: ast.Name, inside: set[ast.AST]) -> Site | None:
    """Code that makes a name mean something else later than it does where it is read."""
    local = module.scopes.symbol_of.get(read)
    if local and len(local.bindings) > 1 and not all(isinstance(b, ast.alias) for b in local.bindings):
        settled = all(_runs_before(module, binding, read) for binding in local.bindings)
        if not settled:
            return Site(module, max(local.bindings, key=lambda binding: getattr(binding, "lineno", 0)))
    found = module.definition(read)
    if found is None or module.defined_as(read) or _is_immutable(module.value_of(read)):
        return None
    for site in uses(*found).reads:
        change = None if site.node in inside else change_to(*site)
        if change and (
            site.module is not module or not _runs_before(module, change, read) or _consumes(change)
        ):
            return Site(site.module, change)
    return None


def _consumes(change: ast.AST) -> bool:
    return isinstance(change, ast.Call) and last_name(change.func).startswith(("read", "fetch", "execute"))


def _runs_before(module: Module, node: ast.AST, read: ast.Name) -> bool:
    same_scope = module.scopes.function(node) is module.scopes.function(read)
    return isinstance(node, ast.arg) or (same_scope and getattr(node, "lineno", 0) < read.lineno)


def _is_immutable(value: Site | None) -> bool:
    if value is None:
        return False
    module, node = value
    if isinstance(node, ast.Call) and (found := direct_lookup(module, node)):
        return found.is_json is False and not found.is_connection
    is_text = not isinstance(node, ast.BinOp) and parts_of(module, node) is not None
    return is_text or isinstance(node, ast.Constant) or "__file__" in module.source.text_of(node)


def _touches_environment(module: Module, node: ast.AST) -> bool:
    return last_name(node) in ("environ", "getenv") and module.qualified(node).startswith("os.")


@remembered
def _environment_write(module: Module) -> ast.expr | None:
    nodes = module.scopes.attributes.get("environ", ())
    return next((node for node in nodes if change_to(module, node)), None)


def _catches_narrowly(module: Module, call: ast.Call) -> bool:
    for parent, child in module.scopes.ancestors(call):
        if isinstance(parent, ast.Try) and child in parent.body and parent.handlers:
            return any(h.type is not None and last_name(h.type) != "Exception" for h in parent.handlers)
    return False


def _with_uses(carrier: Carrier, inside: set[ast.AST]) -> Carrier:
    module = carrier.module
    for symbol in carrier.symbols:
        for site in () if _is_scratch(module, symbol) else uses(module, symbol).reads:
            if site.node in inside:
                continue
            if not when(*site) & MAYBE_PARSE:
                carrier.late.append(site)
            elif child := _derived_at(carrier, site):
                carrier.derived.append((site, child))
            else:
                carrier.early.append(site)
    return carrier


def _derived_at(parent: Carrier, read: Site) -> Carrier | None:
    child = carrier_around(*read)
    if not isinstance(child, Carrier) or when(*child.site) & ~When.OUTSIDE != When.PARSE:
        return None
    if child.module is parent.module and child.statement.lineno < parent.statement.lineno:
        return None
    # A function's local is a carrier only for the sake of the tasks that the function defines.
    if read.module.scopes.function(read.node) and not any(each.late for each in child.family()):
        return None
    return child
