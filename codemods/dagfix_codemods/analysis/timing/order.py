"""Which of two pieces of code runs first while files are parsed, across functions and imports."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.analysis.index.control_flow import loops_around, runs_before
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import loaders, loads
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when


def is_over_before(code: Site, statement: Site) -> bool:
    """Whether a parse has run some code for the last time, if at all, when it comes to a statement."""
    return all(_precedes(moment, statement) for moment in _moments(code, statement))


def starting_statements(code: Site) -> list[Site]:
    """The statements from which a parse comes to some code: at a top level, if its callers are known."""
    moments = _moments(code, Site(code.module, code.module.tree))
    return [Site(module, module.scopes.statement(node)) for module, node in moments]


def _moments(code: Site, statement: Site) -> Iterator[Site]:
    """The parse-time nodes that lead to some code: at a top level, or beside the statement."""
    todo, home = [code], statement.module.scopes.function(statement.node)
    for site in todo:
        if not when(*site) & MAYBE_PARSE:
            continue
        function = site.module.scopes.function(site.node)
        found = [] if function in (None, home) else callers(site.module, function)
        if not found or any(role is not Role.CALL and when(*at) & MAYBE_PARSE for role, at in found):
            yield site
        else:
            todo += (caller for _, caller in found if caller not in todo)


def _precedes(moment: Site, statement: Site) -> bool:
    (other, node), (module, start) = moment, statement
    project = module.project
    if other.scopes.function(node):
        return other is module and runs_before(module, node, start)
    if other is module:
        in_one_loop = not set(loops_around(module, node)).isdisjoint(loops_around(module, start))
        return node.lineno < start.lineno and not in_one_loop
    if other.path in loads(project, module.path):
        return bool(_import_line(module, other.path) < start.lineno)
    if module.path in loads(project, other.path):
        return bool(node.lineno < _import_line(other, module.path))
    both = project.live_modules(sorted(loaders(project, module.path) & loaders(project, other.path)))
    return all(_import_line(each, other.path) <= _import_line(each, module.path) for each in both)


@remembered
def _import_line(module: Module, path: str) -> int:
    """The line of the first import that leads to a file."""
    for statement in module.scopes.imports:
        files = (file for alias in statement.names for file in module.files_loaded(statement, alias))
        leads = any(path == file or path in loads(module.project, file) for file in files)
        if leads and not module.scopes.function(statement):
            return statement.lineno
    return 0
