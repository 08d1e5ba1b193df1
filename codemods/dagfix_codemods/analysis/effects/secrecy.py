"""What Airflow masks of a look-up's value or a call's result, and the forms in which code may hold it."""

from __future__ import annotations

import ast
import json
from enum import Enum, auto

from dagfix_codemods.airflow.secrets import holds_secret, is_sensitive
from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import Kind


class Secrecy(Enum):
    WHOLE = auto()
    #: Decoded JSON that has, or may have, a sensitive key.
    JSON = auto()
    #: JSON whose use shows no part to be plain: the export has a secret in it, or its own key is unknown.
    ANY_JSON = auto()
    #: A part of decoded JSON under a key that is known not to be sensitive. It may be a section that has one.
    PART = auto()
    #: The same, under a key that is one value if the code puts it into text.
    LIKELY_VALUE = auto()
    #: An object of the project's with the secret in an attribute. Reads of that are followed by its name.
    OWNER = auto()
    #: A list, tuple or dict of such objects.
    OWNERS = auto()
    #: An HTTP session that may put the secret in each URL, from its parameters or its base URL.
    IN_URLS = auto()


#: A `Kind` is an object that was made with the secret, such as a client.
Held = Secrecy | Kind


def secrecy(module: Module, found: Lookup) -> Held | None:
    """What Airflow masks of a look-up's value."""
    if found.is_connection:
        return Kind.CONNECTION
    if UNKNOWN in found.key_text or is_sensitive(found.key_text, module.settings):
        return Secrecy.WHOLE
    if found.is_json is False:
        return None
    try:
        shown = json.loads((module.settings.variables or {})[found.key_text])
    except (KeyError, ValueError):
        return Secrecy.JSON
    return Secrecy.ANY_JSON if holds_secret(shown, module.settings) else None


def secrecy_of_result(module: Module, call: ast.Call) -> Held | None:
    """The secret that a call's result may hold, as that of a hook or its method does."""
    does = call_does(module, call)
    if does is None or not (does.is_secret or does.gives in (Kind.CONNECTION, Kind.HOOK)):
        return None
    return Secrecy.WHOLE if does.is_secret else does.gives
