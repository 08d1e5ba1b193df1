"""The keywords on which it depends whether an operator's constructor raises, on any supported Airflow.

scripts/generate_constructor_checks.py writes the answers to constructor_checks.json.
"""

from __future__ import annotations

from dagfix_codemods.airflow.table_rows import read_row


def checked_keywords(operator: str) -> list[str] | None:
    """None if the class is unknown, or may raise when it gets only its required arguments."""
    row = read_row("constructor_checks.json", operator.rpartition(".")[2])
    return row.split() if isinstance(row, str) and row != "*" else None
