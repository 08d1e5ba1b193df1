"""The settings on which a fix's safety rests, as a project's compose, .env, Docker and Helm files give them.

It is not known which file is deployed, so every value is kept. No other setting is read, and so no secret.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dagfix_codemods.regex import regex

_KEYS = ("catchup_by_default", "dags_are_paused_at_creation", "sensitive_var_conn_names")
#: What follows a name: `=a`, `: a`, Docker's ` a`, or a pod's `value: a` on the next line.
_VALUE = r"""(?![\w}]|:?[-?+]\S)["']?(?:\s+value:|[ \t]*[=:])?[ \t]*([^\r\n]*)"""
_REFERENCE = regex(r"\$\{?(\w+)(?::?-([^}]*))?\}?")
_COMMENT = regex(r"(?m)(?:^|[ \t])#.*")


def may_configure_airflow(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_image = "dockerfile" in name or "containerfile" in name
    return name.endswith((".yaml", ".yml", ".sh")) or is_image or is_env_file(name)


def is_env_file(name: str) -> bool:
    return name.startswith((".env", "env.")) or name.endswith(".env") or ".env." in name


def deployed_values(texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each value that these files give a key, in lower case. One that they do not show stays as written."""
    lowered = [text.lower() for text in texts]
    found: defaultdict[str, list[str]] = defaultdict(list)
    for key in _KEYS:
        for value in _given(lowered, rf"(?:\b|__){key}", key):
            found[key] += _substituted(value, lowered)
    return {key: tuple(values) for key, values in found.items()}


def _given(texts: list[str], pattern: str, word: str) -> Iterator[str]:
    for text in (_COMMENT.sub("", text) for text in texts if word in text):
        for match in re.finditer(pattern + _VALUE, text):
            value = match[1].strip()
            if value[:1] in "|>":  # YAML's value is on the lines below
                below = re.match(r"\s*\n([ \t]+)(.*(?:\n\1.*)*)", text[match.end() :])
                value = " ".join(below[2].split()) if below else ""
            yield value.strip("\"' ,\\")


def _substituted(value: str, texts: list[str]) -> list[str]:
    """What `${NAME:-default}` may give: the default, and each value of NAME in these files."""
    values: list[str] = []
    for name, default in _REFERENCE.findall(value):
        given = (each for each in _given(texts, rf"(?<![\w${{]){name}", name) if "$" not in each)
        values += (_REFERENCE.sub(each.replace("\\", ""), value) for each in (default, *given) if each)
    return values or [value]
