"""Tests that may see any field of a task, without naming it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from posixpath import basename

from dagfix_codemods.airflow.context import CALLABLE_ATTRIBUTES, TASK_FINDERS, TASK_LISTERS
from dagfix_codemods.analysis.index.calls import is_self, is_super_call, last_name, lineage, operator_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Definition, Module, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.uses.fakes import fakes_module_of, runs_at_start
from dagfix_codemods.analysis.uses.project_tests import (
    HARMLESS_METHODS,
    PYTEST_FIXTURES,
    ProjectTest,
    suite_files,
    tests_reaching,
)
from dagfix_codemods.analysis.uses.receivers import is_unresolved, unresolved_attributes
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.watched_mocks import is_mock_watched, patches_of
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.fixes.templates.task_uses import use_beyond_structure

_OF_DAGS = ("tasks", "task_dict", "get_task")
#: These have Airflow render a task with its whole context, as in a real run.
_REAL_RUNS = ("test", "run")
#: A patch of where Variables and connections come from names one of these.
_SOURCES = ("Variable", "variable", "Connection", "get_connection", "BaseHook", "secrets")
_SEE_NO_TEMPLATE = HARMLESS_METHODS.union(CALLABLE_ATTRIBUTES, _REAL_RUNS, ["exec_module"])


@remembered
def any_field_reader(module: Module) -> str | None:
    """A test that may do more with one of a module's tasks than look at its structure, or really run it."""
    checks = (_calls_method, use_beyond_structure, _watches_operator, _runs_with_own_values)
    tests = tests_of_tasks(module, "patch", "modules")
    return next((test.path for test in tests if any(check(test, module) for check in checks)), None)


def tests_of_tasks(module: Module, *words: str) -> Iterator[ProjectTest]:
    """The tests that load a module and may get at its tasks, or that hold one of the words."""
    attributes = (f".{name}" for name in (*TASK_FINDERS, *TASK_LISTERS, *_REAL_RUNS, "dags", "get_dag"))
    return tests_reaching(module.project, module.path, *attributes, basename(stem(module.path)), *words)


def _runs_with_own_values(test: ProjectTest, module: Module) -> bool:
    """Whether a test has Airflow run a task while a look-up may be replaced.

    A template fetches in a way of its own, so only values in the environment or the database surely reach it.
    """
    if not test.select(_real_runs):
        return False
    project = module.project
    others = (path for path in suite_files(project) if project.text_fact(path, holds_any, _SOURCES))
    lasting = (
        Site(home, patch)
        for home in filter(None, map(project.module_or_none, others))
        for patch in patch_targets(home)
        if runs_at_start(home, patch) and not isinstance(home.parents[patch], (Def, ast.ClassDef))
    )
    targets = (patch_targets(home)[patch] for home, patch in (*patches_of(test), *lasting))
    return any(holds_any(target, _SOURCES) or not target.strip(f"{UNKNOWN}.") for target in targets)


def _real_runs(module: Module) -> list[ast.expr]:
    return [read for name in _REAL_RUNS for read in unresolved_attributes(module, name)]


def _calls_method(test: ProjectTest, module: Module) -> bool:
    receivers = test.select(_unknown_receivers)
    if receivers and test.select(_task_finders):
        return True
    # With no way from a DAG to its tasks, a test needs the name that the module gave one.
    for home, receiver in receivers:
        symbol = module.scopes.top.symbols.get(last_name(receiver))
        own = symbol and not home.meanings(receiver) and module.assigned_to(symbol.bindings[0])
        owner, made = home.value_of(receiver) or (module, own)
        if owner is module and isinstance(made, ast.Call) and operator_name(module, made):
            return True
    return False


@remembered
def _task_finders(module: Module) -> list[ast.expr]:
    return [read for name in (*TASK_FINDERS, *TASK_LISTERS) for read in unresolved_attributes(module, name)]


@remembered
def _unknown_receivers(module: Module) -> list[ast.expr]:
    """What may be a task, in each call of a method that is not known to leave the fields alone."""
    methods = (call.func for call in module.scopes.calls if call not in patch_targets(module))
    return [
        method.value
        for method in methods
        if isinstance(method, ast.Attribute) and method.attr not in _SEE_NO_TEMPLATE
        if not method.attr.startswith("assert") and last_name(method.value) not in PYTEST_FIXTURES
        if not is_self(module, method.value) and not is_super_call(method.value)
        if is_unresolved(module, method.value) and not module.defined_as(method.value)
        if not _is_of_a_dag(module, method.value)
    ]


def _is_of_a_dag(module: Module, node: ast.expr) -> bool:
    """Whether an expression is a DAG, since tasks are taken from it, or one of that DAG's settings."""
    owner = node.value if isinstance(node, ast.Attribute) and node.attr not in TASK_FINDERS else node
    symbol = module.scopes.symbol_of.get(owner)
    return any(last_name(module.parents[read]) in _OF_DAGS for read in (symbol.reads if symbol else ()))


def _watches_operator(test: ProjectTest, module: Module) -> bool:
    """Whether a test replaces an operator or its constructor with a mock, which is given the fields."""
    for patch in patches_of(test):
        name = patch_targets(patch.module)[patch.node].rpartition(".")[2]
        if (name == "__init__" or name in _operators(module)) and is_mock_watched(test, patch):
            return True
    made = (call.func for call in module.scopes.calls if operator_name(module, call))
    return any(fakes_module_of(test, name) for name in _outside_classes(module, made))


def _outside_classes(module: Module, classes: Iterable[ast.expr]) -> set[str]:
    """The dotted names by which these classes, or their bases in other packages, are imported."""
    found = {
        name
        for each in classes
        for name in (module.meanings(each) or module.meanings(getattr(each, "value", each)))
    }
    own = filter(None, (each.def_or_class() for each in found if isinstance(each, Definition)))
    bases = (base for each in own if isinstance(each.node, ast.ClassDef) for base in lineage(*each).outside)
    return {*(each for each in found if isinstance(each, str)), *bases}


@remembered
def _operators(module: Module) -> set[str]:
    """The names of the operators that a module makes, as it spells them and as their packages do."""
    made = ((call, operator_name(module, call)) for call in module.scopes.calls)
    return {each for call, name in made if name for each in (last_name(call.func), name.rpartition(".")[2])}
