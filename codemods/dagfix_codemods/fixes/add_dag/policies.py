"""The project's cluster policies, which see each DAG that appears, and may reject it or start it."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.uses.attachments import CONFIGURATION, attachment_matching

_POLICIES = ("dag_policy", "task_policy")
#: Airflow does not check these once a policy has set them, and they start nothing.
_FREE_TO_SET = ("owner", "pool", "priority_weight", "queue", "retries")


def policy_in_doubt(viewer: Module) -> str | None:
    """Where a policy is that is not known to let every DAG through."""
    project = viewer.project
    for module in project.live_modules(project.containing(*_POLICIES)):
        symbols = (scope.symbols.get(name) for scope in module.scopes.of.values() for name in _POLICIES)
        for binding in (each for symbol in filter(None, symbols) for each in symbol.bindings):
            if not (isinstance(binding, ast.FunctionDef) and _accepts_all(module, binding)):
                return Site(module, binding).seen_from(viewer)
    # Helm's values may hold the text of airflow_local_settings.py.
    return attachment_matching(project, CONFIGURATION, rf"(?m)^[^#\n]*\b(?:{'|'.join(_POLICIES)})\b")


def _accepts_all(module: Module, policy: ast.FunctionDef) -> bool:
    is_plain = all(module.qualified(each).endswith(".hookimpl") for each in policy.decorator_list)
    return is_plain and all(map(_cannot_fail, policy.body))


def _cannot_fail(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Assign([ast.Attribute(ast.Name(), field)], ast.Constant()):
            return field in _FREE_TO_SET
    return False
