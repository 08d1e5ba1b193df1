"""All the code that can see the order of a set or a folder, at any time and in any file.

Two readers of one collection agree on its order, as the columns and the values of an INSERT must. So either
all of them are sorted, or none.
"""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from dagfix_codemods.analysis.dags.landings import EDGES, Path, landing_at, moved
from dagfix_codemods.analysis.dags.unordered import (
    IGNORE_ORDER,
    KEEP_ORDER,
    LISTINGS,
    ORDERLESS,
    PAIR_UP,
    PATH_LISTINGS,
    SET_METHODS,
    Order,
    is_set,
    is_sorted_in_place,
    last_sure_use,
    order_of,
    unordered_collections,
)
from dagfix_codemods.analysis.effects.changes import changes_to_container
from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_paths import call_paths
from dagfix_codemods.analysis.timing.class_users import attribute_uses
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import Value, known_text, resolve
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_ORDERLESS_METHODS = ("add", "discard", "remove", "update", "clear", "issubset", "issuperset", "isdisjoint")
_COPIES = tuple(f"builtins.{name}" for name in ("set", "frozenset", "list", "tuple"))
_PLAIN_NAME = regex(r"\w[\w.-]*")
_MAX_COPIES = 8


class Readers(NamedTuple):
    #: The expressions to sort.
    to_sort: list[Site]
    #: A use that may see the order and cannot be sorted, or that would get a list and needs a set.
    unclear: Site | None


class _Held(NamedTuple):
    path: Path
    #: The last expression on the way that can only be this collection.
    origin: Site
    is_sorted: bool


def order_readers(collection: Site, chosen: Collection[Site] = ()) -> Readers:
    """What must be sorted along with the chosen expressions."""

    def advance(at: At[_Held], step: Step) -> Iterable[At[_Held] | Readers]:
        is_sorted = at.held.is_sorted or at.site in chosen
        return _advance(At(at.module, at.node, at.held._replace(is_sorted=is_sorted)), step)

    start = At(collection.module, collection.node, _Held(Path(), collection, False))
    found: list[Readers] = list(trace([start], advance))
    if more := [site for each in found for site in each.to_sort if site not in chosen]:
        return order_readers(collection, dict.fromkeys((*chosen, *more)))
    unclear = [each.unclear for each in found if each.unclear]
    # A sorted copy that is handed on and kept would miss what is added to the set later.
    if not all(_iterates(module, step) for module, node in chosen for step in steps(module, node)):
        unclear += (change.site for change in changes_to_container(*collection) if change.is_sure)
    return Readers(list(chosen), next(iter(unclear), None))


def _advance(at: At[_Held], step: Step) -> Iterable[At[_Held] | Readers]:
    module, node, (path, origin, is_sorted) = at
    plain, unclear = At(module, node, path), [Readers([], at.site)]
    if not path.keys:
        if _ignores_order(at, step):
            return []
        if _iterates(module, step):
            return [] if is_sorted else [Readers([origin], None)]
        match step:
            case Step(To.OPERAND, ast.BinOp(_, ast.Sub() | ast.BitOr() | ast.BitAnd() | ast.BitXor())):
                return unclear if is_sorted else [_combined(at, step)]
            case Step(To.METHOD, _, name) if name in SET_METHODS:
                return unclear if is_sorted else [_combined(at, step)]
            case Step(To.METHOD, _, name) if name in _ORDERLESS_METHODS:
                return unclear if is_sorted else []
            case Step(To.TESTED):
                return unclear if is_sorted else []
    if (landing := landing_at(plain, step)) and landing.argument in ORDERLESS:
        return []
    onward = moved(plain, step)
    if onward is None or (step.to is To.ASSIGNED and _has_other_reads(module, step.node, onward)):
        return unclear
    return [At(to.module, to.node, _Held(to.held, last_sure_use(to, origin), is_sorted)) for to in onward]


def _combined(at: At[_Held], step: Step) -> At[_Held]:
    """Follows a set into one that is made from it, which tends to keep its order."""
    origin = Site(at.module, step.node) if at.held.origin == at.site else at.held.origin
    return At(at.module, step.node, at.held._replace(origin=origin))


def _ignores_order(at: At[_Held], step: Step) -> bool:
    """Whether a step gives the same for the items in any order, in a set or a list."""
    match step:
        case Step(To.TESTED, ast.Compare(_, [ast.In() | ast.NotIn()], [right])):
            return right is at.node
        case Step(To.TESTED, test):
            return not isinstance(test, ast.Compare)
        case Step(To.ARGUMENT, call):  # A key may give ties, which keep their order.
            return at.module.qualified(call.func) in IGNORE_ORDER and not argument(call, "key")
        case Step(To.ASSIGNED, ast.Name() as name):
            return is_sorted_in_place(at.module, name)
    return False


def _iterates(module: Module, step: Step) -> bool:
    """Whether a step only takes the items one by one."""
    match step:
        case Step(To.LOOPED) | Step(To.UNPACKED, _, "*"):
            return True
        case Step(To.ARGUMENT, ast.Call(func)) if name := module.qualified(func):
            return name in (*KEEP_ORDER, *PAIR_UP, *IGNORE_ORDER, "builtins.dict.fromkeys")
        case Step(To.ARGUMENT, ast.Call(ast.Attribute(separator, "join"))):
            return UNKNOWN not in known_text(module, separator)
    return False


def _has_other_reads(module: Module, target: ast.AST, seen: list[At[Path]]) -> bool:
    """Whether a name may be read without being spelt, or an attribute from an object of unknown class."""
    symbol = module.scopes.symbol_of.get(target)
    if symbol and not isinstance(symbol.scope.node, ast.ClassDef):
        return uses(module, symbol).hidden is not None
    known = {each.site for each in seen}
    reads = attribute_uses(module, last_name(target)) if last_name(target) else ()
    return any(isinstance(read.node.ctx, ast.Load) and read not in known for read in reads)


def similar_ordered_collection(collection: Site, order: Order) -> Site | None:
    """Another listing of what may be the same folder, or set of what may be the same items, in order."""
    project, path = collection.module.project, collection.module.path
    words = (
        ("{", "set") if is_set(*collection) else (*PATH_LISTINGS, *(n.partition(".")[2] for n in LISTINGS))
    )
    near = (other for other in project.containing(*words) if project.imports.meet(path, other))
    others = (Site(m, node) for m in project.live_modules(near) for node in unordered_collections(m))
    similar = (other for other in others if other != collection and _may_match(collection, order, other))
    return next((other for other in similar if any(order_readers(other))), None)


def _may_match(first: Site, order: Order, second: Site) -> bool:
    if is_set(*first) != is_set(*second):
        return False
    if is_set(*first):
        own, other = _source(Value(*first)), _source(Value(*second))
        is_spelt_out = all(item.startswith("Constant(") for item in own | other)
        return own == other or (not is_spelt_out and _reaches_same_task(order, second))
    names = {_folder_name(*first), _folder_name(*second)}
    return len(names) == 1 or "" in names


def _reaches_same_task(order: Order, other: Site) -> bool:
    """Whether a task that is handed one order is handed that of another set too, or reads it as it runs."""
    calls = _task_calls(order)
    if not calls.isdisjoint(_task_calls(order_of(*other))):
        return True
    names = (Site(module, node) for module, call in calls for node in walk(call))
    functions = {module.defined_as(node) for module, node in names}
    return not functions.isdisjoint(call_paths(order_readers(other).to_sort)[0])


def _task_calls(order: Order) -> set[Site]:
    return {each.call for landings in order.landings.values() for each in landings if each.argument != EDGES}


def _source(value: Value) -> frozenset[str]:
    """The source text of the items that a set is made from."""
    for _ in range(_MAX_COPIES):
        module, node, _ = value = resolve(value)
        match node:
            case ast.Call(func, [inner]) if module.qualified(func) in _COPIES:
                value = value.at(inner)
            case ast.SetComp(ast.Name(), [loop]):
                value = value.at(loop.iter)
            case ast.BinOp(inner) | ast.Set([ast.Starred(inner), *_]):
                value = value.at(inner)
            case _:
                break
    return frozenset(map(ast.dump, getattr(value.node, "elts", [value.node])))


def _folder_name(module: Module, listing: ast.Call) -> str:
    """The last part of the one folder that a call lists. Empty if source does not show it."""
    given = known_text(module, listing.args[0]) if listing.args else UNKNOWN
    match module.qualified(listing.func), listing.func:
        case "os.listdir" | "os.scandir", _:
            folder = given
        case "glob.glob" | "glob.iglob", _:
            folder = posixpath.dirname(given)
        case "", ast.Attribute(owner, "iterdir"):
            folder = known_text(module, owner)
        case "", ast.Attribute(owner, "glob"):
            folder = posixpath.dirname(f"{known_text(module, owner)}/{given}")
        case _:
            return ""
    name = posixpath.basename(folder.rstrip("/"))
    return name if _PLAIN_NAME.fullmatch(name) else ""
