"""Edits that make default arguments read-only, and the uses that forbid them."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Edit, JoinAddresses, WrapInCall
from dagfix_codemods.fixes.default_args.email_readers import email_reader
from dagfix_codemods.fixes.default_args.flow import DictUses, Sharing, works_on_any_mapping
from dagfix_codemods.fixes.places import is_placed, spell
from dagfix_codemods.model import Fix, Refusal
from dagfix_codemods.regex import regex

_PROXY = "MappingProxyType"
#: Airflow splits a string at commas and semicolons, and Airflow 3 renders Jinja in it.
_ADDRESS = regex(r"""[^\s,;{}"'\\@]+@[^\s,;{}"'\\@]+""")


def freeze_email(module: Module, value: ast.List, way: DictUses) -> Fix | Refusal:
    """Plans to turn an `email` list into one string.

    A tuple would change the text of AIRFLOW_CTX_DAG_EMAIL, which is the list joined with commas.
    """
    step = "make it one string of addresses, and change that code to match"
    if way.hidden:
        return way.hidden
    if reader := next((use for use in way.reads if use.key in ("email", None)), None):
        return Refusal(
            Cause.READ_ELSEWHERE, f"{reader.site.seen_from(module)} reads or extends the list", step
        )
    if way.escapes:
        reason = f"{way.escapes[0].site.seen_from(module)} hands the dict to code that may expect a list"
        return Refusal(Cause.READ_ELSEWHERE, reason, step)
    if place := email_reader(module.project, way.paths):
        place = place.replace(f"{module.path}:", "line ")
        return Refusal(Cause.READ_ELSEWHERE, f"{place} may read the list from a task or its DAG", step)
    if not all(_ADDRESS.fullmatch(known_text(module, item)) for item in value.elts):
        reason = "source does not show that each item is one plain address"
        return Refusal(Cause.ADDRESS_UNKNOWN, reason, 'if it is, write `",".join([...])`')
    title = "Make it one string" if value.elts else "Make it a tuple"
    return Fix(title, (JoinAddresses(module.path, module.source.span(value)),))


def freeze_dict(module: Module, name: ast.Name, literal: ast.expr, way: DictUses) -> Fix | Refusal:
    """Plans to wrap a dict in `MappingProxyType`.

    Airflow rejects a proxy, so whoever needs a real dict gets a copy.
    """
    step = f"give each DAG `dict({name.id})`, and change only the copies"
    if way.hidden:
        return way.hidden
    if change := next((use for use in way.changes if use.sharing is Sharing.SAME), None):
        return Refusal(Cause.CHANGED, f"{change.site.seen_from(module)} changes it", step)
    if escape := next((use for use in way.escapes if use.sharing is Sharing.SAME), None):
        return Refusal(
            Cause.READ_ELSEWHERE, f"{escape.site.seen_from(module)} may need the dict itself", step
        )
    statement = module.parents[name]
    symbol = module.scopes.symbol_of[name]
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1 or len(symbol.bindings) > 1:
        return Refusal(Cause.DECLARED, "it is annotated, or bound more than once", step)
    copied = [site for site in uses(module, symbol).reads if not works_on_any_mapping(*site)]
    proxy = spell(module, "types", _PROXY)
    if proxy is None or not all(_can_copy(site) for site in copied):
        return Refusal(
            Cause.NAME_TAKEN, f"`dict` or `{_PROXY}` means something else where it is needed", step
        )
    edits: list[Edit] = [*proxy[1], WrapInCall(module.path, module.source.span(literal), proxy[0])]
    for user, node in copied:
        edits.append(WrapInCall(user.path, user.source.span(node), "dict"))
    return Fix(f"Make it a `{_PROXY}`, and give each DAG a copy", tuple(edits))


def _can_copy(read: Site) -> bool:
    module, node = read
    shadowed = any("dict" in scope.symbols for scope in module.scopes.of.values())
    return not shadowed and node.lineno == node.end_lineno and is_placed(module, node)
