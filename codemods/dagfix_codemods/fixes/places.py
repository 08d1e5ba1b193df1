"""Where new code goes in a file, and which names are free there."""

from __future__ import annotations

import ast
import builtins
import keyword
import re

from dagfix_codemods.accessors import is_one_line
from dagfix_codemods.analysis.index.project import Module, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol, bound_name
from dagfix_codemods.analysis.uses.source_readers import source_reader
from dagfix_codemods.analysis.values.evaluate import Value, string, turns
from dagfix_codemods.analysis.values.steps import steps
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Body, CopyImport, EditImport, NeedImport
from dagfix_codemods.model import Refusal, Refused
from dagfix_codemods.regex import regex
from dagfix_codemods.source import Source, Span

_LONGEST_REMARK = 2
#: The heading of a group of imports, or code that is commented out.
_HEADING = regex(r"(?i)import|librar|modules|packages|party|dependenc|=")
_NO_REMARK = regex(r"#!|# *(?:[-=#*~]{3}|(?:fmt|isort|yapf|pylint|ruff|flake8|mypy):|-\*-)")


def first_line(statement: ast.stmt) -> int:
    """The line of its first decorator, if it has any."""
    decorators = getattr(statement, "decorator_list", None)
    return int(decorators[0].lineno) if decorators else statement.lineno


def is_definition(statement: ast.stmt) -> bool:
    """Whether a statement is written as a `def` or a `class`, which blank lines set off."""
    return isinstance(statement, (Def, ast.ClassDef)) and not is_one_line(statement)


def first_remark_line(source: Source, line: int) -> int:
    """Where the comments on a line's code start. A banner or a tool's switch is no such comment."""
    indent = source.indent_at(line)
    while line > 1 and (above := source.line(line - 1)).startswith(f"{indent}#"):
        if _NO_REMARK.match(above, len(indent)):
            break
        line -= 1
    return line


def shares_line(source: Source, statement: Span) -> bool:
    return bool(source.before(statement.start).strip()) or source.after(statement.end).lstrip()[:1] == ";"


def leading_imports(source: Source) -> list[ast.Import | ast.ImportFrom]:
    """The file's first run of top-level imports."""
    found = []
    for statement in source.tree.body:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            found.append(statement)
        elif found or not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Constant):
            break
    return found


def end_of_imports(source: Source) -> int:
    """The start of the line after the leading imports, or where the first code starts."""
    if leading := leading_imports(source):
        return source.line_start((leading[-1].end_lineno or 0) + 1)
    body = source.tree.body
    if body and ast.get_docstring(source.tree, clean=False) is not None:
        return source.line_start((body[0].end_lineno or 0) + 1)
    return source.line_start(first_line(body[0])) if body else len(source.text)


def body_of(module: Module, owner: Def | ast.If) -> Body:
    source, statements = module.source, owner.body
    has_docstring = isinstance(owner, Def) and ast.get_docstring(owner, clean=False) is not None
    if has_docstring and len(statements) > 1 and source.before(source.span(statements[0]).start).strip():
        reason = f"line {owner.lineno} holds a `def`, its docstring and its code"
        raise Refused(Refusal(Cause.ONE_LINE, reason, "give the docstring a line of its own"))
    if isinstance(owner, Def) and (reader := source_reader(module, owner)):
        reason = f"{reader.seen_from(module)} may read the source of `{owner.name}`, which would change"
        raise Refused(Refusal(Cause.DYNAMIC_ACCESS, reason, "move it by hand, if the text may change"))
    return Body(source.span(owner))


def name_span(module: Module, read: ast.expr) -> Span:
    """Where a name stands, in `NAME` or in `settings.NAME`."""
    start, end = module.source.span(read)
    return Span(end - len(read.attr) if isinstance(read, ast.Attribute) else start, end)


def copy_import(module: Module, alias: ast.alias, into: Body | Span | None) -> CopyImport:
    statement, source = module.parents[alias], module.source
    head = "import"
    if isinstance(statement, ast.ImportFrom):
        head = f"from {'.' * statement.level}{statement.module or ''} import"
    start, end = source.span(alias)
    rest = source.after(end).lstrip(" \t,)")
    alone = sum(other.lineno == alias.lineno for other in statement.names) == 1
    comment = rest.strip() if rest.startswith("#") and alone else ""
    clause = f"{alias.name} as {alias.asname}" if alias.asname else alias.name
    return CopyImport(module.path, start, head, clause, comment, into, _remarks(module, statement))


def _remarks(module: Module, statement: ast.Import | ast.ImportFrom) -> Span | None:
    source = module.source
    below = source.line((statement.end_lineno or 0) + 1).strip()
    if len(statement.names) > 1 or below[:1] not in ("", "#") or shares_line(source, source.span(statement)):
        return None
    first = first_remark_line(source, statement.lineno)
    span = Span(source.line_start(first), source.line_start(statement.lineno))
    is_own = statement is not module.tree.body[0] and 0 < statement.lineno - first <= _LONGEST_REMARK
    return span if is_own and not _HEADING.search(source.text, *span) else None


def edit_import(module: Module, alias: ast.alias, *, remove: bool, add: str = "") -> EditImport:
    statement = module.parents[alias]
    span, position = module.source.span(statement), statement.names.index(alias)
    return EditImport(module.path, span, position, remove, add, is_exported=alias.asname == alias.name)


@remembered
def names_in_use(module: Module) -> frozenset[str]:
    """The names that are taken in a file, and in the files that import it with `import *`."""
    project, names, paths = module.project, {*dir(builtins), *keyword.kwlist}, [module.path]
    if module.path.endswith("__init__.py"):  # its modules are its attributes too
        folder = module.path.removesuffix("__init__.py")
        names.update(
            re.split("[./]", p.removeprefix(folder))[0] for p in project.python_files if p.startswith(folder)
        )
    for path in paths:
        if each := module if path == module.path else project.module_or_none(path):
            names.update(each.scopes.unbound, *(scope.symbols for scope in each.scopes.of.values()))
        takers = (edge.importer for edge in project.imports.edges_to(path) if edge.names == ("*",))
        paths += set(takers).difference(paths)
    return frozenset(names)


def is_free(module: Module, name: str) -> bool:
    return (
        name not in names_in_use(module)
        and not module.name_meanings(name)
        and name not in _computed_globals(module)
    )


@remembered
def _computed_globals(module: Module) -> set[str]:
    """The keys of `globals()[key] = ...`, as far as source shows them."""
    taken = (steps(module, call)[0] for call in module.calls_by_name.get("builtins.globals", ()))
    keys = [Value(module, step.key) for step in taken if step.key]
    return {string(key._replace(frame=turn)) for key in keys for turn in turns(key)}


def spell(module: Module, package: str, name: str) -> tuple[str, list[NeedImport]] | None:
    """How to write `package.name` anywhere in a file, with the import that this needs."""
    imported = {
        module.import_meanings(alias): bound_name(alias)
        for statement in leading_imports(module.source)
        for alias in statement.names
        if alias.name.partition(".")[0] in (package, name) and _is_bound_once(module, bound_name(alias))
    }
    if local := imported.get((f"{package}.{name}",)):
        return local, []
    if local := imported.get((package,)):
        return f"{local}.{name}", []
    starred = {meaning for star in module.star_imports for meaning in module.star_meanings(star, name) or ()}
    if name not in names_in_use(module) and starred <= {f"{package}.{name}"}:
        return name, [NeedImport(module.path, package, name)]
    return (
        (f"{package}.{name}", [NeedImport(module.path, package)])
        if package not in names_in_use(module)
        else None
    )


def _is_bound_once(module: Module, name: str) -> bool:
    symbols = [scope.symbols[name] for scope in module.scopes.of.values() if name in scope.symbols]
    return sum(len(symbol.bindings) for symbol in symbols) == 1


def spell_cache(module: Module) -> tuple[str, list[NeedImport]] | None:
    """How to write the cache decorator in a file, with the import that it needs.

    `functools.cache` needs Python 3.9, and `lru_cache` without brackets 3.8.
    """
    own = spell(module, "functools", "cache")
    if module.settings.has_python(3, 9) or (own and "." not in own[0] and not own[1]):
        return own
    found = spell(module, "functools", "lru_cache")
    return found if module.settings.has_python(3, 8) or not found else (f"{found[0]}(maxsize=1)", found[1])


def is_placed(module: Module, node: ast.expr) -> bool:
    """Whether a node's position in the text can be trusted.

    Before Python 3.12, `ast` can misplace an expression inside an f-string.
    """
    if not any(isinstance(parent, ast.JoinedStr) for parent, _ in module.scopes.ancestors(node)):
        return True
    start, end = module.source.span(node)
    if re.match(r"\s*=(?!=)", module.source.text[end : end + 8]):  # f"{name=}" prints the code itself
        return False
    try:
        return ast.dump(ast.parse(module.source.text[start:end], mode="eval").body) == ast.dump(node)
    except SyntaxError:
        return False


@remembered
def is_read_as_fallback(module: Module, symbol: Symbol) -> bool:
    """Whether a global is read where a class body also binds its name.

    `name = name` in a class body finds a global, but would not find a local.
    """
    return any(module.scopes.symbol_of[read] is not symbol for read in symbol.reads)
