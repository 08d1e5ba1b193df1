"""Options of a DAG or a task under which a template does not give a plain string."""

from __future__ import annotations

import ast
import re
from functools import partial

from dagfix_codemods.analysis.dags.dags import dags_in
from dagfix_codemods.analysis.effects.lookups import lookup
from dagfix_codemods.analysis.index.calls import argument, callee
from dagfix_codemods.analysis.index.project import Module, Project, Site, assume, remembered
from dagfix_codemods.analysis.timing.loading import loads, policy_files
from dagfix_codemods.analysis.uses.attachments import DATA, attachment_matching
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.kinds import call_does, returned_values
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.templates.flow import Sink
from dagfix_codemods.libraries.calls import Effect
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

_OPTION = (
    r"render_template_as_native_obj(?!['\"]?\s*[=:]\s*[Ff]alse)|jinja_environment_kwargs"
    r"|template_undefined(?!['\"]?\s*[=:]\s*[\w.]*StrictUndefined)"
)
_CHANGES_RENDERING = regex(rf"{_OPTION}|\.template_(?:fields|ext)\s*\+?=")
_MACROS = ("user_defined_macros", "user_defined_filters")
_WORDS = ("_native_obj", "jinja_environment_kwargs", ".template_", "template_undefined", *_MACROS)
#: A macro or filter with a name that our templates use.
_HIDES_OURS = regex(
    r"""["'](?:var|conn|int|join|string)["']\s*[:\]]|dict\([^)]*\b(?:var|conn|int|join|string)="""
)
_ADVICE = "look it up inside the task"


def unusual_rendering(module: Module) -> Refusal | None:
    """Why a module's tasks may render templates in an unusual way.

    A task may join any DAG of the files that import its module, which a helper of theirs may make.
    """
    project, path = module.project, module.path
    return project.fact(
        ("rendering", path), lambda: _set_in_code(project, path) or _set_elsewhere(project, path)
    )


def may_be_given(sink: Sink, option: str) -> bool:
    """Whether a task may get an option: in its call, its decorator, `default_args` or `**options`."""
    module, call = sink.call
    if given := argument(call, option):
        return getattr(given, "value", True) not in (False, None)
    project = module.project
    return any(project.imports.meet(module.path, path) for path in project.containing(option))


def _set_in_code(project: Project, builder: str) -> Refusal | None:
    for path, match in project.search(_sets_rendering, _sets_rendering).items():
        if project.layout.is_test(path):
            continue
        if project.imports.meet(builder, path) or path in policy_files(project):
            line = project.text(path).count("\n", 0, match.start()) + 1
            if "native" in match[0]:
                reason = f"{path}:{line} turns on native rendering, which converts what a template gives"
                return Refusal(Cause.NATIVE_RENDERING, reason, _ADVICE)
            return Refusal(Cause.OTHER_JINJA, f"{path}:{line} changes how templates render", _ADVICE)
    return None


def _sets_rendering(text: str) -> re.Match[str] | None:
    if not any(word in text for word in _WORDS):
        return None
    has_macros = any(word in text for word in _MACROS)
    return _CHANGES_RENDERING.search(text) or (_HIDES_OURS.search(text) if has_macros else None)


def _set_elsewhere(project: Project, builder: str) -> Refusal | None:
    """Refuses if a DAG's rendering options may be set out of sight.

    The DAG may come from an installed package, or `DAG(**config)` from a file of data.
    """
    users = {builder, *project.imports.dependents(builder)}
    related = users.union(*map(partial(loads, project), users))
    makers = [path for path in sorted(related) if project.layout.defines_dag(path)]
    if not makers:
        reason = f"the tasks of {builder} join a DAG that is made elsewhere, and may render in its own way"
        return Refusal(Cause.OTHER_JINJA, reason, "write the template by hand, and test it")
    unpacked = [
        each for path in makers for each in project.fact(("unpacks", path), partial(_unpacked, project, path))
    ]
    if not unpacked:
        return None
    if outside := next((each for each in unpacked if _has_keys_from_outside(*each)), None):
        reason = f"{outside.module.path}:{outside.node.lineno} gives a DAG options from outside the project"
        return Refusal(Cause.OTHER_JINJA, f"{reason}, which may change how templates render", _ADVICE)
    if not (path := attachment_matching(project, DATA, _OPTION)):
        return None
    return Refusal(
        Cause.OTHER_JINJA, f"{path} changes how templates render, and a DAG may be given that", _ADVICE
    )


def _unpacked(project: Project, path: str) -> list[Site]:
    """What a file unpacks into a DAG whose arguments source does not show in full."""
    module = project.module_or_none(path) if "**" in project.text(path) else None
    dags = (dag for dag in (dags_in(module) if module else ()) if not dag.arguments.complete)
    return [Site(dag.module, each) for dag in dags for each in _merged(dag.node) or [dag.node]]


def _merged(node: ast.AST) -> list[ast.expr]:
    """The mappings whose keys an expression takes in."""
    match node:
        case ast.Call(_, _, keywords):
            return [each.value for each in keywords if each.arg is None]
        case ast.Dict(keys, values):
            return [value for key, value in zip(keys, values, strict=True) if key is None]
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            return [first, second]
        case ast.BoolOp(_, values):
            return values
        case ast.Subscript(owner):
            return [owner]
    return []


@remembered
def _has_keys_from_outside(module: Module, mapping: ast.expr) -> bool:
    """Whether a mapping's keys may come from a Variable, or from a package that dagfix does not know."""
    assume(_has_keys_from_outside, module, mapping, False)
    home, node, _ = resolve(Value(module, mapping))
    sources = [Site(home, each) for each in _merged(node)]
    if not isinstance(node, ast.Call):
        if (name := home.qualified(node)) and not is_standard(name):
            return True
    elif lookup(home, node):
        return True
    elif target := callee(home, node):
        sources += returned_values(target.module, target.function) or ()
    elif does := call_does(home, node):
        parts = [*node.args, getattr(node.func, "value", None)] if does.effect is Effect.PURE else []
        sources += (Site(home, each) for each in parts if each and not home.qualified(each))
    elif home.qualified(node.func):
        return True
    return any(_has_keys_from_outside(*each) for each in sources)
