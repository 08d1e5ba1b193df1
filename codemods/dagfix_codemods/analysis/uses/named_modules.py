"""Code that hands a module's name to an unknown package, which may import it and read any of its names."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import partial

from dagfix_codemods.airflow.context import DATA_MEMBERS, INSPECTING_METHODS, RUN_DETAILS
from dagfix_codemods.analysis.index.calls import is_super_call, last_name
from dagfix_codemods.analysis.index.locate import spellings, stem
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, remembered
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.string_takers import outside_takers
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.analysis.values.steps import Step, To
from dagfix_codemods.libraries.calls import Effect, Kind, method_does
from dagfix_codemods.libraries.loaders import loader_named
from dagfix_codemods.libraries.packages import is_standard

_AIRFLOWS_METHODS = DATA_MEMBERS | INSPECTING_METHODS | RUN_DETAILS
#: How the parameters end that take the id of a task, a DAG or a connection, which is often a file's name too.
_IDS = ("_id", "_ids")


def named_to_unknown_code(module: Module, name: str) -> str | None:
    """The place that gives a module's name to such code, as Flask's `from_object("settings")` does.

    A DAG file is named after its DAG or its subject. So that word counts only in a file that spells `name`.
    """
    project, path = module.project, module.path
    if line := _line_handing_on_own_name(module):
        return f"{path}:{line}"
    index = project.fact("modules in quotes", partial(_modules_in_quotes, project))
    is_dag_file = project.layout.defines_dag(path)
    places = (
        project.fact(("names a module", user, dotted), partial(_place_naming, project, user, dotted))
        for dotted in spellings(path)
        for user in index.get(dotted, ())
        if not is_dag_file or (user != path and _may_spell(project.text(user), name))
        if stem(path) in project.locator.find(user, dotted)
    )
    return next(filter(None, places), None)


def _may_spell(text: str, name: str) -> bool:
    """Whether a file has a name as a member or a key, and has no global of its own that is called so."""
    is_spelt = holds_any(text, (f".{name}", f'"{name}"', f"'{name}'"))
    return is_spelt and not holds_any(text, (f"\n{name} =", f"\n{name}:"))


@remembered
def _line_handing_on_own_name(module: Module) -> int | None:
    return _line_handing_on(module, module.scopes.unbound.get("__name__", []))


def _modules_in_quotes(project: Project) -> dict[str, list[str]]:
    """For each name of a module, the files other than tests that have it between quotes."""
    names = {dotted for path in project.python_files for dotted in spellings(path)}

    def quoted(text: str) -> set[str]:
        return names.intersection(text.replace("'", '"').split('"')) - {""}

    index = defaultdict(list)
    for path, found in project.search("modules in quotes", quoted).items():
        for dotted in () if project.layout.is_test(path) else found:
            index[dotted].append(path)
    return index


def _place_naming(project: Project, path: str, dotted: str) -> str | None:
    user = project.module_or_none(path)
    line = user and _line_handing_on(user, strings(user).get(dotted, []))
    return f"{path}:{line}" if line else None


def _line_handing_on(module: Module, names: list[ast.Name] | list[ast.Constant]) -> int | None:
    handed = (node for node in names if any(_may_load(*each) for each in outside_takers(module, node)))
    return next((node.lineno for node in handed), None)


def _may_load(given: Site, step: Step) -> bool:
    """Whether code that takes a string may import it. Any package may read it from the environment."""
    module, call = given.module, step.node
    if step.to is To.ASSIGNED:
        return True
    if (does := call_does(module, call)) and not does.is_guess:
        return does.effect is Effect.CONFIGURES and step.name != 0
    if str(step.name).endswith(_IDS) or "logger" in last_name(call.func).lower():
        return False
    if name := module.qualified(call.func):
        return not (is_standard(name) or name.startswith("airflow.") or loader_named(name))
    if not isinstance(call.func, ast.Attribute):
        return True
    owner, method = call.func.value, call.func.attr
    is_known = method in _AIRFLOWS_METHODS or method_does(None, method) or is_super_call(owner)
    return not is_known and kind_of(module, owner) in (None, Kind.FOREIGN)
