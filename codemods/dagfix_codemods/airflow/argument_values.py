"""Values that Airflow refuses for an argument of a DAG or a task, and those that every version takes."""

from __future__ import annotations

from typing import NamedTuple

from dagfix_codemods.airflow.names import is_callback_argument
from dagfix_codemods.regex import regex
from dagfix_codemods.settings import Version


class Versions(NamedTuple):
    """A range of Airflow versions: from `first` on, and below the major `before`."""

    first: tuple[int, int] = (2, 0)
    before: int = 99

    def include(self, version: Version) -> bool:
        """Whether a version is in the range. A version with no minor counts as the newest of its major."""
        minor = 99 if version.minor is None else version.minor
        return (version.major, minor) >= self.first and version.major < self.before


EVERY_VERSION, FROM_3 = Versions(), Versions((3, 0))
#: 2.10 began to check the types of a DAG's arguments.
_FROM_2_10 = Versions((2, 10))


class Wanted(NamedTuple):
    #: What the argument must be, in words.
    description: str
    #: Names of types that are refused.
    refused: str
    versions: Versions = EVERY_VERSION


_DATES = dict.fromkeys(("start_date", "end_date"), Wanted("a `datetime`", "date tuple list int"))
DAG_TYPES = {
    **{name: wanted._replace(refused=f"{wanted.refused} str") for name, wanted in _DATES.items()},
    **dict.fromkeys(("default_args", "params"), Wanted("a dict", "set list tuple str")),
    **dict.fromkeys(("schedule", "schedule_interval"), Wanted("a `timedelta` or a cron string", "int float")),
    **dict.fromkeys(("max_active_runs", "max_active_tasks"), Wanted("an integer", "str tuple", _FROM_2_10)),
    "catchup": Wanted("`True` or `False`", "str tuple", _FROM_2_10),
    "dagrun_timeout": Wanted("a `timedelta`", "int float str tuple", _FROM_2_10),
    "description": Wanted("a string", "tuple list", _FROM_2_10),
    "tags": Wanted("a list", "str tuple set", Versions((2, 10), before=3)),
}
#: These hold in `default_args` too.
TASK_TYPES = {
    **_DATES,
    "execution_timeout": Wanted("a `timedelta`", "int float str tuple", Versions((2, 3))),
    "owner": Wanted("a string", "list tuple set dict"),
    "priority_weight": Wanted("an integer", "str float tuple"),
}
#: Types that `params` cannot hold on Airflow 3, which wants JSON. Airflow 2 warns.
NOT_JSON = ("set", "date", "datetime", "timedelta", "bytes")
#: A DAG with a schedule needs a start date on these, whatever its `catchup`.
START_DATE_FOR_A_SCHEDULE = Versions((2, 8), before=3)
#: A template field with the name of one of BaseOperator's arguments cannot be serialized, except this one.
TEMPLATED_BASE_FIELD = "email"
RESERVED_FIELDS_CHECKED = Versions((2, 7))
TRIGGER_RULES = {
    **dict.fromkeys(("dummy", "none_failed_or_skipped"), Versions(before=3)),
    **dict.fromkeys(
        (
            *("all_success", "all_failed", "all_done", "all_done_min_one_success", "all_done_setup_success"),
            *("one_success", "one_failed", "one_done", "none_failed", "none_skipped", "always"),
            *("none_failed_min_one_success", "all_skipped"),
        ),
        EVERY_VERSION,
    ),
}
#: The id of a DAG or a task.
VALID_ID = regex(r"[\w.-]{1,250}")
#: A group's id has no dots, which join it to its tasks' ids.
VALID_GROUP_ID = regex(r"[\w-]{1,200}")
GROUP_ID_CHECKED = Versions((2, 3))
#: Types that `expand` cannot map over.
NOT_MAPPABLE = ("str", "bytes", "int", "float")
MAX_TAG_LENGTH = 100

#: The rules that every supported Airflow has.
COMMON_TRIGGER_RULES = (
    *("all_success", "all_failed", "all_done", "all_skipped", "always", "one_success", "one_failed"),
    *("one_done", "none_failed", "none_skipped", "none_failed_min_one_success"),
)
#: Names of the types that always pass, for a DAG, BaseOperator, a sensor and PythonOperator.
_ACCEPTED_TYPES = {
    **dict.fromkeys(("retries", "priority_weight", "pool_slots", "max_active_tis_per_dag"), "int"),
    **dict.fromkeys(("max_active_runs", "max_active_tasks"), "int"),
    **dict.fromkeys(("retry_delay", "max_retry_delay", "execution_timeout", "dagrun_timeout"), "timedelta"),
    **dict.fromkeys(("start_date", "end_date"), "datetime NoneType"),
    **dict.fromkeys(("schedule", "schedule_interval"), "str timedelta NoneType"),
    **dict.fromkeys(("poke_interval", "timeout"), "int float"),
    **dict.fromkeys(("depends_on_past", "email_on_failure", "email_on_retry", "do_xcom_push"), "bool"),
    **dict.fromkeys(("catchup", "is_paused_upon_creation", "render_template_as_native_obj"), "bool"),
    **dict.fromkeys(("task_id", "dag_id", "owner", "pool", "queue", "description"), "str"),
    **dict.fromkeys(("op_args", "tags"), "list"),
    "op_kwargs": "dict",
    "soft_fail": "bool",
}
_ACCEPTED_TEXTS = {"mode": ("poke", "reschedule"), "trigger_rule": COMMON_TRIGGER_RULES}
_UNCHECKED = ("doc", "doc_md", "email", "multiple_outputs", "retry_exponential_backoff", "outlets", "inlets")


def takes_any_value(name: str) -> bool:
    return is_callback_argument(name) or name in _UNCHECKED


def is_checked(name: str) -> bool:
    return name in _ACCEPTED_TYPES or name in _ACCEPTED_TEXTS


def is_accepted(name: str, value: object) -> bool:
    """Whether a value is known to pass the checks that Airflow's own constructors make of an argument."""
    if name in _ACCEPTED_TEXTS:
        return isinstance(value, str) and value in _ACCEPTED_TEXTS[name]
    if name == "tags" and isinstance(value, list):
        return all(isinstance(tag, str) for tag in value)
    if name == "params":
        return isinstance(value, dict) and _is_json(value)
    is_of_its_type = type(value).__name__ in _ACCEPTED_TYPES.get(name, "").split()
    return takes_any_value(name) or (is_of_its_type and (value != 0 or name != "pool_slots"))


def _is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(item) for key, item in value.items())
    return (
        all(map(_is_json, value)) if isinstance(value, list) else isinstance(value, str | int | float | None)
    )
