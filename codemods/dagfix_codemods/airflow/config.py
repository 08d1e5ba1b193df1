"""Airflow's own settings, as far as they decide whether a DAG appears and what it then does."""

from __future__ import annotations

from dagfix_codemods.settings import Settings

_TRUE, _FALSE = ("t", "true", "1"), ("f", "false", "0")


def safe_mode(settings: Settings) -> bool:
    """Whether DAG discovery's safe mode is on, with no `might_contain_dag_callable` of the user's own."""
    heuristic = settings.airflow_config.get(("core", "might_contain_dag_callable"), "")
    stock = not heuristic or heuristic.endswith("might_contain_dag_via_default_heuristic")
    return stock and _flag(settings, "core", "dag_discovery_safe_mode", default=True)


def ignore_syntax(settings: Settings, major: int) -> str:
    """The syntax of `.airflowignore`: "regexp" or "glob", from the settings or the version."""
    chosen = settings.airflow_config.get(("core", "dag_ignore_file_syntax"), "").strip()
    return chosen if chosen in ("regexp", "glob") else "glob" if major >= 3 else "regexp"


def catches_up_by_default(settings: Settings) -> bool:
    return _flag(settings, "scheduler", "catchup_by_default", default=not settings.at_least(3))


def may_catch_up_by_default(settings: Settings) -> bool:
    return catches_up_by_default(settings) or not _always_deployed(settings, "catchup_by_default", _FALSE)


def starts_paused(settings: Settings) -> bool:
    key = "dags_are_paused_at_creation"
    return _flag(settings, "core", key, default=True) and _always_deployed(settings, key, _TRUE)


def allows_illegal_arguments(settings: Settings) -> bool:
    """Whether an operator only warns of a keyword that it does not take. Airflow 3 has no such setting."""
    return _flag(settings, "operators", "allow_illegal_arguments", default=False)


def may_auto_register(settings: Settings) -> bool:
    """Whether the project's Airflow may register DAGs by itself.

    Before 2.4, `with DAG(...)` and a called `@dag` also had to end up in a global.
    """
    return any((major, 99 if minor is None else minor) >= (2, 4) for major, minor in settings.airflow)


def pre_imports_modules(settings: Settings) -> bool:
    """Whether the DAG processor imports each file's `airflow.*` modules before it forks.

    It has since 2.6. An older project counts too, so that no fix turns into a loss with its next upgrade.
    """
    sections = ("scheduler", "dag_processor")
    return all(_flag(settings, section, "parsing_pre_import_modules", default=True) for section in sections)


def _flag(settings: Settings, section: str, key: str, *, default: bool) -> bool:
    text = settings.airflow_config.get((section, key), "").partition("#")[0].strip().lower()
    return True if text in _TRUE else False if text in _FALSE else default


def _always_deployed(settings: Settings, key: str, spellings: tuple[str, ...]) -> bool:
    """Whether each of the project's files that sets a flag shows this value."""
    words = (value.partition(" ")[0].rstrip("\"'") for value in settings.deployed_config.get(key, ()))
    return all(word in spellings for word in words)
