"""Reads Airflow's own settings, from the project's airflow.cfg and from AIRFLOW__* variables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from dagfix import terminal
from dagfix.workspace.files import ProjectFiles
from dagfix_codemods.airflow.deployed_config import deployed_values, may_configure_airflow
from dagfix_codemods.source import SourceError


def read_airflow_config(files: ProjectFiles) -> dict[tuple[str, str], str]:
    """Values by (section, key), in lower case. As in Airflow, the environment wins."""
    values = {}
    paths = [path for path in files if f"/{path}".endswith("/airflow.cfg") and not _is_for_tests(path)]
    # With several, the one nearest to the root has the last word.
    for path, text in files.readable(sorted(paths, key=lambda path: -path.count("/"))):
        values.update(_parse(path, text))
    for name, value in os.environ.items():
        if name.startswith("AIRFLOW__"):
            section, _, key = name.removeprefix("AIRFLOW__").lower().partition("__")
            values[section, key] = value
    return values


def read_deployed_config(*sources: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """What the files that may deploy Airflow set, of the settings on which a fix's safety rests."""
    texts, configurations = list[str](), list[str]()
    for source in sources:
        for path in (path for path in source if not path.endswith((".py", ".sql", ".json"))):
            is_configuration = path.endswith("airflow.cfg")
            if (is_configuration or may_configure_airflow(path)) and not _is_for_tests(path):
                with suppress(SourceError):
                    (configurations if is_configuration else texts).append(source[path])
    # A single airflow.cfg is read in full, and the environment overrules it.
    return deployed_values(texts + configurations if len(configurations) > 1 else texts)


def _is_for_tests(path: str) -> bool:
    return not {"test", "tests"}.isdisjoint(path.split("/"))


def _parse(path: str, text: str) -> dict[tuple[str, str], str]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        # The parser's message would quote the line, which may hold a password.
        terminal.note(f"{path} is not a valid INI file, so Airflow's defaults are assumed")
        return {}
    return {(section.lower(), key): value for section in parser for key, value in parser[section].items()}
