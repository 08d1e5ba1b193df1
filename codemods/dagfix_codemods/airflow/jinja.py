"""How Airflow's templates spell a look-up, and where in a string a template goes wrong."""

from __future__ import annotations

import re

from dagfix_codemods.regex import regex

_SYNTAX = regex(r"\{[{%#]")
_CLOSED = regex(
    r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}|\{\{.*?\}\}|\{%(?![-+]?\s*raw).*?%\}|\{#.*?#\}",
    re.DOTALL,
)
_REBINDS = regex(r"\{%[^%]*\b(?:var|conn)\s*(?:in\b|[=,)])")
#: The blocks that hide or can rebind `var`.
_BLOCK = regex(r"\{%[-+]?\s*(end)?(?:raw|for|with|macro|call)\b")
#: The accessors' own attributes, which hide a key of that name even in brackets.
_RESERVED = ("get", "var")


def holds_jinja(text: str) -> bool:
    return bool(_SYNTAX.search(text))


def is_plain_spot(before: str, after: str) -> bool:
    """Whether `{{ ... }}` between these two texts is read as a template of its own."""
    if _REBINDS.search(before) or before.endswith("{") or holds_jinja(_CLOSED.sub("", before)):
        return False
    # A filter block would change only a value's text, but `-}}` and `{{-` strip its spaces too.
    return not (re.search(r"-[}%#]\}\s*$", before) or re.match(r"\s*\{[{%#]-", after))


def closes_more_than_it_opens(text: str) -> bool:
    """Whether a text must end a tag, a comment or a block that text before it began."""
    ends = [bool(each[1]) for each in _BLOCK.finditer(text)]
    return text.count("}") > text.count("{") or ends.count(True) > ends.count(False)


def constant(value: object, quote: str) -> str | None:
    """A Python constant as a Jinja one. Nothing in a string can end it or the template."""
    match value:
        case str():
            text = "".join(
                c if c.isprintable() and c != "\\" else c.encode("unicode_escape").decode() for c in value
            )
            return quote + text.replace(quote, f"\\{quote}") + quote
        case None | bool() | int():
            return repr(value)
        case float() if re.fullmatch(r"-?\d+\.\d+", repr(value)):
            return repr(value)
        case list():
            items = [constant(item, quote) for item in value]
            return None if None in items else f"[{', '.join(map(str, items))}]"
        case dict():
            pairs = [(constant(k, quote), constant(v, quote)) for k, v in value.items()]
            return (
                None
                if any(None in pair for pair in pairs)
                else f"{{{', '.join(f'{k}: {v}' for k, v in pairs)}}}"
            )
    return None


def entry(accessor: str, key: str, default: str | None, quote: str) -> str:
    """The Jinja that reads one key of `var.value`, `var.json` or `conn`. The default is already Jinja."""
    if default is not None:
        return f"{accessor}.get({constant(key, quote)}, {default})"
    if key in _RESERVED or key.startswith("_"):
        return f"{accessor}.get({constant(key, quote)})"
    return f"{accessor}.{key}" if _is_name(key) else f"{accessor}[{constant(key, quote)}]"


def item(owner: str, key: str | int, quote: str) -> str:
    """The Jinja that reads a key of a dict. It uses brackets where `x.items` would give the dict's method."""
    dotted = isinstance(key, str) and _is_name(key) and not hasattr(dict, key) and not key.startswith("_")
    return f"{owner}.{key}" if dotted else f"{owner}[{constant(key, quote)}]"


def with_rendered_newlines(expression: str, quote: str, *, is_text: bool) -> str:
    """Does to a value what rendering does to a template: CRLF becomes LF, and one final newline goes.

    `| trim` would also take the spaces from a password.
    """
    text = expression if is_text else f"({expression} | string)"
    return f"{text}.splitlines() | join({constant(chr(10), quote)})"


def _is_name(key: str) -> bool:
    return key.isascii() and key.isidentifier()
