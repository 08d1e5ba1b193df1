"""Build an operator with a value and with a template for it, render both, and compare them."""

from __future__ import annotations

import datetime
import importlib
import inspect
import itertools
import re
from collections.abc import Callable
from typing import Any

from operator_table.sources import cache, own_classes

_VALUE = "Some_value-1.a/b c,d"
_TEMPLATE = "{{ probe }}"
_AS_WRITTEN = {"_BaseOperator__init_kwargs", "_unrendered_bash_command"}
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")

WHOLE: tuple[Callable[[str], object], ...] = (lambda text: text,)
FRAGMENT: tuple[Callable[[str], object], ...] = (lambda text: f"gs://before/{text}/after",)
CONTAINERS: tuple[Callable[[str], object], ...] = (
    lambda text: ["before", text],
    lambda text: {"key": text},
    lambda text: [{"key": text}],
    lambda text: {"key": {"key": [text]}},
)

_SAMPLES: dict[str, object] = {
    "callable": print,
    "dict": {"key": "value"},
    "mapping": {"key": "value"},
    "list": ["item"],
    "sequence": ["item"],
    "int": 1,
    "timedelta": datetime.timedelta(1),
}


class Trial:
    def __init__(self, operator: type) -> None:
        self._operator = operator
        self._required = _required_arguments(operator)
        self._others = self._working_arguments()

    def needs_no_more(self) -> bool:
        """Whether the required arguments alone build the operator."""
        return self._build(self._required) is not None

    def survives(
        self, keyword: str, attribute: str, shapes: tuple[Callable[[str], object], ...]
    ) -> bool | None:
        """Whether a template gives the same rendered operator as its value. None if it cannot be built."""
        verdict = None
        for shape in shapes:
            expected = self._rendered(keyword, shape(_VALUE))
            if expected is None:
                continue
            actual = self._rendered(keyword, shape(_TEMPLATE))
            if actual is None or _VALUE not in actual.get(attribute, ""):
                return False
            if actual != expected:
                # What differs between two builds from the same arguments is random, or the time.
                again = self._rendered(keyword, shape(_VALUE)) or {}
                if any(
                    actual.get(name) != text for name, text in expected.items() if again.get(name) == text
                ):
                    return False
            verdict = True
        return verdict

    def _working_arguments(self) -> dict[str, object]:
        """The required arguments, and one optional one if the constructor asks for one of several."""
        optional = ({field: "text"} for field in sorted(getattr(self._operator, "template_fields", ())))
        for extra in itertools.chain([{}], optional):
            if self._build({**extra, **self._required}):
                return {**extra, **self._required}
        return self._required

    def _build(self, arguments: dict[str, object]) -> Any:
        try:
            return self._operator(**{"task_id": "trial", **arguments})
        except Exception:  # A constructor may refuse made-up arguments in any way it likes.
            return None

    def _rendered(self, keyword: str, value: object) -> dict[str, str] | None:
        task = self._build({**self._others, keyword: value}) or self._build(
            {**self._required, keyword: value}
        )
        if task is None:
            return None
        try:
            task.prepare_template()
            task.render_template_fields({"probe": _VALUE}, _environment())
        except Exception:  # Such as a field that needs a running task's context.
            return None
        return {
            name: _ADDRESS.sub("", repr(held)) for name, held in vars(task).items() if name not in _AS_WRITTEN
        }


@cache
def _environment() -> Any:
    dag = importlib.import_module("airflow").DAG("trial", start_date=datetime.datetime(2020, 1, 1))
    environment = dag.get_template_env()
    # The same few strings are compiled many thousands of times.
    environment.from_string = cache(environment.from_string)
    return environment


def _required_arguments(operator: type) -> dict[str, object]:
    arguments: dict[str, object] = {}
    declared = {"self", "task_id"}
    for cls in own_classes(operator):
        if "__init__" not in vars(cls):
            continue
        for name, parameter in inspect.signature(vars(cls)["__init__"]).parameters.items():
            named = parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
            if named and parameter.default is parameter.empty and name not in declared:
                arguments[name] = _sample(name, str(parameter.annotation).lower())
            declared.add(name)
    return arguments


def _sample(name: str, annotation: str) -> object:
    if name == "python_callable":
        return _sample
    return next((sample for kind, sample in _SAMPLES.items() if annotation.startswith(kind)), "text")
