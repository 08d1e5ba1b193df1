"""What a test's fake answers, and whether that depends on the order or the form of the calls.

A fake has state unless all that it is made of is known to have none.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.index.calls import argument, is_self, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import ProjectTest
from dagfix_codemods.analysis.uses.watched_mocks import is_mock_watched, set_up_of
from dagfix_codemods.analysis.values.steps import To, steps

_MOCKS = ("Mock", "create_autospec", "mock_open")
#: The options of a patch or a mock that give no answer.
_OPTIONS = ("target", "attribute", "name", "spec", "spec_set", "autospec", "create", "raising")
_EXCEPTIONS = ("Error", "Exception")
_STEADY_CALLS = (
    *(f"builtins.{name}" for name in ("str", "int", "float", "bool", "dict", "len", "isinstance", "print")),
    *("builtins.staticmethod", "builtins.classmethod", "json.dumps", "json.loads", "copy.deepcopy"),
    *("types.SimpleNamespace", "pathlib.Path", "datetime.datetime", "datetime.date", "os.getenv"),
    *("airflow.Connection", "subprocess.CompletedProcess"),
)
_STEADY_METHODS = frozenset({*dir(str), "get", "keys", "values", "items", "copy", "decode", "read_text"})
_KEEP_STATE = (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.GeneratorExp, ast.AugAssign)


def has_state(test: ProjectTest, patch: Site) -> bool:
    """Whether a fake may answer a call differently once another call is gone, or comes later."""
    seen: set[ast.AST] = set()
    return not all(_is_steady_answer(*each, seen) for each in _answers(test, patch))


def minds_arguments(test: ProjectTest, patch: Site) -> bool:
    """Whether a fake of `Variable.get` may fail or differ if it gets a default and `deserialize_json`."""
    answers = (site for role, site in _answers(test, patch) if role != "return_value")
    return is_mock_watched(test, patch) or not all(_takes_both(*each) for each in answers)


def _answers(test: ProjectTest, patch: Site) -> Iterator[tuple[str, Site]]:
    """Each value that a fake is made of, with the name of the option or attribute that it is given as."""
    for module, node in set_up_of(test, patch):
        if isinstance(node, ast.Call):
            is_dotted = len(node.args) == 2 and last_name(node.func) in ("patch", "setattr")
            yield from _given(module, node, 1 if is_dotted else 2)
        elif value := module.assigned_to(node):
            yield from _parts(last_name(node), Site(module, value))


def _given(module: Module, call: ast.Call, first: int) -> Iterator[tuple[str, Site]]:
    named = (*(("new", each) for each in call.args[first:]), *((k.arg, k.value) for k in call.keywords))
    for name, value in named:
        if name is None and isinstance(value, ast.Dict):
            for key, item in zip(value.keys, value.values, strict=True):
                role = str(getattr(key, "value", "side_effect"))
                yield from _parts(role.rpartition(".")[2], Site(module, item))
        elif name not in _OPTIONS:
            yield from _parts(name or "side_effect", Site(module, value))


def _parts(role: str, value: Site) -> Iterator[tuple[str, Site]]:
    """A value with its name resolved. For a mock, what that is given instead."""
    module, node = value.module.value_of(value.node) or value.module.defined_as(value.node) or value
    if isinstance(node, ast.Call) and last_name(node.func).endswith(_MOCKS):
        yield from _given(module, node, 1)
    elif isinstance(node, ast.Call) and module.qualified(node.func) == "builtins.staticmethod" and node.args:
        yield from _parts(role, Site(module, node.args[0]))
    elif not (role == "new_callable" and last_name(node).endswith(_MOCKS)):
        yield role, Site(module, node)


def _is_steady_answer(role: str, value: Site, seen: set[ast.AST]) -> bool:
    module, node = value
    if isinstance(node, (Def, ast.Lambda, ast.ClassDef)) or role == "return_value":
        return _is_steady(module, node, seen)
    if isinstance(node, ast.Attribute) and node.attr in ("get", "__getitem__"):
        return _is_steady(module, node.value, seen)
    if last_name(getattr(node, "func", node)).endswith(_EXCEPTIONS):
        return True
    # Any other `side_effect` is a series of answers, and a name that is not resolved may be anything.
    is_shown = role != "side_effect" and not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
    return isinstance(node, ast.Constant) or (is_shown and _is_steady(module, node, seen))


def _is_steady(module: Module, code: ast.AST, seen: set[ast.AST]) -> bool:
    """Whether a value or a function, with all that it names, changes nothing as it is used."""
    if code in seen:
        return True
    seen.add(code)
    for node in walk(code):
        if isinstance(node, _KEEP_STATE) or (
            isinstance(node, ast.Call) and not _is_known(module, node, seen)
        ):
            return False
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            if not _builds_self(module, node):
                return False
        elif isinstance(node, (ast.Name, ast.Attribute)):
            named = module.value_of(node) or module.defined_as(node)
            if named and not _is_steady(*named, seen):
                return False
    return True


def _is_known(module: Module, call: ast.Call, seen: set[ast.AST]) -> bool:
    """Whether a call is known to keep no state, or is of the project's own code, which is read in turn."""
    name, dotted = last_name(call.func), module.qualified(call.func)
    if name.endswith(_MOCKS):
        return all(_is_steady_answer(*each, seen) for each in _given(module, call, 1))
    if dotted in _STEADY_CALLS or name.endswith(_EXCEPTIONS) or module.defined_as(call.func):
        return True
    if not isinstance(call.func, ast.Attribute):
        return False
    return name in _STEADY_METHODS or _builds_self(module, call.func)


def _builds_self(module: Module, member: ast.Attribute | ast.Subscript) -> bool:
    """Whether a constructor uses a member of its own new object."""
    return getattr(module.scopes.function(member), "name", "") == "__init__" and is_self(module, member.value)


def _takes_both(module: Module, fake: ast.AST) -> bool:
    """Whether a function takes a default and `deserialize_json`, and at most hands the default back."""
    if not isinstance(fake, Function):
        return False
    signature = fake.args
    taken = [*signature.posonlyargs, *signature.args]
    if len(taken) - len(signature.defaults) > 1:
        return False
    has_flag = [each.arg for each in taken[2:3]] == ["deserialize_json"]
    if not has_flag and (taken[2:] or not (signature.vararg and signature.kwarg)):
        return False
    symbols = module.scopes.symbol_of
    rest = (symbols[each] for each in (signature.vararg, signature.kwarg) if each)
    defaults = (read for each in taken[1:2] for read in symbols[each].reads)
    return not any(each.reads for each in rest) and all(_is_handed_back(module, each) for each in defaults)


def _is_handed_back(module: Module, value: ast.expr) -> bool:
    step = steps(module, value)[0]
    if step.to is To.ARGUMENT and last_name(step.node.func) == "get" and argument(step.node, "", 1) is value:
        return _is_handed_back(module, step.node)
    return step.to is To.RETURNED or (step.to is To.SAME and _is_handed_back(module, step.node))
