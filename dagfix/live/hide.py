"""Keeps the values of Variables and connections out of every output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from dagfix.live.observation import Asked

_WORD = re.compile(r"[^\W_]{4,}")
#: A value shorter than this is looked for only as a word of its own, and only if its key was asked for.
_SHORT = 6


class Hider:
    """Shows `<Variable region>` in place of a value, a field of it, or a piece that code cut from it."""

    def __init__(
        self,
        variables: Mapping[str, str],
        connections: Mapping[str, str],
        asked: Iterable[Asked],
        sources: Iterable[bytes],
    ) -> None:
        used = {(each.kind, each.key.lower()) for each in asked}
        self._source = "\n".join(source.decode(errors="replace") for source in sources).lower()
        self._labels: dict[str, str] = {}
        self._used: dict[str, str] = {}
        for kind, values in (("Variable", variables), ("connection", connections)):
            for key, value in values.items():
                label = f"<{kind} {key}>"
                for piece in filter(None, map(str.strip, _pieces(value, kind == "connection"))):
                    if (kind.lower(), key.lower()) in used:
                        self._used[piece.lower()] = label
                        self._labels |= dict.fromkeys(_spellings(piece), label)
                    elif len(piece) >= _SHORT:
                        self._labels.setdefault(piece, label)

    def text(self, text: str) -> str:
        present = sorted((piece for piece in self._labels if piece in text), key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(_pattern, present)) or '(?!)'})", text)
        return "".join(self._labels[part] if n % 2 else self._words(part) for n, part in enumerate(parts))

    def name(self, name: str) -> str:
        """An id, key or field. One that is spelt out in the code gives nothing away."""
        return name if name.lower() in self._source else self.text(name)

    def value(self, value: Any) -> str:
        """A value as the probe described it, written much as Python would."""
        if isinstance(value, dict) and value.keys() == {"<tuple>"}:
            return f"({self.value(value['<tuple>'])[1:-1]})"
        if isinstance(value, dict) and value.keys() == {"<set>"}:
            return f"{{{self.value(value['<set>'])[1:-1]}}}"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.value(k)}: {self.value(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        if isinstance(value, str) and not (value.startswith("<") and value.endswith(">")):
            return json.dumps(self.text(value), ensure_ascii=False)
        return self.text(str(value))

    def _words(self, text: str) -> str:
        return _WORD.sub(lambda word: self._word(word[0]), text)

    def _word(self, word: str) -> str:
        lowered = word.lower()
        label = next((label for piece, label in self._used.items() if lowered in piece), None)
        return label if label and lowered not in self._source else word


def _spellings(piece: str) -> list[str]:
    # In lower case, a short piece such as "In" is a common word.
    lowered = [piece.lower()] if len(piece) >= _SHORT else []
    return [piece, piece.upper(), *lowered, repr(piece)[1:-1], quote(piece, safe="", errors="replace")]


def _pattern(piece: str) -> str:
    return re.escape(piece) if len(piece) >= _SHORT else rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])"


def _pieces(value: str, is_connection: bool) -> Iterator[str]:
    yield value
    with suppress(ValueError, RecursionError):
        decoded = json.loads(value)
        if is_connection and isinstance(decoded, dict):
            decoded.pop("conn_type", None)
        if isinstance(decoded, dict | list | str):
            yield from _leaves(decoded)
    with suppress(ValueError):
        if is_connection and (uri := urlsplit(value)).scheme:
            parts = (uri.username, uri.password, uri.hostname, uri.path.lstrip("/"))
            yield from (unquote(part) for part in parts if part)
            yield from (piece for _, extra in parse_qsl(uri.query) for piece in _pieces(extra, False))
            yield str(uri.port or "")


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif isinstance(value, str):
        yield from _pieces(value, False)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
