"""Gives the items of a set or a folder listing one order, with `sorted(...)`."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.dags.item_types import item_type
from dagfix_codemods.analysis.dags.order_readers import order_readers, similar_ordered_collection
from dagfix_codemods.analysis.dags.unordered import Order, is_set
from dagfix_codemods.analysis.effects.dependence import changed_between_calls
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.values.evaluate import Value
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Edit, Replace, WrapInCall
from dagfix_codemods.model import Fix, Refusal

_SORTABLE = ("str", "path")
_BY_HAND = "sort the items where their order is used"


def sort_items(module: Module, collection: ast.expr, order: Order) -> Fix | Refusal:
    here = Site(module, collection)
    # A listing is sorted where it is made, and so for all its readers.
    origins, unclear = order_readers(here, order.landings) if is_set(*here) else ([here], None)
    for origin in origins:
        if use := order.needed.get(origin):
            reason = f"{use.seen_from(module)} may not do the same with a sorted list"
            return Refusal(Cause.TYPE_WOULD_CHANGE, reason, _BY_HAND)
        if _hides_sorted(origin.module):
            return Refusal(Cause.NAME_TAKEN, f"{origin.module.path} gives `sorted` another meaning", _BY_HAND)
        if isinstance(origin.node, ast.Call) and origin.module.qualified(origin.node.func) in (
            "os.walk",
            "os.scandir",
        ):
            return Refusal(Cause.NO_FIX, "its items do not sort by themselves", "sort them by name")
        if not is_set(*origin) and changed_between_calls(*origin):
            reason = "a test may fake the listing, and expect the items in the order that it gives"
            return Refusal(Cause.PATCHED, reason, "sort it by hand, and have the test expect that order")
    if other := unclear or similar_ordered_collection(here, order):
        reason = f"{other.seen_from(module)} may count on getting the items in the same order"
        return Refusal(Cause.READ_ELSEWHERE, reason, "sort the items once, and have all code use that list")
    edits = tuple(map(_sorted, origins))
    if all(item_type(Value(*origin)) in _SORTABLE for origin in origins):
        return Fix("Put the items in order with `sorted(...)`", edits)
    note = "source does not show what the items are, and `sorted` raises if they cannot be compared"
    return Fix("Put the items in order with `sorted(...)`", edits, unsafe=True, note=note)


def _hides_sorted(module: Module) -> bool:
    is_bound = any("sorted" in scope.symbols for scope in module.scopes.of.values())
    return is_bound or module.name_meanings("sorted") != ("builtins.sorted",)


def _sorted(origin: Site) -> Edit:
    module, node = origin
    match module.parents[node]:
        case ast.Call(func, [_], []) if module.qualified(func) == "builtins.list":
            return Replace(module.path, module.source.span(func), "sorted")
    return WrapInCall(module.path, module.source.span(node), "sorted")
