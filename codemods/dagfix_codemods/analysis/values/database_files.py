"""Whether an engine, a hook or a URL may lead to a SQLite or DuckDB file, which connecting creates."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.calls import argument, last_name, lineage
from dagfix_codemods.analysis.index.control_flow import binding_at
from dagfix_codemods.analysis.values.evaluate import Value, known_text, resolve
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.languages import FILE_DATABASE, OPENS_NO_NEW_FILE

_IN_MEMORY = ("", "/", "/:memory:")
_GIVE_A_CONNECTION = ("connect", "raw_connection", "get_conn")


def may_be_file(database: Value) -> bool:
    """Whether an engine, a hook or a URL is not shown to lead to a server, to memory or to an open file."""
    module, node, _ = found = resolve(database)
    if isinstance(node, ast.Name) and (binding := binding_at(module, node)):
        return not isinstance(module.parents[binding], ast.withitem)  # an open connection
    if not isinstance(node, ast.Call):
        url = known_text(module, node) if isinstance(node, ast.expr) else UNKNOWN
        scheme, _, place = url.partition("://")
        is_file = scheme.startswith(("sqlite", "duckdb")) and place not in _IN_MEMORY
        return UNKNOWN in scheme or (is_file and not OPENS_NO_NEW_FILE.search(place))
    own, name = module.defined_as(node.func), module.qualified(node.func)
    if name.endswith("create_engine"):
        url_given = argument(node, "url", 0)
        return url_given is None or may_be_file(found.at(url_given))
    classes = lineage(*own).outside if own and isinstance(own.node, ast.ClassDef) else [name]
    if any(each.endswith("Hook") for each in classes):
        return any(map(FILE_DATABASE.search, classes))
    return last_name(node.func) not in _GIVE_A_CONNECTION  # its file is there by then
