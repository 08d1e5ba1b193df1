"""Arguments that several commands share. `workspace.Options.of` reads them back."""

from __future__ import annotations

import argparse
from typing import TypeVar

A = TypeVar("A", bound=argparse.Action)


def add_paths(parser: argparse.ArgumentParser) -> None:
    completes_files(
        parser.add_argument(
            "paths", nargs="*", metavar="PATH", help="files or folders (default: the current folder)"
        )
    )


def add_rules(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    for flag, text in (
        ("--select", "run only these rules, separated by commas; ALL is every rule"),
        ("--extend-select", "run these rules as well"),
        ("--ignore", "do not run these rules"),
    ):
        group.add_argument(flag, type=comma_separated, action="extend", metavar="RULES", help=text)
    group.add_argument(
        "--unsafe-fixes",
        action=argparse.BooleanOptionalAction,
        help="also apply fixes that are probably right but cannot be shown to be",
    )


def add_airflow_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--airflow-version",
        metavar="VERSION",
        help="2, 3, X.Y, or 2,3 for both (default: from the project's requirements or imports, else both)",
    )


def add_variables(parser: argparse.ArgumentParser) -> None:
    completes_files(
        parser.add_argument(
            "--variables",
            metavar="FILE",
            help="the JSON of `airflow variables export`; its values are never shown or written",
        )
    )


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_airflow_version(parser)
    add_variables(parser)
    add_rules(parser)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=positive_integer, metavar="N", help="processes to use (default: up to one a core)"
    )


def completes_files(action: A) -> A:
    """Mark an argument as a path, for `dagfix completion`."""
    vars(action)["takes_path"] = True
    return action


def comma_separated(text: str) -> list[str]:
    return text.replace(",", " ").split()


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)
