"""Writes the table of what each operator's constructor checks, from installed Airflows.

python scripts/generate_constructor_checks.py PYTHON_WITH_AIRFLOW...

Name the interpreters that generate_operators.py makes in its work folder, for the supported Airflows.
A class's row holds the keywords that any of them checks.
"""

from __future__ import annotations

import importlib
import json
import logging
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from generate_arguments import describe
from operator_table.checks import checked_keywords
from operator_table.discovery import spellings
from operator_table.stubs import stub_missing_imports
from operator_table.trial import Trial

TABLE = Path(__file__).parents[1] / "codemods/dagfix_codemods/airflow/constructor_checks.json"
#: Among a class's words: its required arguments alone do not build it.
NEEDS_MORE = "*"


def table_text(installations: list[dict[str, list[str]]]) -> str:
    rows: dict[str, set[str]] = defaultdict(set)
    for classes in installations:
        for name, words in classes.items():
            rows[name].update(words)
    lines = (
        f'"{name}":"{NEEDS_MORE if NEEDS_MORE in words else " ".join(sorted(words))}"'
        for name, words in sorted(rows.items())
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _describe_this_airflow() -> tuple[str, dict[str, list[str]]]:
    airflow = importlib.import_module("airflow")
    importlib.import_module("airflow.models")
    logging.disable()
    warnings.simplefilter("ignore")
    stub_missing_imports()
    found: dict[str, list[str]] = defaultdict(list)
    for name, operator in {(s.name.rpartition(".")[2], s.operator) for s in spellings({}) if s.public}:
        found[name] += checked_keywords(operator) if Trial(operator).needs_no_more() else [NEEDS_MORE]
    return airflow.__version__, found


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        Path(sys.argv[2]).write_text(json.dumps(_describe_this_airflow()))
    elif len(sys.argv) > 1:
        TABLE.write_text(table_text([describe(python, __file__)[1] for python in sys.argv[1:]]))
    else:
        sys.exit(__doc__)
