"""Templates and commands that fetch a secret, and rely on a top-level look-up to mask it in other tasks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial
from itertools import product

from dagfix_codemods.airflow.secrets import PLAIN_CONNECTION_PARTS, is_sensitive, names_a_scalar
from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.effects.other_fetches import keys_of
from dagfix_codemods.analysis.effects.printed_environment import environment_printed
from dagfix_codemods.analysis.effects.secrecy import Secrecy, secrecy
from dagfix_codemods.analysis.effects.unmasked_copies import live_companions
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.uses.attachments import TEMPLATES
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.fixes.templates.flow import follow
from dagfix_codemods.fixes.templates.secret_fields import secret_objections
from dagfix_codemods.fixes.templates.value_facts import ValueFacts
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

_WORDS = ("{{", "{%", "AIRFLOW_VAR_", "AIRFLOW_CONN_", "variables get", "connections get")
_ENDINGS = "|".join(re.escape(end[1:]) for end in TEMPLATES if end != ".md")
_QUOTED_ENDING = regex(rf"""\.(?:{_ENDINGS})(?=\s*["'])""")
_JINJA = regex(r"(?s)\{[{%].*?(?:[}%]\}|$)")
_LINK = r"""\.get\(\s*["']([^"']*)["']\s*(?:,[^()]*)?\)|\[\s*["']([^"']*)["']\s*\]|\.(?!get\()([\w\0]+)"""
_ACCESSOR = regex(rf"""(?<![\w.'"])(var|conn)\b((?:{_LINK})*)""")
#: A task that reads the environment, or asks Airflow's command line, masks nothing by doing so.
_UNMASKED = regex(r"""AIRFLOW_(VAR|CONN)_([\w\0]*)|airflow (var|conn)\w+ get\s+["']?([\w\0.-]*)""")

#: What is fetched, the string that holds the template if Airflow renders it, and its file and line.
_Fetch = tuple[ValueFacts, Site | None, str]


def leak_of_fetch_in_text(site: Site, found: Lookup, parsed: Module) -> str | None:
    """The place of a template or command that fetches the same secret as a look-up, and may pass it on."""
    held = secrecy(site.module, found)
    if held and (place := environment_printed(parsed)):
        return place
    for facts, text, place in _fetches_near(parsed) if held else ():
        if facts.is_connection != found.is_connection:
            continue
        if any(may_equal(facts.key.lower(), key.lower()) for key in keys_of(found)):
            if held is not Secrecy.WHOLE and not (facts.is_connection or facts.is_json):
                return place  # as text, it masks nothing that is inside its JSON
            facts = facts._replace(is_secret=True) if held is Secrecy.WHOLE else facts
            if (facts.is_secret or facts.may_be_section) and (text is None or _may_pass_on(*text, facts)):
                return place
    return None


@remembered
def _may_pass_on(module: Module, text: ast.expr, facts: ValueFacts) -> bool:
    sinks = follow(Site(module, text), module, lambda _: False)
    pieces = re.split(rf"\{{\{{[^}}]*{re.escape(facts.key)}[^}}]*\}}\}}", known_text(module, text))
    if isinstance(sinks, Refusal):
        return True
    if len(pieces) == 1:  # the text round the template is not known
        pieces = [UNKNOWN, UNKNOWN]
    for sink, cut in product(sinks, range(1, len(pieces))):
        before, after = UNKNOWN.join(pieces[:cut]), UNKNOWN.join(pieces[cut:])
        held = sink.held._replace(before=sink.held.before + before, after=after + sink.held.after)
        if any(secret_objections(sink._replace(held=held), facts, "")):
            return True
    return False


@remembered
def _fetches_near(module: Module) -> list[_Fetch]:
    """The fetches in the strings of the files that share a process with one, and in the files they name."""
    project = module.project
    near = live_companions(module)
    homes = project.live_modules(path for path in near if project.text_fact(path, holds_any, _WORDS))
    found = [fetch for home in homes for fetch in _fetches_in_strings(home)]
    for ending in sorted({ending for path in near for ending in project.text_fact(path, _endings_named)}):
        found += project.fact(("fetches in files", ending), partial(_fetches_in_files, module, ending))
    return found


def _fetches_in_files(module: Module, ending: str) -> list[_Fetch]:
    texts = module.project.attachments((ending,))
    return [(facts, None, path) for path, text in texts for facts, _ in _fetches(module, text)]


def _endings_named(code: str) -> set[str]:
    return set(_QUOTED_ENDING.findall(code))


@remembered
def _fetches_in_strings(module: Module) -> list[_Fetch]:
    found: list[_Fetch] = []
    for piece in (
        node for text, nodes in strings(module).items() if holds_any(text, _WORDS) for node in nodes
    ):
        whole: ast.expr = piece
        while isinstance(module.parents[whole], (ast.JoinedStr, ast.BinOp)):
            whole = module.parents[whole]
        if isinstance(module.parents[whole], ast.Expr):
            continue
        start = module.parents[piece] if isinstance(module.parents[piece], ast.JoinedStr) else piece
        text = known_text(module, whole)
        for facts, is_rendered in _fetches(module, text if holds_any(text, _WORDS) else str(piece.value)):
            found.append(
                (facts, Site(module, start) if is_rendered else None, f"{module.path}:{piece.lineno}")
            )
    return found


def _fetches(module: Module, text: str) -> Iterator[tuple[ValueFacts, bool]]:
    """What a text fetches, and whether it does so by Jinja."""
    for match in _UNMASKED.finditer(text) if holds_any(text, _WORDS[2:]) else ():
        is_connection = (match[1] or match[3]).lower() == "conn"
        yield ValueFacts(match[2] or match[4] or UNKNOWN, is_connection=is_connection, is_secret=True), False
    for match in _ACCESSOR.finditer(" ".join(_JINJA.findall(text))):
        links = ["".join(groups) for groups in re.findall(_LINK, match[2])]
        is_connection = match[1] == "conn"
        key, *parts = links[not is_connection :] or [UNKNOWN]
        if is_connection and parts and parts[0] in PLAIN_CONNECTION_PARTS:
            continue
        is_json = parts[:1] == ["extra_dejson"] if is_connection else links[:1] == ["json"]
        parts = parts[is_connection:] if is_json else []
        is_secret = not parts or any(UNKNOWN in each or is_sensitive(each, module.settings) for each in parts)
        may_be_section = bool(parts) and not names_a_scalar(parts[-1], is_put_in_text=True)
        facts = ValueFacts(key, is_connection=is_connection, is_json=is_json, is_secret=is_secret)
        yield facts._replace(may_be_section=may_be_section), True
