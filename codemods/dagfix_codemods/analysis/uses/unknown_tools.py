"""A test's decorators, context managers and fixtures from other packages. Each may replace anything."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from dagfix_codemods.analysis.index.calls import is_self, last_name
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.uses.project_tests import PYTEST_FIXTURES, suite_files
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.temporary_patches import FAKERS, FAKING_FIXTURES
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.packages import is_known_package
from dagfix_codemods.regex import regex

#: The target of a tool that only stands in for services.
NETWORK = "the network"
_FAKE_SERVICES = frozenset(
    {"moto", "responses", "requests_mock", "respx", "respx_mock", "httpx_mock", "httpretty", "vcr", "pook"}
    | {"aioresponses", "httpserver", "pytest_socket", "socket_enabled"}
    | {"testcontainers", "mongomock", "fakeredis", "postgresql", "pytest_postgresql", "pytest_docker"}
)
#: `patch_targets` reads the patches that these make, or they make none.
_UNDERSTOOD = frozenset(
    {"airflow", "pytest", "_pytest", "mock", "pytest_mock", "pytest_asyncio", "parameterized", "hypothesis"}
    | {"flaky", "ddt", "assertpy", "pytest_check", "snapshot", "benchmark", "faker", "worker_id"}
    | {"allure", "capfd", "capsysbinary", "capfdbinary", "tmpdir_factory", "cache", "record_property"}
    | {"datadir", "shared_datadir", "original_datadir", "lazy_datadir", "lazy_shared_datadir", "datafiles"}
    | {"data_regression", "file_regression", "num_regression", "dataframe_regression", "subtests"}
    | {*PYTEST_FIXTURES, *FAKERS, *FAKING_FIXTURES}
)
#: Apart, each starts with fixed text, which makes it many times faster to search for.
_FIXTURE_NAMES = regex(r"def (?<!\wdef )(\w+)"), regex(r"""name=(?<!\wname=)["'](\w+)""")


def unknown_tools(module: Module) -> dict[ast.AST, str]:
    """Each use of such a tool in a file of the suite, with the dotted name of what it may replace."""
    used = (*_packages_used(module), *outside_fixtures(module))
    return {
        node: NETWORK if name in _FAKE_SERVICES else UNKNOWN for node, name in used if name not in _UNDERSTOOD
    }


def _packages_used(module: Module) -> Iterator[tuple[ast.AST, str]]:
    """The decorators, `with` items and calls for effect that come from packages which are not known."""
    holders = (node for node in module.scopes.of if isinstance(node, (Def, ast.ClassDef)))
    decorators = [each for holder in holders for each in holder.decorator_list]
    for node in (*decorators, *module.scopes.calls):
        name = module.qualified(getattr(node, "func", node))
        package = name.split(".")[2] if name.startswith("pytest.mark.") else name.partition(".")[0]
        if package in _FAKE_SERVICES:
            yield node, package
        elif package and not name.startswith("pytest.") and not is_known_package(name, module.settings):
            user = module.parents[node]
            if node in decorators or isinstance(user, (ast.withitem, ast.Expr)) or last_name(user) == "start":
                yield node, package


@remembered
def outside_fixtures(module: Module) -> list[tuple[Any, str]]:
    """The fixtures that a file asks for, and that the suite does not define."""
    asked: list[tuple[ast.AST, str]] = [
        (arg, arg.arg) for node in module.scopes.of if isinstance(node, Def) for arg in _filled(module, node)
    ]
    given: set[str] = set()
    for text, nodes in strings(module).items() if asked or "fixture" in module.source.text else ():
        for node in nodes:
            if last_name(getattr(module.parents[node], "func", node)) in ("usefixtures", "getfixturevalue"):
                asked.append((node, text))
            elif _names_parameters(module, node):
                given.update(re.findall(r"\w+", text))
    return [each for each in asked if each[1] not in given and each[1] not in suite_defines(module.project)]


def suite_defines(project: Project) -> set[str]:
    """The names that a fixture of the suite's own may have."""
    found = (
        project.text_fact(path, each.findall) for path in suite_files(project) for each in _FIXTURE_NAMES
    )
    return project.fact("suite defines", lambda: set().union(*found))


def is_used_outside_tests(project: Project, package: str) -> bool:
    """Whether the project's other code imports a package too, so that it is no tool for testing."""

    def find() -> bool:
        users = project.containing(f"import {package}", f"from {package} ", f"from {package}.")
        return not {*users} <= {*suite_files(project)}

    return project.fact(("used outside tests", package), find)


def _names_parameters(module: Module, text: ast.expr) -> bool:
    calls = (each for each, _ in module.scopes.ancestors(text) if isinstance(each, ast.Call))
    return any(last_name(call.func) == "parametrize" for call in calls)


def _filled(module: Module, function: Def) -> list[ast.arg]:
    """The parameters that pytest fills. Any decorator but its own may fill one, as `patch` does."""
    owner = module.parents[function]
    if isinstance(owner, Def):
        return []
    around = [*function.decorator_list, *getattr(owner, "decorator_list", ())]
    names = [module.qualified(getattr(each, "func", each)) for each in around]
    is_test = function.name.startswith("test") and getattr(owner, "name", "Test").startswith("Test")
    if not is_test and "pytest.fixture" not in names:
        return []
    signature = function.args
    required = signature.args[: len(signature.args) - len(signature.defaults)]
    if any(name.startswith(("parameterized.", "hypothesis.", "ddt.")) for name in names):
        return []
    taken = [arg for arg in required if not is_self(module, arg)]
    fillers = sum(not name.startswith("pytest.") for name in names)
    return [arg for at, arg in enumerate(taken) if at >= fillers or arg.arg in _FAKE_SERVICES]
