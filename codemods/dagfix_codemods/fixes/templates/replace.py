"""Replaces a look-up with a template, at the point where its value becomes text."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dagfix_codemods.airflow import jinja
from dagfix_codemods.airflow.secrets import (
    SECRET_CONNECTION_PARTS,
    holds_secret,
    is_sensitive,
    names_a_scalar,
)
from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.timing.error_handlers import handler_above
from dagfix_codemods.analysis.values.evaluate import builder_around
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddBlock, Edit, JoinStrings, Template, UseTemplate
from dagfix_codemods.fixes.move.hazards import handled_error
from dagfix_codemods.fixes.move.movable import Movable, movable_around
from dagfix_codemods.fixes.obstacles import obstacle
from dagfix_codemods.fixes.places import is_placed
from dagfix_codemods.fixes.templates.flow import OpenCall, follow
from dagfix_codemods.fixes.templates.logged import is_only_logged
from dagfix_codemods.fixes.templates.sinks import objection
from dagfix_codemods.fixes.templates.value_evidence import needs_newline_filter
from dagfix_codemods.fixes.templates.value_facts import ValueFacts
from dagfix_codemods.model import Refusal, Refused
from dagfix_codemods.source import comments, escape

TEXT, JSON, CONNECTION, OTHER = "text", "json", "connection", "other"
_ABSENT = object()
_CONNECTION_PARTS = {
    **dict.fromkeys(("conn_id", "conn_type", "host", "login", "password", "schema"), TEXT),
    "port": OTHER,
    "extra_dejson": JSON,
}
#: Stands for Jinja's quote until the Python string around it is known.
_QUOTE = "\1"


class JinjaValue(NamedTuple):
    """A looked-up value, or a part of it, as a Jinja expression."""

    expression: str
    kind: str
    facts: ValueFacts
    #: What the user's export shows at this point.
    shown: object = _ABSENT
    #: The export shows a sensitive key in it.
    holds_secret: bool = False
    #: The expression gives a string by itself, and not only once Jinja prints it.
    is_string: bool = False


class Templates:
    """The edits that put templates in the place of one look-up."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        #: Assignments of the value as an object, which nothing needs at parse time any more.
        self.dropped: list[Movable] = []
        self.texts: list[str] = []
        #: Some task is given one of them.
        self.is_rendered = False
        #: Log lines that would show a template where they showed the value.
        self.logged: list[Site] = []


def jinja_value(site: Site, found: Lookup) -> JinjaValue:
    """A look-up as a Jinja expression. Raises Refused if no template can make it."""
    module = site.module
    if found.wrapper and not found.is_plain:
        reason = f"`{found.wrapper.function.name}` does more than fetch it, which a template would not"
        raise Refused(Refusal(Cause.WRAPPER_DOES_MORE, reason, "call it inside the task"))
    # Written out in a template, a key that is built from parts would no longer follow them.
    key = _constant(found.key) if found.key else None
    if not isinstance(key, str) or found.is_json is None:
        raise Refused(
            Refusal(Cause.COMPUTED_KEY, "its arguments are computed", "write the key into a template by hand")
        )
    if found.is_connection and not module.settings.at_least(2, 2):
        raise Refused(
            Refusal(
                Cause.OLD_AIRFLOW, "templates have `conn` only from Airflow 2.2", "fetch it inside the task"
            )
        )
    default = _constant(found.default) if found.default else _ABSENT
    spelt = jinja.constant(default, _QUOTE)
    if found.default and (spelt is None or not module.settings.at_least(2)):
        raise Refused(
            Refusal(
                Cause.COMPUTED_DEFAULT, "a template cannot give its default", "look it up inside the task"
            )
        )
    accessor = "conn" if found.is_connection else "var.json" if found.is_json else "var.value"
    kind = TEXT if default is _ABSENT or isinstance(default, str) else OTHER
    kind = CONNECTION if found.is_connection else JSON if found.is_json else kind
    secret = not found.is_connection and is_sensitive(key, module.settings)
    facts = ValueFacts(
        key, (), found.is_connection, found.is_json, defaults=tuple(_strings_in(default)), is_secret=secret
    )
    shown = _ABSENT if found.is_connection else (module.settings.variables or {}).get(key, _ABSENT)
    if shown is _ABSENT and module.settings.variables is not None:
        shown = default
    elif found.is_json:
        shown = _decoded(shown)
    value = JinjaValue(jinja.entry(accessor, key, spelt, _QUOTE), kind, facts, shown, is_string=kind == TEXT)
    return {"int": _as_int, "str": _as_text}.get(found.cast, lambda same: same)(value)


def templates(
    starts: list[Site],
    value: JinjaValue,
    viewer: Module,
    handled: Callable[[Site], bool | Refusal],
    frames: tuple[OpenCall, ...] = (),
    *,
    despite_logs: bool = False,
) -> Templates:
    """Plans the templates for a value. Raises Refused unless every parse-time use of it can take one."""
    done, todo = Templates(), [(start, value) for start in starts]

    def handled_or_logged(read: Site) -> bool | Refusal:
        verdict = handled(read)
        if verdict is not True and is_only_logged(read):
            done.logged.append(read)
            return True
        return verdict

    for site, held in todo:
        if _is_converted(site, held):
            todo += _narrowed(site, held, viewer, handled, done)
            continue
        sinks = follow(site, viewer, handled_or_logged if despite_logs else handled, frames)
        if isinstance(sinks, Refusal):
            raise Refused(sinks)
        facts = held.facts._replace(shown=None if held.shown is _ABSENT else str(held.shown))
        if refusal := objection(sinks, facts, viewer):
            raise Refused(refusal)
        done.is_rendered |= bool(sinks)
        expression = held.expression
        if needs_newline_filter(sinks, facts, viewer):
            expression = jinja.with_rendered_newlines(expression, _QUOTE, is_text=held.is_string)
        template = f"{{{{ {expression} }}}}"
        done.edits += _written(site, template, viewer)
        done.texts.append(_quoted(template, '"'))
    return done


def _is_converted(site: Site, value: JinjaValue) -> bool:
    """Whether the value is not text yet, or the code round it makes it something else."""
    if value.kind != TEXT or (value.facts.may_be_none and _is_made_text(*site)):
        return True
    return _sole_argument_of(*site) == "builtins.int" or _is_decoded(site, value)


def _narrowed(
    site: Site, value: JinjaValue, viewer: Module, handled: Callable[[Site], bool | Refusal], done: Templates
) -> Iterator[tuple[Site, JinjaValue]]:
    """Follows a looked-up object one step towards the place where it becomes text."""
    module, node = site
    parent = module.parents[node]
    up, above = Site(module, parent), Site(module, module.parents.get(parent))
    name = _sole_argument_of(module, node)
    can_fail = isinstance(parent, ast.Subscript) or name in ("builtins.int", "json.loads")
    if can_fail and (handler := handler_above(site)):
        raise Refused(handled_error(handler, viewer))
    match parent:
        case ast.Subscript(owner, key, ast.Load()) if owner is node and value.kind == JSON:
            yield up, _item(value, _constant(Site(module, key)), _ABSENT, site, viewer)
        case ast.Attribute(_, "get") if value.kind == JSON and isinstance(above.node, ast.Call):
            given = [_constant(Site(module, arg)) for arg in above.node.args]
            if len(given) not in (1, 2) or _ABSENT in given:
                raise Refused(obstacle(site, viewer))
            yield above, _item(value, given[0], given[1] if given[1:] else None, site, viewer)
        case ast.Attribute(_, part, ast.Load()) if value.kind == CONNECTION:
            yield up, _connection_part(value, part, site, viewer)
        case _ if _is_decoded(site, value):
            expression = value.expression.replace("var.value", "var.json", 1)
            yield up, JinjaValue(expression, JSON, value.facts._replace(is_json=True), _decoded(value.shown))
        case _ if name == "builtins.int" and value.kind != CONNECTION:
            yield up, _as_int(value)
        case _ if name == "builtins.str" and value.kind != CONNECTION:
            yield up, _as_text(value)
        case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()):
            movable = movable_around(module, node)
            if isinstance(movable, Refusal) or movable.statement is not parent:
                raise Refused(movable if isinstance(movable, Refusal) else _type_changes(site, viewer))
            reads = [*movable.early, *(read for read, _ in movable.derived), *movable.late]
            reads = [read for read in reads if handled(read) is not True]
            if reads and value.kind != CONNECTION and all(_is_made_text(*read) for read in reads):
                yield site, _as_text(value)  # the name stays, and holds the template
                return
            done.dropped.append(movable)
            for read in reads:
                if read in movable.late:
                    raise Refused(_type_changes(read, viewer))
                yield read, value
        case _ if value.kind != CONNECTION and (_is_made_text(module, node) or isinstance(value.shown, str)):
            yield site, _as_text(value)
        case _:
            refusal = obstacle(site, viewer)
            raise Refused(_type_changes(site, viewer) if refusal.cause in _PASSED_ON else refusal)


_PASSED_ON = (Cause.COMPUTED_ARGUMENT, Cause.USED_WHILE_PARSING)


def _sole_argument_of(module: Module, node: ast.expr) -> str:
    call = module.parents[node]
    return (
        module.qualified(call.func)
        if isinstance(call, ast.Call) and call.args == [node] and not call.keywords
        else ""
    )


def _is_decoded(site: Site, value: JinjaValue) -> bool:
    """Whether a look-up with no default goes straight into `json.loads`, which is what `var.json` gives."""
    is_whole = value.kind == TEXT and value.expression.startswith("var.value") and not value.facts.defaults
    return is_whole and "|" not in value.expression and _sole_argument_of(*site) == "json.loads"


def _type_changes(site: Site, viewer: Module) -> Refusal:
    reason = f"{site.seen_from(viewer)} uses the value with its own type, and a template gives a string"
    return Refusal(Cause.TYPE_WOULD_CHANGE, reason, "look it up inside the task")


def _is_made_text(module: Module, node: ast.expr) -> bool:
    built = builder_around(module, node)
    if built is None:
        return False
    whole, parts = built
    if isinstance(whole, ast.BinOp) and isinstance(
        whole.op, ast.Add
    ):  # only a string can be added to a string
        return any(isinstance(p, ast.JoinedStr) or isinstance(getattr(p, "value", None), str) for p in parts)
    return not (isinstance(whole, ast.BinOp) and whole.right is node and len(parts) > 3)


def _item(value: JinjaValue, key: object, default: object, site: Site, viewer: Module) -> JinjaValue:
    spelt = jinja.constant(default, _QUOTE)
    if not isinstance(key, (str, int)) or (default is not _ABSENT and spelt is None):
        reason = f"{site.seen_from(viewer)} picks a part of it by a computed key"
        raise Refused(Refusal(Cause.COMPUTED_KEY, reason, "look it up inside the task"))
    expression = jinja.item(value.expression, key, _QUOTE)
    if default is not _ABSENT:
        expression = (
            f"{value.expression}.get({jinja.constant(key, _QUOTE)}{'' if default is None else f', {spelt}'})"
        )
    facts = value.facts._replace(
        parts=(*value.facts.parts, key),
        defaults=(*value.facts.defaults, *_strings_in(default)),
        is_secret=value.facts.is_secret or is_sensitive(str(key), site.module.settings),
    )
    shown = value.shown.get(key, default) if isinstance(value.shown, dict) else _ABSENT
    return JinjaValue(expression, JSON, facts, shown, holds_secret(shown, site.module.settings))


def _connection_part(value: JinjaValue, part: str, site: Site, viewer: Module) -> JinjaValue:
    kind = _CONNECTION_PARTS.get(part)
    if kind is None:
        raise Refused(obstacle(site, viewer))
    optional = kind == TEXT and not part.startswith("conn_")
    facts = value.facts._replace(
        parts=(part,), is_secret=part in SECRET_CONNECTION_PARTS, may_be_none=optional
    )
    return JinjaValue(f"{value.expression}.{part}", kind, facts)


def _as_int(value: JinjaValue) -> JinjaValue:
    """Adds Jinja's `int` filter to a value.

    For text that is no number, Jinja's `int` gives its argument. An undefined one fails as before.
    """
    return JinjaValue(
        f"{value.expression} | int(not_a_number)",
        OTHER,
        value.facts._replace(is_number=True, may_be_none=False),
    )


def _as_text(value: JinjaValue) -> JinjaValue:
    # JSON that is made text may hold a secret under any key.
    parts = value.facts.parts
    is_plain = value.shown is not _ABSENT or (parts and names_a_scalar(str(parts[-1]), is_put_in_text=True))
    whole_json = value.kind == JSON and (not parts or value.holds_secret)
    facts = value.facts._replace(may_be_none=False, is_secret=value.facts.is_secret or whole_json)
    return value._replace(kind=TEXT, facts=facts._replace(may_be_section=value.kind == JSON and not is_plain))


def _constant(site: Site) -> object:
    node = (site.module.value_of(site.node) or site).node
    if node is not site.node and not isinstance(node, ast.Constant):
        return _ABSENT
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return _ABSENT


def _decoded(shown: object) -> object:
    try:
        return json.loads(shown) if isinstance(shown, str) else _ABSENT
    except ValueError:
        return _ABSENT


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings_in(part)


def _written(site: Site, text: str, viewer: Module) -> Iterator[Edit]:
    module, node = site
    path, source, parent = module.path, module.source, module.parents[node]
    template = Template(_quoted(text, '"'), _quoted(text, "'"))
    strings = [above for above, _ in module.scopes.ancestors(node) if isinstance(above, ast.JoinedStr)]
    if not strings:
        if _sole_argument_of(module, node) == "builtins.str" and not comments(source.text_of(parent)):
            node = parent  # a template is text already
        yield UseTemplate(path, source.span(node), template)
        whole = node
        while isinstance(above := module.parents[whole], ast.BinOp) and isinstance(above.op, ast.Add):
            whole = above
        if whole is not node:
            yield JoinStrings(path, source.span(whole), template)
        line = module.scopes.statement(node).lineno
        if lost := "".join(f"{source.indent_at(line)}{each}\n" for each in comments(source.text_of(node))):
            yield AddBlock(path, source.line_start(line), lost)
        return
    is_raw = re.search(r"""(?i)\b(?:rf|fr)["']""", source.text_of(strings[0]))
    if (
        not isinstance(parent, ast.FormattedValue)
        or parent.format_spec
        or parent.conversion not in (-1, ord("s"))
        or len(strings) > 1
        or not is_placed(module, node)
        or (
            is_raw and any(escape(template.within(quote), quote) != template.within(quote) for quote in "\"'")
        )
    ):
        reason = f"{site.seen_from(viewer)} uses it inside an f-string in a way that dagfix cannot rewrite"
        raise Refused(Refusal(Cause.F_STRING, reason, "assign it to a name first"))
    placeholders = [part for part in strings[0].values if isinstance(part, ast.FormattedValue)]
    yield UseTemplate(path, source.span(node), template, source.span(strings[0]), placeholders.index(parent))


def _quoted(template: str, python_quote: str) -> str:
    """Gives Jinja the quote that Python is not using, and escapes it inside Jinja's strings."""
    quote = "'" if python_quote == '"' else '"'
    return template.replace(quote, f"\\{quote}").replace(_QUOTE, quote)
