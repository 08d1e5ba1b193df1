"""The expressions that may give every variable of a process's environment at once."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.effects.environment import environment_key
from dagfix_codemods.analysis.index.project import Module, Site, mentions
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.evaluate import whole_string
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

#: A file that has such an expression holds one of these.
ENVIRONMENT_WORDS = ("environ", "/proc", "psutil")
_TABLES = ("environ", "environb")
_KEYED = ("get", "setdefault", "pop", "update")
#: The table's name, a path that ends in it, or a part of /proc that is not spelt out as far as a file.
_NAMES_IT = regex(r"(?:\S*/)?environb?|/proc(?:/(?:[\w-]*self|\d*|\S*[*?{%]\S*))?/?")


def whole_environment(module: Module, is_script: bool) -> list[Site]:
    """Each use of the environment that may take every value. With one, a computed key may be any name too."""
    whole, by_computed_key = [], []
    for node in (*_environments(module), *module.outside_names("os.getenv.")):
        if not (is_script or when(module, node) & ~When.OUTSIDE):
            continue
        step = steps(module, node)[0]
        if step.to in (To.ITEM, To.OVERWRITTEN, To.CALLED) or step.name in _KEYED:
            if step.to is not To.OVERWRITTEN and UNKNOWN in environment_key(module, node):
                by_computed_key.append(Site(module, step.node))
        elif not isinstance(step.node, ast.Compare) and not module.qualified(node).startswith("os.getenv"):
            whole.append(Site(module, node))
    return whole and [*whole, *by_computed_key]


def _environments(module: Module) -> Iterator[ast.expr]:
    """Whatever is called `environ`, in any package, on any object or as a file, and psutil's summaries."""
    members = (*_TABLES, "as_dict", "info") if mentions(module, ("psutil",)) else _TABLES
    for node in (each for name in members for each in module.scopes.attributes.get(name, ())):
        step = steps(module, node)[0]
        is_called = step.to is To.CALLED
        if type(node.ctx) is ast.Load and not (node.attr == "info" and is_called):
            yield step.node if is_called else node
    symbols = (each for scope in module.scopes.of.values() for each in scope.symbols.values())
    for reads in (*(each.reads for each in symbols), *module.scopes.unbound.values()):
        yield from reads if reads and module.qualified(reads[0]).rpartition(".")[2] in _TABLES else ()
    for text, nodes in strings(module).items():
        yield from (whole_string(module, node) for node in nodes) if _NAMES_IT.fullmatch(text) else ()
