"""What kind of object an expression gives, and so which row of the table of calls a call is.

A kind may depend on itself, as in `name = name.strip()`. Such a circle is cut at the name, attribute or
function, and never at an expression, so that no answer depends on which expression was asked about first.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from dagfix_codemods.airflow.names import VARIABLE_GET, canonical
from dagfix_codemods.analysis.index.calls import (
    argument,
    callee,
    class_of,
    enclosing_class,
    has_unpacked_arguments,
    is_super_call,
    last_name,
    lineage,
    operator_name,
    task_kind_of,
)
from dagfix_codemods.analysis.index.control_flow import binding_at, start_of
from dagfix_codemods.analysis.index.project import Module, Site, assume, forget_answers, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.values.evaluate import Value, constant, known_text, resolve
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import (
    CLIENTS,
    DECLARES,
    Does,
    Effect,
    Kind,
    Needs,
    function_does,
    guess,
    method_does,
)
from dagfix_codemods.libraries.languages import (
    FILE_DATABASE,
    OPENS_NO_NEW_FILE,
    is_reading_command,
    is_reading_sql,
    needs_a_table,
)
from dagfix_codemods.libraries.packages import heavy_package

_CONFIGURED = Does(Effect.CONNECTS, Kind.CLIENT, "call does I/O")
_CONTAINERS = ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp
#: What an attribute or item of each kind is. Of a dict or list, it may be anything.
_PARTS = {
    **{kind: kind for kind in (*CLIENTS, Kind.TEXT, Kind.FRAME, Kind.GRAPH, Kind.SPARK, Kind.FOREIGN)},
    **dict.fromkeys((Kind.HTTP, Kind.RESPONSE, Kind.CONNECTION), Kind.DATA),
    Kind.PATH: Kind.PATH,
}
_QUERY_ARGUMENTS = (
    *(
        "sql",
        "query",
        "con",
        "params",
        "parameters",
        "vars",
        "index_col",
        "parse_dates",
        "dtype",
        "chunksize",
    ),
    *("coerce_float", "project", "project_id", "location", "dialect", "credentials", "timeout", "df_type"),
)
_OPENS = (Effect.CONNECTS, Effect.READS)
_NEED_NO_DATABASE = ("get_connection", "get_uri", "get_sqlalchemy_engine")
_TARGETS = ("file", "stream", "data", "path_or_buf", "buf")


@remembered
def call_does(module: Module, call: ast.Call) -> Does | None:
    """What a call does, given its arguments. None if that is unknown, or is up to the project's own code."""
    does = _row(module, call)
    if does and does.needs and not _holds(module, call, does.needs):
        return does._replace(effect=Effect.CLOCK if does.needs is Needs.FIXED_DATE else Effect.WRITES)
    if does and does.what and does.effect in _OPENS and _may_create_file(module, call):
        return does._replace(effect=Effect.WRITES)
    if does and does.gives is Kind.FRAME and argument(call, "out"):
        return does._replace(effect=Effect.WRITES)
    if does and does.gives is Kind.FRAME and (argument(call, "chunksize") or argument(call, "iterator")):
        return does._replace(gives=Kind.STREAM)
    if does and does.gives is Kind.FRAME and argument(call, "inplace"):
        return does._replace(changes=True)
    return does


def _may_create_file(module: Module, call: ast.Call) -> bool:
    """Whether a call may connect an engine or a hook to a SQLite or DuckDB file, which creates it."""
    if name := module.qualified(call.func):
        is_query = ".read_sql" in name or ".read_database" in name or name.endswith(".read_postgis")
        database = (argument(call, "con", 1) or argument(call, "connection")) if is_query else None
    else:
        database = getattr(call.func, "value", None)
        if database is None or kind_of(module, database) not in (Kind.DATABASE, Kind.HOOK):
            return False
    if database is None or last_name(call.func) in _NEED_NO_DATABASE:
        return False
    project = module.project
    naming = project.search(_names_file_database, _names_file_database)
    if not any(project.imports.meet(path, module.path) for path in naming):
        return False
    sql = argument(call, "sql", 0)
    if name.endswith("_table") or (sql and needs_a_table(known_text(module, sql))):
        return False  # it works only on a file that is there already
    from dagfix_codemods.analysis.values.database_files import may_be_file  # few projects name one

    return may_be_file(Value(module, database))


def _names_file_database(text: str) -> bool:
    return holds_any(text, ("qlite", "duckdb", "DuckDB")) and FILE_DATABASE.search(text) is not None


def _row(module: Module, call: ast.Call) -> Does | None:
    func, name = call.func, module.qualified(call.func)
    if module.settings.io_calls and _is_configured(module, call, name):
        return _CONFIGURED
    if does := function_does(name):
        is_text = name == VARIABLE_GET and not (
            argument(call, "deserialize_json", 2) or has_unpacked_arguments(call)
        )
        return does._replace(gives=Kind.TEXT) if is_text else does
    if operator_name(module, call):
        return DECLARES
    if name:
        if isinstance(func, ast.Attribute) and kind_of(module, func.value) is Kind.SPARK:
            return method_does(Kind.SPARK, func.attr)
        return guess(name, is_heavy=heavy_package(name, module.settings) is not None)
    if own := module.defined_as(func):
        return (
            _of_base(own) if isinstance(own.node, ast.ClassDef) else DECLARES if task_kind_of(*own) else None
        )
    if not isinstance(func, ast.Attribute):
        return DECLARES if kind_of(module, func) is Kind.GRAPH else None
    return None if callee(module, call) else method_does(kind_of(module, func.value), func.attr)


def _of_base(own: Site) -> Does | None:
    """The table's row for the hook or DAG that a class of the project's extends: making either is alike."""
    rows = (function_does(canonical(base)) for base in lineage(*own).outside)
    return next((row for row in rows if row and row.gives in (Kind.HOOK, Kind.GRAPH)), None)


def _is_configured(module: Module, call: ast.Call, name: str) -> bool:
    listed = module.settings.io_calls
    if name:
        return name in listed
    own = module.defined_as(call.func)
    dotted = f".{own.module.path.removesuffix('.py').replace('/', '.')}.{own.node.name}" if own else ""
    return any(dotted.endswith(f".{entry}") for entry in listed)


def _holds(module: Module, call: ast.Call, needs: Needs) -> bool:
    if has_unpacked_arguments(call) and module.qualified(call.func) != "builtins.print":
        return False
    is_function = bool(module.qualified(call.func))
    first = next(iter((*call.args, *(keyword.value for keyword in call.keywords))), None)
    match needs:
        case Needs.READ_MODE:
            mode = argument(call, "mode", int(is_function))
            return mode is None or bool(re.fullmatch("[rbt]+", known_text(module, mode)))
        case Needs.READING_SQL:
            sql = argument(call, "sql") or argument(call, "query") or first
            is_plain = len(call.args) <= 2 and all(each.arg in _QUERY_ARGUMENTS for each in call.keywords)
            # A second argument of a cloud client's query configures its job, which may write a table.
            has_job = call.args[1:] and not is_function and kind_of(module, call.func) is Kind.CLOUD
            return is_plain and not has_job and sql is not None and _is_query(Value(module, sql))
        case Needs.READING_COMMAND:
            text = command_text(module, first) if first else ""
            # With no shell, a computed word is one argument.
            return is_reading_command(text.replace(UNKNOWN, "_") if isinstance(first, ast.List) else text)
        case Needs.READING_VERB:
            verb = argument(call, "method", 0)
            return verb is not None and str(constant(Value(module, verb))).upper() in ("GET", "HEAD")
        case Needs.NO_TARGET:
            allowed = len(call.args) if module.qualified(call.func) == "builtins.print" else int(is_function)
            return (
                len(call.args) <= allowed
                and not any(argument(call, each) for each in _TARGETS)
                and not (is_function and first and _is_request(Value(module, first)))
            )
        case Needs.FIXED_DATE:
            given = (*call.args, *(each.value for each in call.keywords if each.arg in ("start", "end")))
            texts = (known_text(module, each) for each in given if kind_of(module, each) is not Kind.FRAME)
            return all(re.search(r"\d", text) for text in texts)
        case Needs.NO_NEW_FILE:
            given_as = argument(call, "database", 0)
            place = known_text(module, given_as) if given_as else ""
            flag = argument(call, "uri") or argument(call, "read_only", 1)
            is_set = flag is not None and constant(Value(module, flag)) is True
            is_there = is_set and (not argument(call, "uri") or OPENS_NO_NEW_FILE.search(place))
            return not place or place.startswith((":memory:", "md:")) or bool(is_there)
        case Needs.TWO_ARGUMENTS:
            return len(call.args) > 1 or bool(call.keywords)


def _is_request(value: Value) -> bool:
    """Whether a value is a `Request` that may have a body or a method, which `urlopen` would send."""
    module, node, _ = resolve(value)
    is_one = isinstance(node, ast.Call) and module.qualified(node.func) == "urllib.request.Request"
    return is_one and bool(
        argument(node, "data", 1) or argument(node, "method") or has_unpacked_arguments(node)
    )


def _is_query(sql: Value) -> bool:
    module, node, _ = resolve(sql)
    if isinstance(node, ast.Call) and module.qualified(node.func) == "sqlalchemy.text" and node.args:
        node = node.args[0]
    # `session.query(DagRun)` names a table.
    return module.qualified(node).startswith("airflow.") or is_reading_sql(known_text(module, node))


def command_text(module: Module, command: ast.expr) -> str:
    """A shell command, or a list of arguments joined by spaces."""
    home, node, _ = resolve(Value(module, command))
    if isinstance(node, (ast.List, ast.Tuple)):
        return " ".join(known_text(home, word) for word in node.elts)
    return known_text(home, node) if isinstance(node, ast.expr) else UNKNOWN


@remembered
def kind_of(module: Module, node: ast.expr) -> Kind | None:
    """The kind of an expression's object.

    None if unknown, or an instance of a plain class of the project's.
    """
    match node:
        case ast.Constant() | ast.JoinedStr() | ast.Compare():
            return Kind.TEXT
        case ast.GeneratorExp():
            return Kind.STREAM
        case ast.Call():
            return _result_kind(module, node)
        case ast.BinOp(left, _, right):
            sides = {kind_of(module, left), kind_of(module, right)}
            order = (Kind.GRAPH, Kind.PATH, Kind.FRAME, Kind.FOREIGN, Kind.DATA, Kind.TEXT)
            found = next((kind for kind in order if kind in sides), None)
            # `items * 2` may be a list.
            return None if found is Kind.TEXT and None in sides and isinstance(node.op, ast.Mult) else found
        case ast.BoolOp(_, values):
            return _common(Site(module, value) for value in values)
        case ast.IfExp(_, first, second):
            return _common((Site(module, first), Site(module, second)))
        case ast.Name() | ast.Attribute() | ast.Subscript():
            return _named_kind(module, node)
    return Kind.DATA if isinstance(node, _CONTAINERS) else None


def _named_kind(module: Module, node: ast.Name | ast.Attribute | ast.Subscript) -> Kind | None:
    if name := module.qualified(node):
        is_builder = name.startswith("pyspark.") and name.endswith("SparkSession.builder")
        return Kind.SPARK if is_builder else Kind.DATA if name == "os.environ" else Kind.FOREIGN
    if own := module.defined_as(node):
        return Kind.GRAPH if isinstance(own.node, Def) and task_kind_of(*own) else None
    if found := module.definition(node):
        last = binding_at(module, node) if isinstance(node, ast.Name) else None
        if last and (value := module.assigned_to(last)):
            # Only a value that does not stand above the read can lead back to it.
            is_above = (value.end_lineno or 0) < node.lineno
            return kind_of(module, value) if is_above else _kind_of_any(module, (Site(module, value),))
        return _instance_kind(class_of(module, node)) or _symbol_kind(*found)
    if isinstance(node, ast.Name):
        return Kind.TEXT if node.id in ("__file__", "__name__") else None
    if isinstance(node, ast.Attribute) and (owner := class_of(module, node.value)):
        return _attribute_kind(owner, node.attr)
    if isinstance(node, ast.Subscript) and (item := resolve(Value(module, node))).node is not node:
        return _kind_of_any(module, (Site(item.module, item.node),))
    whole = kind_of(module, node.value)
    if whole is Kind.PATH and getattr(node, "attr", "") in ("name", "stem", "suffix"):
        return Kind.TEXT
    return Kind.TEXT if module.qualified(node.value) == "os.environ" else whole and _PARTS.get(whole)


def _instance_kind(owner: Site | None) -> Kind | None:
    if owner is None or not lineage(*owner).outside:
        return None
    base = _of_base(owner)
    return base.gives if base else Kind.FOREIGN


def _attribute_kind(owner: Site, name: str) -> Kind | None:
    """The kind of an instance's attribute, from what the class and its methods assign to it."""
    classes, outside = lineage(*owner)
    if name == "log" and any(base.startswith("airflow.") for base in outside):
        return Kind.LOGGER
    values = []
    for module, definition in classes:
        symbol = module.scopes.of[definition].symbols.get(name)
        stores = (
            each for each in module.scopes.attributes.get(name, ()) if not isinstance(each.ctx, ast.Load)
        )
        values += [
            Site(module, module.assigned_to(each)) for each in (*stores, *(symbol.bindings if symbol else ()))
        ]
    return _kind_of_any(owner.module, tuple(values))


@remembered
def _kind_of_any(module: Module, values: tuple[Site, ...]) -> Kind | None:
    """The common kind of what an attribute, an item or a function may give, which may include itself."""
    assume(_kind_of_any, module, values, None)
    known = len(module.answers)
    kind = _common(values)
    forget_answers(module, (kind_of, call_does), since=known)
    return kind


@remembered
def _symbol_kind(module: Module, symbol: Symbol) -> Kind | None:
    assume(_symbol_kind, module, symbol, None)
    known = len(module.answers)
    kinds: set[Kind | None] = set()
    for binding in sorted(symbol.bindings, key=start_of):
        holder = module.parents[binding]
        value = holder.context_expr if isinstance(holder, ast.withitem) else module.assigned_to(binding)
        if isinstance(holder, ast.AugAssign) or (value and _is_none(value) and symbol.bindings[1:]):
            continue
        kinds.add(kind_of(module, value) if value else None)
        if len(kinds) == 1:  # `frame = frame.dropna()` asks again
            assume(_symbol_kind, module, symbol, next(iter(kinds)))
    if symbol.bindings[1:]:
        forget_answers(module, (kind_of, call_does), since=known)
    return _merged(kinds)


def _result_kind(module: Module, call: ast.Call) -> Kind | None:
    if does := call_does(module, call):
        passes_on = module.qualified(call.func) in ("contextlib.closing", "copy.copy", "copy.deepcopy")
        return kind_of(module, call.args[0]) if passes_on and call.args else does.gives
    if is_super_call(call) and (owner := enclosing_class(module, call)):
        return _instance_kind(Site(module, owner))
    own = module.defined_as(call.func)
    if own and isinstance(own.node, ast.ClassDef):
        return _instance_kind(own)
    if (target := callee(module, call)) is None:
        return Kind.FOREIGN
    returned = returned_values(target.module, target.function)
    return Kind.STREAM if returned is None else _kind_of_any(target.module, tuple(returned))


@remembered
def returned_values(module: Module, function: Def) -> list[Site] | None:
    """The values of a function's `return` statements. None for a generator."""
    code = [node for statement in function.body for node in running(statement)]
    if any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in code):
        return None
    return [Site(module, node.value) for node in code if type(node) is ast.Return and node.value]


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _common(values: Iterable[Site]) -> Kind | None:
    return _merged({node and kind_of(module, node) for module, node in values if not _is_none(node)})


def _merged(kinds: set[Kind | None]) -> Kind | None:
    if len(kinds) == 1:
        return kinds.pop()
    plain = {Kind.TEXT, Kind.DATA, None}
    return Kind.FOREIGN if kinds - plain else Kind.DATA if kinds and None not in kinds else None


def is_immutable(module: Module, node: ast.expr) -> bool:
    return kind_of(module, node) in (Kind.TEXT, Kind.PATH, Kind.LOGGER)
