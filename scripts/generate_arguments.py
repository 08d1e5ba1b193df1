"""Writes the table of the keyword arguments that DAGs and operators take, from installed Airflows.

python scripts/generate_arguments.py PYTHON_WITH_AIRFLOW...

Name the interpreters that generate_operators.py makes in its work folder, which have every provider.
The part that runs inside them keeps to Python 3.8.
"""

from __future__ import annotations

import ast
import importlib
import inspect
import json
import logging
import os
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

from operator_table.discovery import spellings
from operator_table.sources import Function, called_name, find_method, is_name, own_classes, parent, walk
from operator_table.stubs import stub_missing_imports

TABLE = Path(__file__).parents[1] / "codemods/dagfix_codemods/airflow/arguments.json"
#: Among a class's words: its constructor may take any keyword.
ANY = "*"


def describe(python: str, script: str = __file__) -> tuple[str, dict[str, list[str]]]:
    """The version as X.Y, and the words for each class: see `_operator_words`."""
    with tempfile.TemporaryDirectory() as home:
        result = Path(home, "result.json")
        subprocess.run(
            [python, script, "--inside", result],
            env={"HOME": home, "PATH": os.defpath},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        version, words = json.loads(result.read_text())
    return version, words


def table_text(by_version: dict[str, dict[str, list[str]]]) -> str:
    """One class a line, in which versions that agree share an entry."""
    rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for version in sorted(by_version, key=lambda text: tuple(map(int, text.split(".")))):
        for name, words in by_version[version].items():
            rows[name][" ".join(words)].append(version)
    lines = (
        f'"{name}":' + json.dumps({" ".join(v): words for words, v in row.items()}, separators=(",", ":"))
        for name, row in sorted(rows.items())
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _describe_this_airflow() -> tuple[str, dict[str, list[str]]]:
    airflow, models = importlib.import_module("airflow"), importlib.import_module("airflow.models")
    logging.disable()
    warnings.simplefilter("ignore")
    stub_missing_imports()
    namesakes = defaultdict(set)
    for spelling in spellings({}):
        if spelling.public:
            namesakes[spelling.name.rpartition(".")[2]].add(spelling.operator)
    found = {name: _merged([_operator_words(each) for each in alike]) for name, alike in namesakes.items()}
    # In 3.0, that of `airflow.models` only hands everything on to the SDK's.
    bases = (cls for cls in models.BaseOperator.__mro__ if cls.__name__ == "BaseOperator")
    found["BaseOperator"] = set().union(*(_parameters(cls.__init__) for cls in bases))
    found["DAG"] = _parameters(airflow.DAG.__init__)
    decorator = importlib.import_module("airflow.decorators").dag
    passes_all_on = any(p.kind is p.VAR_KEYWORD for p in inspect.signature(decorator).parameters.values())
    found["dag"] = found["DAG"] if passes_all_on else _parameters(decorator)
    version = ".".join(airflow.__version__.split(".")[:2])
    return version, {name: sorted(words) for name, words in found.items()}


def _parameters(function: object) -> set[str]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)} - {"self"}


def _operator_words(operator: type) -> set[str]:
    """What it takes besides BaseOperator's arguments.

    `name` is taken, and `name!` also required. `name?` may be taken: a constructor looks for it in
    `**kwargs`, or passes it on itself, so that the caller may be giving it a second time.
    """
    words: set[str] = set()
    settled: set[str] = set()
    for cls in own_classes(operator):
        # Airflow's metaclass also puts inherited constructors on a class.
        if not cls.__init__.__qualname__.startswith(f"{cls.__name__}."):
            continue
        init = find_method([cls], "__init__")
        if init is None or init.node.args.kwarg is None:
            return {ANY}
        words |= {name + "!" * (name in _required(init)) for name in set(init.parameters()) - settled}
        settled |= set(init.parameters())
        handled = _handled_in_kwargs(init)
        words |= {name if name == ANY else f"{name}?" for name in handled - settled}
        settled |= handled
    return words


def _required(init: Function) -> set[str]:
    signature = init.node.args
    positional = signature.args[1 : len(signature.args) - len(signature.defaults)]
    keywords = (arg for i, arg in enumerate(signature.kwonlyargs) if signature.kw_defaults[i] is None)
    return {arg.arg for arg in (*positional, *keywords)}


def _handled_in_kwargs(init: Function) -> set[str]:
    """The keys that a constructor reads from `**kwargs` or passes beside it. ANY if it does more."""
    found, passed_on = set(), False
    for node in walk(init.node):
        if not is_name(node, init.node.args.kwarg.arg):
            continue
        user = parent(node)
        if isinstance(user, ast.keyword) and called_name(parent(user)) == "__init__":
            passed_on = True
            found |= {keyword.arg or ANY for keyword in parent(user).keywords if keyword is not user}
            continue
        if isinstance(user, ast.Attribute) and user.attr in ("get", "pop", "setdefault"):
            key = parent(user).args[0]
        else:
            key = getattr(user, "slice", getattr(user, "left", None))
        found.add(key.value if isinstance(key, ast.Constant) else ANY)
    return found if passed_on else {ANY}


def _merged(alike: list[set[str]]) -> set[str]:
    """Of classes that share a name, only what all of them take is sure."""
    shared = set.intersection(*alike)
    return shared | {word if word == ANY else f"{word.rstrip('!?')}?" for word in set.union(*alike) - shared}


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        Path(sys.argv[2]).write_text(json.dumps(_describe_this_airflow()))
    elif len(sys.argv) > 1:
        TABLE.write_text(table_text(dict(map(describe, sys.argv[1:]))))
    else:
        sys.exit(__doc__)
