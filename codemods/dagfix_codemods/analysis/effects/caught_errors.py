"""Which errors may quote a secret, and the expressions that give such an error once it is caught."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.effects.secrecy import Held, Secrecy
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_paths import call_paths
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.steps import At, To, steps

#: Their errors name a type at most. Any other call may quote the value that it rejects.
_NEVER_QUOTES = ("len", "bool", "str", "repr", "isinstance", "any", "all", "dict", "list", "tuple")
#: Methods of text and containers whose errors quote neither their object nor an argument.
_METHODS_NEVER_QUOTE = (
    *("strip", "lstrip", "rstrip", "lower", "upper", "title", "startswith", "endswith", "replace", "join"),
    *("split", "rsplit", "splitlines", "partition", "rpartition", "removeprefix", "removesuffix", "count"),
    *("append", "extend", "add", "discard", "update", "setdefault", "get", "copy", "items", "values"),
    *("digest", "hexdigest", "json"),
)
_GIVES_THE_ERROR = ("traceback.", "sys.exc_info", "sys.exception")


def caught_anywhere(site: Site) -> Iterator[At[Held]]:
    """What may give an error that quotes the secret: in the function, in its callers, or in a callback."""
    project = site.module.project
    for module, function in call_paths([site])[0]:
        yield from (At[Held](module, node, Secrecy.WHOLE) for node in _errors_in(module, function))
    suspects = project.containing('"exception"', "'exception'")
    for module in project.live_modules(p for p in suspects if project.imports.meet(site.module.path, p)):
        for node in strings(module).get("exception", ()):
            taken = [step for step in steps(module, node) if step.to in (To.KEY, To.ARGUMENT)]
            yield from (At[Held](module, step.node, Secrecy.WHOLE) for step in taken)


def caught_around(site: Site) -> Iterator[At[Held]]:
    """What gives the error of a computation, in each `try` round it or round a call that leads to it."""
    for module, node in call_paths([site])[1]:
        for block, child in module.scopes.ancestors(node):
            if isinstance(block, (ast.Try, ast.TryStar)) and child in block.body:
                yield from (At[Held](module, error, Secrecy.WHOLE) for error in _errors_in(module, block))


@remembered
def _errors_in(module: Module, function: ast.AST) -> list[ast.expr]:
    """The expressions of a function that give a caught error."""
    found: list[ast.expr] = []
    for node in walk(function):
        if type(node) is ast.ExceptHandler and (symbol := module.scopes.symbol_of.get(node)):
            found += symbol.reads
        elif type(node) is ast.Call and module.qualified(node.func).startswith(_GIVES_THE_ERROR):
            found.append(node)
    return found


def may_quote(module: Module, call: ast.Call, *, is_argument: bool) -> bool:
    """Whether the error of a call that only computes may quote an argument, or else the method's object."""
    if name := module.qualified(call.func):
        return name.removeprefix("builtins.") not in _NEVER_QUOTES
    match call:
        case ast.Call(ast.Attribute(_, "format")):
            return not is_argument
        case ast.Call(ast.Attribute(_, "encode"), [] | [ast.Constant("utf-8" | "utf8" | "UTF-8")], []):
            return False
    return last_name(call.func) not in _METHODS_NEVER_QUOTE
