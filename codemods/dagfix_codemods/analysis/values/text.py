"""Partly known strings, and the pieces of f-strings, `%` and `str.format`."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from dagfix_codemods.regex import regex

#: Stands for text that is only known at run time.
UNKNOWN = "\0"
#: Text, and the expressions between it.
StringParts = Sequence[str | ast.expr]

_PERCENT_FIELD = regex(r"%(?:\((\w+)\))?([-+#0-9. *]*[a-zA-Z%])")


def placeholder(node: ast.expr) -> str | ast.expr:
    if not isinstance(node, ast.FormattedValue):
        return node
    return node.value if node.conversion in (-1, ord("s")) and node.format_spec is None else UNKNOWN


def percent_parts(form: str, right: ast.expr) -> StringParts | None:
    if UNKNOWN in form:
        return None
    values = list(right.elts) if isinstance(right, ast.Tuple) else [right]
    named = {}
    if isinstance(right, ast.Dict):
        named = {
            k.value: v for k, v in zip(right.keys, right.values, strict=True) if isinstance(k, ast.Constant)
        }
    parts: list[str | ast.expr] = []
    if named and not all(each.endswith(")s") for each in re.findall(r"%\(\w+\).", form)):
        return None  # one value may be put in both as it is and formatted
    pieces = _PERCENT_FIELD.split(form)
    for literal, name, conversion in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        if conversion == "%":
            parts += (literal, "%")
            continue
        value = named.get(name) if name else values.pop(0) if values else None
        if "*" in conversion or value is None or isinstance(value, ast.Starred):
            return None
        parts += (literal, value if conversion == "s" else UNKNOWN)
    return [*parts, pieces[-1]]


def format_parts(form: str, call: ast.Call) -> StringParts | None:
    from string import Formatter

    try:
        fields = list(Formatter().parse(form))
    except ValueError:
        return None
    if UNKNOWN in form or any(isinstance(arg, ast.Starred) for arg in call.args):
        return None
    values = {str(i): arg for i, arg in enumerate(call.args)} | {
        k.arg: k.value for k in call.keywords if k.arg
    }
    automatic = iter(range(len(fields)))
    parts: list[str | ast.expr] = []
    for literal, name, spec, conversion in fields:
        parts.append(literal)
        if name is not None:
            value = values.get(name or str(next(automatic)))
            if value is None or spec or conversion not in (None, "s"):
                return None
            parts.append(value)
    return parts


def may_equal(pattern: str, text: str) -> bool:
    """Whether two partly known strings can be the same."""
    if UNKNOWN in pattern and UNKNOWN in text:
        first, second = pattern.partition(UNKNOWN)[0], text.partition(UNKNOWN)[0]
        return first.startswith(second) or second.startswith(first)
    if pattern == text:
        return True
    pattern, text = (pattern, text) if UNKNOWN in pattern else (text, pattern)
    if UNKNOWN not in pattern:
        return False
    first, *middle, last = pattern.split(UNKNOWN)
    if not text.startswith(first):
        return False
    rest = text[len(first) :]
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)
