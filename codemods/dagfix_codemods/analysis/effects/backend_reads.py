"""Code that asks a secrets backend itself. Unlike a look-up, that registers nothing for masking."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.secrets import is_sensitive
from dagfix_codemods.analysis.effects.lookups import direct_lookup
from dagfix_codemods.analysis.index.annotations import annotation_around
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.string_takers import outside_takers
from dagfix_codemods.analysis.values.evaluate import whole_string
from dagfix_codemods.analysis.values.steps import To
from dagfix_codemods.regex import regex

#: A file that imports any of Airflow's names for its backends holds one of these.
BACKEND_WORDS = ("secrets", "secret_backend", "SecretCache")
_ABOUT_SECRETS = regex(r"(?i)secret|backend")
#: These mask a secret, or name one of Kubernetes. Hooks are followed as clients.
_NO_BACKEND = regex(r"mask|redact|^airflow\.Secret\b|^airflow\.\w*(?:Hook|Operator|Sensor)\b")


@remembered
def backends_used(module: Module) -> list[Site]:
    """Each use of a name of Airflow's that may give a secrets backend, which may be asked for any key."""
    found = []
    for node in module.outside_names("airflow."):
        name, parent = module.qualified(node), module.parents[node]
        is_whole = type(parent) is not ast.Attribute
        if is_whole and _ABOUT_SECRETS.search(name) and not _NO_BACKEND.search(name):
            is_lookup = type(parent) is ast.Call and direct_lookup(module, parent)
            found += [] if is_lookup or annotation_around(module, node) else [Site(module, node)]
    return found


def calls_given_key(module: Module, key: str) -> Iterator[Site]:
    """The calls out of the project that get the path under which a backend keeps a Variable, or its key.

    A key that is not sensitive in itself is an ordinary word, and counts only in such a path.
    """
    is_telling = is_sensitive(key, module.settings)
    for text, nodes in strings(module).items():
        if (is_telling and text == key) or (
            text.endswith(key) and text[: -len(key) - 1].endswith("variables")
        ):
            for node in nodes:
                for (home, _), step in outside_takers(module, whole_string(module, node)):
                    if step.to is not To.ASSIGNED and not _is_judged_elsewhere(home, step.node):
                        yield Site(home, step.node)


def _is_judged_elsewhere(module: Module, call: ast.Call) -> bool:
    return bool(direct_lookup(module, call)) or module.qualified(call.func).startswith("airflow.Variable.")
