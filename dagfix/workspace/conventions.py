"""Which formatter, import sorter and linters a project uses, and what they expect of new code.

Their settings are only read. None of their plugins or hooks is loaded.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

from dagfix.errors import DagfixError
from dagfix.workspace.config import read_toml, table

Table = Mapping[str, Any]

SETTINGS_FILES = (
    *("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".flake8", ".isort.cfg"),
    *(".pylintrc", "pylintrc", ".pre-commit-config.yaml"),
)
_PYLINT_CODES = {
    "import-outside-toplevel": "C0415",
    "line-too-long": "C0301",
    "too-many-locals": "R0914",
    "unused-import": "W0611",
    "missing-function-docstring": "C0116",
}


class Conventions:
    """The settings of a project's formatters and linters: for each, those nearest to `folder`."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self._folders = []
        for each in (folder, *folder.parents):
            self._folders.append(each)
            if (each / ".git").exists() or not each.parent.is_relative_to(root):
                break

    @cached_property
    def ruff(self) -> Table | None:
        """ruff's settings, with the keys of `lint` at the top too, where old settings have them."""
        for folder in self._folders:
            own = [path for path in (folder / ".ruff.toml", folder / "ruff.toml") if path.is_file()]
            found = _toml(own[0]) if own else table(_toml(folder / "pyproject.toml"), "tool", "ruff")
            if own or found:
                base = _toml(folder / found["extend"]) if isinstance(found.get("extend"), str) else {}
                return {**base, **found, **table(base, "lint"), **table(found, "lint"), "folder": folder}
        return None

    @cached_property
    def black(self) -> Table | None:
        """black's settings. None if there are none, or if the project has moved on to ruff's formatter."""
        return None if self._hook("ruff-format") is not None else self._settings("black", (), "pyink")

    @cached_property
    def isort(self) -> Table | None:
        if self.ruff_selects("I001") and self._hook("isort") is None:
            return None
        return self._settings("isort", (".isort.cfg", "setup.cfg", "tox.ini"))

    @cached_property
    def flake8(self) -> Table | None:
        return self._settings("flake8", ("setup.cfg", "tox.ini", ".flake8"))

    @cached_property
    def pylint(self) -> Table | None:
        return self._settings("pylint", ("pylintrc", ".pylintrc", "setup.cfg", "tox.ini"))

    @cached_property
    def line_length(self) -> int:
        """The formatter's line length."""
        ruff = {**(self.ruff or {}), **(self._hook("ruff-format") or {})}
        return _number(ruff if self.black is None else self.black, "line-length", 88)

    @cached_property
    def line_limits(self) -> dict[str, int]:
        """The longest line that each linter accepts, by the comment that excuses a longer one."""
        noqa = []
        if self.ruff and self.ruff_selects("E501"):
            default = _number(self.ruff, "line-length", 88)
            noqa.append(_number(table(self.ruff, "pycodestyle"), "max-line-length", default))
        if self.flake8 is not None and _selects("E501", {"select": "E", **self.flake8}):
            noqa.append(_number(self.flake8, "max-line-length", 79))
        limits = {"# noqa: E501": min(noqa)} if noqa else {}
        if self.pylint is not None and self.pylint_enables("line-too-long"):
            limits["# pylint: disable=line-too-long"] = _number(self.pylint, "max-line-length", 100)
        return limits

    @property
    def max_locals(self) -> int:
        return _number(self.pylint or {}, "max-locals", 15)

    def ruff_selects(self, code: str) -> bool:
        return self.ruff is not None and _selects(code, self.ruff)

    def pylint_enables(self, message: str) -> bool:
        if self.pylint is None:
            return False
        names = {message, _PYLINT_CODES[message], _PYLINT_CODES[message][0], "all"}
        if message == "missing-function-docstring":
            names |= {"missing-docstring", "C0111"}  # its older names
        enabled, disabled = (
            names.intersection(_words(self.pylint.get(key))) for key in ("enable", "disable")
        )
        return bool(enabled - {"all"}) or not disabled

    def _settings(self, tool: str, ini_files: Iterable[str], alias: str = "") -> Table | None:
        """A tool's settings from the nearest file, overridden by the arguments of its pre-commit hook."""
        hook = self._hook(tool, alias or tool)
        for folder in self._folders:
            tables = [_ini(folder / name, tool) for name in ini_files]
            if found := table(_toml(folder / "pyproject.toml"), "tool", tool):
                sections = (each for each in found.values() if isinstance(each, dict))
                tables.append({key: value for each in (found, *sections) for key, value in each.items()})
            if (nearest := next((each for each in tables if each is not None), None)) is not None:
                return {
                    **{k.replace("_", "-"): v for k, v in nearest.items()},
                    **(hook or {}),
                    "folder": folder,
                }
        return hook

    def _hook(self, *names: str) -> Table | None:
        """The options that .pre-commit-config.yaml gives a hook, or None if it has no such hook."""
        text = next(filter(None, (_text(each / ".pre-commit-config.yaml") for each in self._folders)), "")
        for name, rest in re.findall(
            r"(?s)- +id: *['\"]?([\w-]+)(.*?)(?=- +(?:id|repo):|\Z)", re.sub("#.*", "", text)
        ):
            if name.removesuffix("-jupyter") in names:
                words = re.findall(r"-*\w[\w.-]*", rest.partition("args:")[2])
                options = {"-l": "--line-length", "-S": "--skip-string-normalization"}
                pairs = zip((options.get(word, word) for word in words), [*words[1:], "-"], strict=False)
                return {
                    option[2:]: value if value[0] != "-" else True
                    for option, value in pairs
                    if option.startswith("--")
                }
        return None


def oldest_python(root: Path, files: Mapping[str, str]) -> tuple[int, int] | None:
    """The oldest Python that the project's packaging, images or linter name."""
    texts = [
        _text(root / name) for name in ("pyproject.toml", "setup.cfg", "setup.py", "ruff.toml", ".ruff.toml")
    ]
    images = (
        path
        for path in files
        if re.search("Dockerfile|Containerfile|compose|^environment", path.rpartition("/")[2])
    )
    texts += (_text(root / path) for path in images if not path.endswith(".py"))
    declared = r"""(?m)(?:requires-python|python_requires|^python) *= *["']?[>=~^ ]*3\.(\d+)"""
    named = r"""target-version *= *\[?["']py3(\d+)|(?:-python-?|FROM +python:|- python=+)3\.(\d+)"""
    minors = re.findall(r"(?m)^3\.(\d+)", _text(root / ".python-version"))
    minors += ("".join(found) for text in texts for found in re.findall(f"{declared}|{named}", text))
    return (3, min(map(int, minors))) if minors else None


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    except OSError:
        return ""


def _toml(path: Path) -> Table:
    try:
        return read_toml(path) if path.is_file() else {}
    except DagfixError:
        return {}  # Another tool's broken settings are that tool's to report.


def _ini(path: Path, tool: str) -> Table | None:
    """A tool's sections of a file that it shares, or all of its own file."""
    if not path.is_file():
        return None
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(_text(path))
    except configparser.Error:
        return None
    own = [
        name for name in parser.sections() if tool in path.name or name.removeprefix("tool:").startswith(tool)
    ]
    return {key: value for name in own for key, value in parser.items(name)} if own else None


def _number(settings: Table, key: str, default: int) -> int:
    return int(value) if (value := str(settings.get(key))).isdecimal() else default


def _words(*values: object) -> list[str]:
    """The words of a setting that is a list in TOML, and separated by commas in an INI file."""
    return re.findall(r"[\w-]+", " ".join(str(value) for value in values if value))


def _selects(code: str, lint: Table) -> bool:
    """Whether a linter's settings turn a code on.

    As in ruff and flake8, the more specific of selecting and ignoring wins, and a tie goes to ignoring.
    """
    everywhere = [codes for files, codes in table(lint, "per-file-ignores").items() if fnmatch("a.py", files)]
    selected = _specificity(code, lint.get("select"), lint.get("extend-select"))
    ignored = _specificity(code, lint.get("ignore"), lint.get("extend-ignore"))
    return selected > ignored and not _specificity(code, *everywhere)


def _specificity(code: str, *lists: object) -> int:
    prefixes = _words(*lists)
    # "P" is no prefix of PLC0415, though "E" is one of E501.
    shortest = min(2, len(code.rstrip("0123456789")))
    lengths = (1 + len(each) for each in prefixes if len(each) >= shortest and code.startswith(each))
    return max(lengths, default=int("ALL" in prefixes))
