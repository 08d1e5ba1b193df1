"""Detects a project's Airflow version. A wrong guess is worse than none, so doubt means no answer."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from types import MappingProxyType

from dagfix_codemods import source
from dagfix_codemods.regex import regex
from dagfix_codemods.settings import OLDEST_SUPPORTED_MINOR, Version
from dagfix_codemods.source import SourceError

#: The numbers of a version: (10, 6, 0).
Release = tuple[int, ...]
#: Providers by name, such as "cncf-kubernetes", each with a version that the project holds it to.
ProviderPins = tuple[tuple[str, Release], ...]

_PIN_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "uv.lock", "poetry.lock", "pdm.lock")
_NUMBER = r"(\d+)(?:\.(\d+))?"
_PACKAGE = r"apache[-_]airflow(?:[-_]core)?"
_REQUIREMENT = regex(rf"{_PACKAGE}(?:\[[^]]*\])? *\(?((?: *(?:[=~!<>]=|[<>]) *[\d.*]+\w* *,?)+)", re.I)
_TOML_DEPENDENCY = regex(rf"""{_PACKAGE}["']? *= *(?:\{{[^}}]*?version *= *)?["']([^"']+)""", re.I)
_LOCKED = regex(rf'name = "{_PACKAGE}"\s+version = "([^"]+)"')
#: In a requirement, a TOML table or a lock file. A lower bound alone lets pip take the newest.
_PROVIDER = regex(
    r"""apache[-_]airflow[-_]providers[-_]([\w-]+)(?:\[[^]]*\])?"""
    r"""(?: *\(?(?:[=~<]=|<|>=? *(?=[\d.]+ *, *<))"""
    r"""|["']? *= *(?:\{[^}]*?version *= *)?["'][=~^]*|"\s+version = ") *([\d.]+)""",
    re.I,
)
_IMAGE = regex(rf"(?:apache/airflow:(?:slim-)?|docker-airflow:){_NUMBER}")
_CONSTRAINTS = regex(rf"apache/airflow/constraints-{_NUMBER}")
_ASTRO_2 = regex(r"astro-runtime:(\d+)\.")
_ASTRO_3 = regex(r"(?:astrocrpublic\.azurecr\.io|astronomer)/runtime:(3)\.(\d+)-")
#: Astro Runtime 4 shipped Airflow 2.2, and so on to 12. Runtime 13 shipped 2.10, then 2.11.
_ASTRO_MINOR = {runtime: min(runtime - 2, 10) for runtime in range(4, 14)}

#: The files that may install or deploy Airflow.
_SET_UP = ("Makefile", "justfile", "tox.ini", ".sh", ".bash", ".env", ".tf", ".yml", ".yaml")
#: As in a package, an image, a variable or a setting: `ap-airflow:2.2.5`, `airflow_version = "2.2.2"`.
_MENTION = regex(r"""(?i)airflow(?:\[[^]]*\]|[_-]?version)?["']? *(?:[:?=]?=|:) *["']?(\d+)\.(\d+)\.\d""")
_OLD_PATH = regex(r"from airflow\.(?:contrib\.|operators\.\w+_operator )")
#: One file with Airflow 1's import paths may just be copied from an old example.
_MANY_OLD_FILES = 3

#: Spellings that only some majors have, as imports and as arguments of a DAG.
_MODULES = {
    "airflow.sdk": {3},
    "airflow.contrib": {1, 2},
    "airflow.utils.dates.days_ago": {1, 2},
    "airflow.operators.dummy": {2},
    **{f"airflow.operators.{name}_operator": {1, 2} for name in ("bash", "dummy", "python")},
    **{
        f"airflow.{name}": {2, 3}
        for name in ("decorators", "operators.bash", "operators.python", "providers")
    },
}
#: These show a project to be past Airflow 1. A provider does not, since 1.10 had backports of them.
_LATER_MODULES = (
    *(name for name, has in _MODULES.items() if min(has) == 2 and name != "airflow.providers"),
    *("airflow.operators.empty", "airflow.utils.task_group"),
)
_LATER_PATH = regex(rf"(?m)^from (?:{'|'.join(map(re.escape, _LATER_MODULES))}) ")
_DAG_ARGUMENTS = {"schedule_interval": {1, 2}}
_SPELLINGS = {**_MODULES, **_DAG_ARGUMENTS}


def parse(text: str) -> tuple[Version, ...]:
    """Parses versions as users write them: `2`, `3.1`, `2.10.5` or `2,3`."""
    versions = []
    for part in text.split(","):
        match = re.fullmatch(rf"{_NUMBER}(?:\.\d+)?", part.strip())
        if not match or int(match[1]) not in OLDEST_SUPPORTED_MINOR:
            raise ValueError(f"{part.strip()!r} is not an Airflow version; use 2, 3, X.Y or 2,3")
        versions.append(_version(match))
    return _distinct(versions)


def may_pin_airflow(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    if name.endswith((".txt", ".in", ".lock")) and name not in _PIN_FILES:
        return "requirements" in name or "constraints" in name or f"/{folder}".endswith("/requirements")
    if name.endswith((".yml", ".yaml")):
        return name.startswith(("environment.y", "compose", "docker-compose"))
    return (
        name in _PIN_FILES or "Dockerfile" in name or "Containerfile" in name or name.endswith(".dockerfile")
    )


def detect(
    files: Mapping[str, str], attachments: Mapping[str, str] = MappingProxyType({})
) -> tuple[Version, ...] | None:
    """Every Airflow that the project's pins name, or without pins, those that its code allows."""
    pins = [pin for text in _texts(files, filter(may_pin_airflow, files)) for pin in _pins(text)]
    pins = [pin for pin in pins if pin[0].major in OLDEST_SUPPORTED_MINOR]
    # `>=2.4` beside a lock file or an image says nothing more.
    exact = [pin for pin in pins if len(pin) == 1]
    pinned = _distinct(version for pin in exact or pins for version in pin)
    if not pinned:
        majors = _allowed_by_code(files, set(OLDEST_SUPPORTED_MINOR))
        if 2 in majors and (older := _older_hints(files, attachments)):
            return _distinct([*older, *map(Version, majors - {1})])
        return (Version(*majors),) if len(majors) == 1 else None
    if len(majors := {version.major for version in pinned}) == 1 and not _allowed_by_code(files, majors):
        # Code that cannot run on the pinned version: the pin is stale, or the team is between the two.
        return _distinct([*pinned, *(Version(major) for major in {2, 3} - majors)])
    return pinned


def _older_hints(files: Mapping[str, str], attachments: Mapping[str, str]) -> list[Version]:
    """The versions below the usual range that an unpinned project may be on. They only add caution."""
    texts = chain(
        _texts(files, filter(may_pin_airflow, files)),
        _texts(attachments, (path for path in attachments if path.endswith(_SET_UP))),
    )
    lines = (line for text in texts for line in text.splitlines() if "airflow" in line.lower())
    exact = (_version(match) for line in lines for match in _MENTION.finditer(line.partition("#")[0]))
    older = [
        each for each in exact if (1, OLDEST_SUPPORTED_MINOR[1]) <= each < (2, OLDEST_SUPPORTED_MINOR[2])
    ]
    old_files = 0
    for text in _texts(files, (path for path in files if path.endswith(".py"))):
        if _LATER_PATH.search(text):
            return [each for each in older if each.major > 1]
        old_files += bool(_OLD_PATH.search(text))
    return [*older, Version(1, OLDEST_SUPPORTED_MINOR[1])] if old_files >= _MANY_OLD_FILES else older


def provider_pins(files: Mapping[str, str]) -> ProviderPins:
    texts = (re.sub(r"#.*", "", text) for text in _texts(files, filter(may_pin_airflow, files)))
    found = (pin for text in texts for pin in _PROVIDER.findall(text))
    return tuple(sorted({(name.lower().replace("_", "-"), release(number)) for name, number in found}))


def release(number: str) -> Release:
    """Parses a version number into three integers: "10.6" is (10, 6, 0)."""
    return (*map(int, re.findall(r"\d+", number)), 0, 0, 0)[:3]


def _pins(text: str) -> Iterator[tuple[Version, ...]]:
    """For each mention of Airflow, the oldest version that it allows in each major."""
    # A lock file also lists what each provider would accept, which says nothing.
    if locked := _LOCKED.findall(text):
        yield from filter(None, map(_allowed, locked))
        return
    text = re.sub(r"#.*|--hash=.*", "", text)
    # Dockerfiles and compose files keep the version in a variable with a default.
    defaults = dict(re.findall(r"""(?m)^ *(?:ARG|ENV) +(\w+)[= ]["']?([^\s"']+)""", text))
    text = re.sub(r"\$\{?(\w+)(?::?-([^}]*))?\}?", lambda use: use[2] or defaults.get(use[1], "?"), text)
    specifiers = _REQUIREMENT.findall(text) + _TOML_DEPENDENCY.findall(text)
    yield from filter(None, map(_allowed, specifiers))
    yield from (
        (_version(match),) for pin in (_IMAGE, _CONSTRAINTS, _ASTRO_3) for match in pin.finditer(text)
    )
    runtimes = map(int, _ASTRO_2.findall(text))
    yield from ((Version(2, _ASTRO_MINOR[runtime]),) for runtime in runtimes if runtime in _ASTRO_MINOR)


def _allowed(specifier: str) -> tuple[Version, ...]:
    lowest, last_major = None, max(OLDEST_SUPPORTED_MINOR)
    for operator, major, rest in re.findall(r"([=~!<>^]*) *(\d+)((?:\.[\d*]\w*)*)", specifier):
        minor = int(match[1]) if (match := re.match(r"\.(\d+)", rest)) else None
        if operator in ("<", "<="):
            below_major = operator == "<" and not rest.strip(".0")
            last_major = min(last_major, int(major) - below_major)
        elif operator != "!=":
            lowest = Version(int(major), minor)
            if not operator.startswith(">"):
                last_major = lowest.major
    if lowest is None:
        return (Version(2),) if last_major == 2 else ()
    return (lowest, *(Version(major) for major in range(lowest.major + 1, last_major + 1)))


def _allowed_by_code(files: Mapping[str, str], majors: set[int]) -> set[int]:
    """Those of `majors` on which every file could load."""
    words = _telling_words(majors)
    for text in _texts(files, (path for path in files if path.endswith(".py"))):
        if any(word in text for word in words) and "airflow" in text:
            with suppress(SourceError):
                majors = majors.intersection(*_needs(source.parse(text)))
                words = _telling_words(majors)
        if not majors:
            break
    return majors


def _telling_words(majors: set[int]) -> list[str]:
    """The words that could rule out one of `majors`. Only a file with one of them is worth parsing."""
    return [name.replace("airflow.utils.dates.", "") for name, has in _SPELLINGS.items() if majors - has]


def _needs(tree: ast.Module) -> Iterator[set[int]]:
    """The majors on which each unguarded statement works. `try` and `if` may be there for both."""
    for statement in tree.body:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            prefix = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
            for name in (f"{prefix}{alias.name}." for alias in statement.names):
                yield from (majors for module, majors in _MODULES.items() if name.startswith(f"{module}."))
        for call in _expressions(statement):
            match call:
                case ast.Call(ast.Name("DAG" | "dag") | ast.Attribute(_, "DAG" | "dag"), _, keywords):
                    yield from (_DAG_ARGUMENTS[each.arg] for each in keywords if each.arg in _DAG_ARGUMENTS)


def _expressions(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.With(items=items):
            return [item.context_expr for item in items]
        case ast.FunctionDef(decorator_list=decorators):
            return decorators
        case ast.Assign(value=value):
            return [value]
    return []


def _texts(files: Mapping[str, str], paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        # A file that cannot be read is no evidence; the engine reports it where it matters.
        with suppress(SourceError):
            yield files[path]


def _version(match: re.Match[str]) -> Version:
    return Version(int(match[1]), None if match[2] is None else int(match[2]))


def _distinct(versions: Iterable[Version]) -> tuple[Version, ...]:
    return tuple(sorted(set(versions), key=lambda version: (version.major, version.minor or 0)))
