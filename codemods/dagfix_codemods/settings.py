"""The settings that the engine runs with: the configuration, Airflow's version and exported Variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from dagfix_codemods.source import Source


class Version(NamedTuple):
    """An Airflow version. Without a minor, it stands for every supported one of its major."""

    major: int
    minor: int | None = None


OLDEST_SUPPORTED_MINOR = {1: 10, 2: 7, 3: 0}
#: For a Python, the first Airflow that runs on no older one.
_AIRFLOW_NEEDING = {(3, 8): (2, 7), (3, 9): (2, 11)}


class Settings(NamedTuple):
    #: Every Airflow that the project may run on. A rewrite must hold on all of them.
    airflow: tuple[Version, ...] = (Version(2), Version(3))
    #: Names of the rules to run. None runs those that are on by default.
    rules: frozenset[str] | None = None
    unsafe_fixes: bool = False
    #: Relative to the project's root, which is "". Empty: find them.
    dag_folders: tuple[str, ...] = ()
    #: Further folders that the deployment puts on `sys.path`, also from the root.
    python_path: tuple[str, ...] = ()
    heavy_packages: frozenset[str] = frozenset()
    #: Dotted names of further callables that do I/O.
    io_calls: frozenset[str] = frozenset()
    #: Dotted names of modules or packages that other repositories import.
    public_modules: tuple[str, ...] = ()
    #: An export of Variables, each as the text that Airflow stores. Never to be shown or written.
    variables: Mapping[str, str] | None = None
    #: The project's linter forbids imports inside functions (ruff's PLC0415).
    noqa_on_moved_imports: bool = False
    #: So does its pylint.
    pylint_on_moved_imports: bool = False
    #: Its linter wants a docstring on every function.
    needs_docstrings: bool = False
    line_length: int = 88
    #: The oldest Python that the project names.
    python: tuple[int, int] | None = None
    #: Takes files before and after their fixes, and gives their final texts. None leaves long lines long.
    formatter: Callable[[Sequence[tuple[Source, Source]]], Sequence[str]] | None = None
    #: Airflow's own settings by (section, key), from airflow.cfg and AIRFLOW__* variables.
    airflow_config: Mapping[tuple[str, str], str] = MappingProxyType({})
    #: By key, each value that the project's compose, .env, Docker or Helm files give. They only add caution.
    deployed_config: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    #: Values for the fixes of `missing-timeout` and `missing-tags`.
    default_timeout_minutes: int | None = None
    default_tags: tuple[str, ...] = ()

    def __repr__(self) -> str:
        """Leaves out the Variables and Airflow's settings, which hold secrets."""
        return f"Settings(airflow={self.airflow}, ...)"

    def may_be(self, major: int) -> bool:
        return any(version.major == major for version in self.airflow)

    def at_least(self, major: int, minor: int = 0) -> bool:
        return all(
            (version.major, OLDEST_SUPPORTED_MINOR[version.major] if version.minor is None else version.minor)
            >= (major, minor)
            for version in self.airflow
        )

    def is_pinned_from(self, major: int, minor: int) -> bool:
        """Like `at_least`, but a version with no minor may be any of its major, supported or not."""
        return all((version.major, version.minor or 0) >= (major, minor) for version in self.airflow)

    def has_python(self, major: int, minor: int) -> bool:
        """Whether the project names this Python or a later one, or its Airflow needs that."""
        airflow = _AIRFLOW_NEEDING[major, minor]
        if self.python is None:
            return self.at_least(*airflow)
        return self.python >= (major, minor) or self.is_pinned_from(*airflow)
