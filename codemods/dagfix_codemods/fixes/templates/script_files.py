"""Where Airflow takes a field's text for the name of a script, which it loads and does not render first."""

from __future__ import annotations

import re

from dagfix_codemods.airflow.operators import TASK_TEMPLATE_EXT
from dagfix_codemods.analysis.index.calls import task_kind_of
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.fixes.templates.flow import Sink
from dagfix_codemods.regex import regex

_SCRIPT_FIELD = regex(r"(?:^|_)(?:command|commands|cmds?|sql|hql|query|script|html_content)$")
_STATEMENT_STARTS = regex(r"(?:^|&&|[|;]|\b(?:where|having|and|or|as ?\())\s*$", re.IGNORECASE)
_STATEMENT_ENDS = regex(r"\s*(?:$|&&|[|;)])")


def script_endings(sink: Sink) -> tuple[str, ...]:
    """The endings for which Airflow loads a string as a file, at any depth of any rendered field."""
    if sink.operator:
        return tuple(sink.operator.template_ext)
    return TASK_TEMPLATE_EXT.get((sink.task and task_kind_of(*sink.task[0])) or "", ())


def may_be_file_name(sink: Sink) -> bool:
    """Whether a field's text may be a file's name.

    False for a command line, a setting or a URL: with a script's ending, it would fail to load today.
    """
    return not re.search(r"[\s=]|://", sink.held.before + sink.held.after)


def ends_as_script(sink: Sink) -> bool:
    return sink.held.after.endswith(script_endings(sink))


def may_end_as_script(sink: Sink) -> bool:
    """Whether a field may end like a script's name, as `f"sql/{ENV}/{name}"` with an unknown `name`."""
    held, endings = sink.held, script_endings(sink)
    if not (endings and held.after.endswith(UNKNOWN) and may_be_file_name(sink)):
        return False
    if held.ended_by is None or held.ended_by[0] != held.after:
        return True
    texts = possible_texts(*held.ended_by[1])
    # In `f"{a}sql"`, `a` may end in the dot.
    tails = (text.rpartition(UNKNOWN)[2] for text in texts)
    return any(tail.endswith(ending) or ending.endswith(tail) for tail in tails for ending in endings)


def is_whole_script(sink: Sink) -> bool:
    """Whether the value is a whole command, query or condition of a script field, and not a word in one."""
    inner = [key for key in sink.held.keys if isinstance(key, str)]
    if not _SCRIPT_FIELD.search(inner[-1] if inner else sink.field) or (inner and not script_endings(sink)):
        return False
    return bool(_STATEMENT_STARTS.search(sink.held.before) and _STATEMENT_ENDS.match(sink.held.after))


def expects_script(sink: Sink) -> bool:
    """Whether the field is there to take a script, or its name."""
    operator = sink.operator
    if operator and operator.template_ext.difference(*(base.template_ext for base in operator.bases)):
        return True  # the project added the ending, for a field that we cannot tell
    inner = [key for key in sink.held.keys if isinstance(key, str)]
    if inner:
        return bool(script_endings(sink) and _SCRIPT_FIELD.search(inner[-1]))
    return bool(_SCRIPT_FIELD.search(sink.field) and (script_endings(sink) or not sink.held.before))
