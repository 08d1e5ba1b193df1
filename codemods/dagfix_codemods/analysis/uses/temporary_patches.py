"""What a test replaces for a while. A module that is first imported in that time keeps the replacement."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.locate import spellings
from dagfix_codemods.analysis.index.project import Definition, Module, Package, remembered
from dagfix_codemods.analysis.uses.receivers import is_unresolved
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN

#: A test that replaces anything holds one of these.
PATCHING_WORDS = ("patch", "Patch", "freez", "time_machine", "pyfakefs", "environ", "sys.path")
WORKING_FOLDER = "os.getcwd"
#: The methods of pytest's `MonkeyPatch` that name no target.
_IMPLIED = {
    "setenv": "os.environ",
    "delenv": "os.environ",
    "syspath_prepend": "sys.path",
    "chdir": WORKING_FOLDER,
}
#: Packages and fixtures that replace a part of the standard library.
FAKERS = {"freezegun": "datetime.datetime", "time_machine": "datetime.datetime", "pyfakefs": "builtins.open"}
FAKING_FIXTURES = {"freezer": "freezegun", "time_machine": "time_machine", "fs": "pyfakefs"}


@remembered
def patch_targets(module: Module) -> dict[ast.expr, str]:
    """Each call or assignment that patches, with its target's dotted name. That may hold UNKNOWN."""
    found: dict[ast.expr, str] = {
        call: target for call in module.scopes.calls if (target := _target(module, call))
    }
    fixtures = (
        (read, FAKERS[FAKING_FIXTURES[name]])
        for scope in module.scopes.of.values()
        for name in FAKING_FIXTURES.keys() & scope.symbols.keys()
        if isinstance(scope.symbols[name].bindings[0], ast.arg)
        for read in scope.symbols[name].reads[:1]
    )
    stores = (n for nodes in module.scopes.attributes.values() for n in nodes if type(n.ctx) is not ast.Load)
    assigned: dict[ast.expr, str] = {
        node: f"{owner}.{node.attr}"
        for node in stores
        if _is_imported(module, node.value) and (owner := _named(module, node.value))
    }
    return {**found, **dict(fixtures), **assigned}


def patch_holding(module: Module, node: ast.AST) -> ast.expr | None:
    """The patch at, or around, a node."""
    around = (node, *(above for above, _ in module.scopes.ancestors(node)))
    return next(
        (each for each in around if isinstance(each, ast.expr) and each in patch_targets(module)), None
    )


def _is_imported(module: Module, node: ast.expr) -> bool:
    """Whether a name stands for a module or a class, or for anything of another package."""
    return bool(module.defined_as(node)) or any(
        type(each) is not Definition for each in module.meanings(node)
    )


def _target(module: Module, call: ast.Call) -> str:
    dotted = module.qualified(call.func)
    if faked := FAKERS.get("freezegun" if dotted == "pytest.mark.freeze_time" else dotted.partition(".")[0]):
        return faked
    if dotted == "contextlib.chdir":
        return WORKING_FOLDER
    if dotted in ("builtins.setattr", "builtins.delattr") and call.args[1:]:
        whole = _named(module, call.args[0]) if _is_imported(module, call.args[0]) else ""
        return whole and f"{whole}.{known_text(module, call.args[1])}"
    name, owner = dotted.rpartition(".")[2] or last_name(call.func), getattr(call.func, "value", call.func)
    is_method = not dotted and isinstance(call.func, ast.Attribute)
    if is_method and name in _IMPLIED:
        return _IMPLIED[name]
    is_variant = (module.qualified(owner).rpartition(".")[2] or last_name(owner)) == "patch"
    if name == "patch" and (is_method or "mock" in dotted):
        target = argument(call, "target", 0)
        return known_text(module, target) if target else UNKNOWN
    if (is_variant and name == "dict") or (is_method and name in ("setitem", "delitem")):
        target = argument(call, "in_dict" if is_variant else "dic", 0)
        return _named(module, target) if target else UNKNOWN
    is_variant |= is_method and name == "spy"
    if not (is_variant or (is_method and name in ("setattr", "delattr"))):
        return ""
    target = call.args[0] if call.args else argument(call, "target")
    if target is None:
        return ""
    given = len(call.args) + sum(each.arg in ("target", "name", "value") for each in call.keywords)
    if not is_variant and given == (2 if name == "setattr" else 1):
        return known_text(module, target)
    whole, member = _named(module, target), argument(call, "attribute" if is_variant else "name", 1)
    return whole and f"{whole}.{known_text(module, member) if member else UNKNOWN}"


def _named(module: Module, node: ast.expr) -> str:
    """The dotted name of a patch's target. Empty for an object that no module's name leads to."""
    if isinstance(node, (ast.Constant, ast.JoinedStr)):
        return known_text(module, node)
    places = (each.place for each in module.meanings(node) if isinstance(each, Package))
    own = next((min(spellings(f"{place}.py"), key=len) for place in places), "")
    if name := module.qualified(node) or own or (last_name(node) if module.definition(node) else ""):
        return name
    # A fixture may give the module, as in `patch.object(flow.requests, "get")`.
    if isinstance(node, ast.Attribute) and is_unresolved(module, node):
        return f"{_named(module, node.value) or UNKNOWN}.{node.attr}"
    return ""
