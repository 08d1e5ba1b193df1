"""Writes `cached_variable`, into a DAG file or into one small module that helpers share."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from posixpath import join
from typing import NamedTuple

from dagfix_codemods.airflow.discovery import folders_above, passes_safe_mode
from dagfix_codemods.analysis.cost.imports import import_of
from dagfix_codemods.analysis.effects.lookups import CACHED_GET
from dagfix_codemods.analysis.index.calls import argument
from dagfix_codemods.analysis.index.import_graph import Edge
from dagfix_codemods.analysis.index.import_path import ABOVE_ROOT, added_path, stock_path
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, holds_any
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.analysis.uses.folder_listings import finder_of_new_file, image_copying_by_name
from dagfix_codemods.analysis.uses.listed_files import listing_test
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddBlock, Create, Edit, NeedImport, Replace
from dagfix_codemods.fixes.places import end_of_imports, is_free, is_placed, leading_imports, spell
from dagfix_codemods.fixes.repeated_variable.new_module import other_way_in
from dagfix_codemods.model import Fix, Refusal

_MODULE = "variable_cache"
# It must not hold the word that would make safe mode import it by itself.
_HEADER = '''\
"""Fetches each Airflow Variable once while a file is parsed, however often it is asked for.

Only for code that runs at parse time. In a task, call Variable.get.
"""

import os
from copy import deepcopy

from {package} import Variable

'''
_FUNCTION = '''\
_UNSET = object()
_fetched = {{}}


def cached_variable(key, {default}=_UNSET, deserialize_json=False):
    """Like Variable.get, but asks for each key only once."""
    slot = ({owner}key, deserialize_json){note}
    if {default} is _UNSET and _fetched.get(slot, _UNSET) is _UNSET:
        _fetched[slot] = {get}(key, deserialize_json=deserialize_json)
    elif slot not in _fetched:
        _fetched[slot] = {get}(key, _UNSET, deserialize_json)
    return {default} if _fetched[slot] is _UNSET else {deepcopy}(_fetched[slot])
'''
#: Code that changes `sys.path` holds one of these.
_PATH_WORDS = ("sys.path", "from sys import", "import sys as", "addsitedir")
_BY_HAND = "fetch it once, and pass the value to the code that needs it"


class Home(NamedTuple):
    """Where the shared module goes, and how the project's code would import it."""

    path: str
    dotted: str

    @property
    def root(self) -> str:
        """The folder that must be on `sys.path` for that import."""
        depth = self.path.count("/") - self.dotted.count(".")
        return ABOVE_ROOT if depth < 0 else "/".join(self.path.split("/")[:depth])


def through_own_cache(module: Module, calls: list[ast.Call]) -> Fix | Refusal:
    source = module.source
    edits = _renamed(module, calls)
    if _defines_cache(module):
        return _checked(module, calls, source.text, edits, "this file")
    deepcopy = spell(module, "copy", "deepcopy")
    root = next(node for node in walk(calls[0].func) if isinstance(node, ast.Name))
    symbol = module.scopes.symbol_of.get(root)
    at_top = symbol and not symbol.scope.parent and all(isinstance(b, ast.alias) for b in symbol.bindings)
    if (
        not deepcopy
        or not at_top
        or not all(is_free(module, name) for name in (CACHED_GET, "_UNSET", "_fetched"))
    ):
        return Refusal(Cause.NAME_TAKEN, "there is no clear way to add a cache to this file", _BY_HAND)
    text = _FUNCTION.format(
        default=_keyword(module, calls[0]),
        owner="",
        note="",
        get=ast.unparse(calls[0].func),
        deepcopy=deepcopy[0],
    )
    block = AddBlock(module.path, end_of_imports(source), text.replace("    ", source.indent), 1)
    spacing = AddBlock(module.path, block.offset, "", 2)
    return _checked(module, calls, text, [*edits, *deepcopy[1], block, spacing], "this file")


def through_shared_cache(module: Module, calls: list[ast.Call], helper: str) -> Fix | Refusal:
    project = module.project
    home = cache_home(project, helper)
    if home is None:
        return Refusal(
            Cause.NO_PLACE, f"it is not clear where a module that {helper} can import would go", _BY_HAND
        )
    if is_free(module, CACHED_GET) and (way := _without_its_folder(module, home)):
        return Refusal(Cause.NO_PLACE, f"{way}, where `{home.dotted}` may not be importable", _BY_HAND)
    if home.path not in project.paths and (
        test := project.fact(("lists new file", home.path), lambda: listing_test(project, home.path))
    ):
        reason = f"{test} checks each file of a folder, and {home.path} would be one more"
        return Refusal(Cause.NO_PLACE, reason, _BY_HAND)
    if place := finder_of_new_file(project, home.path, tests_too=False):
        return Refusal(Cause.NO_PLACE, f"{place} lists a folder, and would find {home.path}", _BY_HAND)
    if image := project.fact(("copies", home.path), lambda: image_copying_by_name(project, home.path)):
        return Refusal(Cause.NO_PLACE, f"{image} copies files by name, and would miss {home.path}", _BY_HAND)
    major = max(version.major for version in module.settings.airflow)
    if project.layout.lacks(module.path, major) and passes_safe_mode(module.source.text + home.dotted, major):
        reason = f"importing `{home.dotted}` would give this file the words that make Airflow load it"
        return Refusal(Cause.NO_PLACE, reason, _BY_HAND)
    line = _import_line(module, home) if is_free(module, CACHED_GET) else 0
    calls = [call for call in calls if call.lineno >= line or module.scopes.function(call)]
    if not calls:
        return Refusal(
            Cause.NO_PLACE, "it runs before the file has set up `sys.path` for its helpers", _BY_HAND
        )
    edits = _renamed(module, calls)
    if home.path in project.paths:
        text = project.text(home.path)
    else:
        keyword = _keyword(module, calls[0])
        note = "  # a forked process starts afresh"
        text = _HEADER.format(package="airflow.sdk" if keyword == "default" else "airflow.models")
        text += _FUNCTION.format(
            default=keyword, owner="os.getpid(), ", note=note, get="Variable.get", deepcopy="deepcopy"
        )
        edits.append(Create(home.path, text))
    if is_free(module, CACHED_GET):
        text_of_import = f"from {home.dotted} import {CACHED_GET}\n"
        late = AddBlock(module.path, module.source.line_start(line), text_of_import)
        edits.append(late if line else NeedImport(module.path, home.dotted, CACHED_GET, first_party=True))
    elif not _defines_cache(module):
        return Refusal(Cause.NAME_TAKEN, f"`{CACHED_GET}` means something else in this file", _BY_HAND)
    return _checked(module, calls, text, edits, home.path)


def _defines_cache(module: Module) -> bool:
    symbol = module.scopes.top.symbols.get(CACHED_GET)
    return bool(symbol and symbol.reads and module.defined_as(symbol.reads[0]))


def _keyword(module: Module, call: ast.Call) -> str:
    """The keyword for a default: `default` in `airflow.sdk`, and `default_var` in `airflow.models`."""
    spellings = [str(meaning).startswith("airflow.sdk") for meaning in module.meanings(call.func)]
    return "default" if all(spellings) or argument(call, "default") else "default_var"


def _renamed(module: Module, calls: list[ast.Call]) -> list[Edit]:
    return [Replace(module.path, module.source.span(call.func), CACHED_GET) for call in calls]


def _checked(
    module: Module, calls: list[ast.Call], cache: str, edits: list[Edit], where: str
) -> Fix | Refusal:
    for call in calls:
        if f"def {CACHED_GET}(key, {_keyword(module, call)}=" not in cache or not is_placed(
            module, call.func
        ):
            reason = f"line {call.lineno} does not fit the `{CACHED_GET}` in {where}"
            return Refusal(Cause.NAME_TAKEN, reason, "import `Variable` from one Airflow module throughout")
    return Fix(f"Fetch it once, through `{CACHED_GET}` in {where}", tuple(edits))


def _import_line(module: Module, home: Home) -> int:
    """Where the import goes if a file extends `sys.path` before it imports its helpers, or else 0."""
    if not _is_always_on_path(module, home) and (proofs := _imports_from_root(module, home)):
        return (proofs[-1].end_lineno or 0) + 1
    leading = leading_imports(module.source)
    later = [s for s in module.tree.body if isinstance(s, (ast.Import, ast.ImportFrom)) and s not in leading]
    return (later[-1].end_lineno or 0) + 1 if later and "sys.path" in module.source.text else 0


def cache_home(project: Project, helper: str) -> Home | None:
    """Where the shared cache module can go.

    However a helper is imported shows one folder that is importable whenever the helper runs.
    """
    return project.fact(("cache home", helper), lambda: _home(project, helper))


def _home(project: Project, helper: str) -> Home | None:
    edges = (edge for edge in _edges_to(project, helper) if not project.layout.is_test(edge.importer))
    homes = {_home_by(project, helper, edge) for edge in edges}
    return homes.pop() if len(homes) == 1 else None


def _edges_to(project: Project, path: str) -> list[Edge]:
    """The absolute imports of a file, and of the packages above it."""
    files = [path, *(file for folder in folders_above(path) if (file := project.locator.file(folder)))]
    return [edge for file in files for edge in project.imports.edges_to(file) if edge.dotted]


def _without_its_folder(module: Module, home: Home) -> str | None:
    """How a file may run while the cache's folder is not on the path. None if it needs that one already."""
    project, path = module.project, module.path
    if _is_always_on_path(module, home):
        eager = loads(project, path)
        if any(edge.target in eager for edge in _edges_from_root(project, path, home)):
            return None
    elif _imports_from_root(module, home):
        return None
    elif way := _without_set_up(project, path, home):
        return way
    others = (edge for edge in _edges_to(project, path) if _home_by(project, path, edge) != home)
    return next((f"{edge.importer} imports `{edge.dotted}`" for edge in others), None) or other_way_in(module)


def _without_set_up(project: Project, path: str, home: Home) -> str | None:
    """How a file may be loaded with no import that shows the cache's folder to be on the path by then."""
    todo = [path]
    for each in todo:
        if project.layout.is_scanned(each) or project.layout.is_loaded_as_plugin(each):
            return f"Airflow also loads {each} by itself"
        for edge in _edges_to(project, each):
            if _home_by(project, each, edge).root != home.root:
                return f"{edge.importer} imports `{edge.dotted}`"
        todo += sorted({e.importer for e in project.imports.edges_to(each) if not e.dotted}.difference(todo))
    return None


def _is_always_on_path(module: Module, home: Home) -> bool:
    """Whether Airflow's processes start with the cache's folder on the path, so that no file must add it."""
    project = module.project

    def find() -> bool:
        stock = (
            stock_path(project, each, project.settings.airflow[0]) for each in project.layout.dag_folders
        )
        # Where the root is the DAG folder that is a guess: the repository may be cloned into the real one.
        if home.root and any(home.root in folders for folders in stock):
            return True
        # A file that Airflow loads by itself imports from there, and nothing has changed the path.
        return any(
            any(edge.nested_at is None for edge in _edges_from_root(project, path, home))
            and not any(holds_any(project.text(each), _PATH_WORDS) for each in (path, *loads(project, path)))
            for path in project.layout.scanned
            if not project.imports.edges_to(path)
        ) or any(each.folder == home.root for each in added_path(project))

    return project.fact(("always on path", home), find)


def _edges_from_root(project: Project, path: str, home: Home) -> Iterator[Edge]:
    """A file's absolute imports that need the same folder on the path as the cache does."""
    absolute = (edge for edge in project.imports.edges_from(path) if edge.dotted)
    return (edge for edge in absolute if _home_by(project, edge.target, edge) == home)


def _imports_from_root(module: Module, home: Home) -> list[ast.stmt]:
    """The top-level statements that make such an import. Below one, the cache can be imported too."""
    targets = {edge.target for edge in _edges_from_root(module.project, module.path, home)}
    return [
        statement
        for statement in module.tree.body
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and not getattr(statement, "level", 0)
        if any(targets.intersection(import_of(module, alias).files) for alias in statement.names)
    ]


def _home_by(project: Project, helper: str, edge: Edge) -> Home:
    place, names = stem(edge.target).split("/"), edge.dotted.split(".")
    while place and names and place[-1] == names[-1]:
        place, names = place[:-1], names[:-1]
    root = "/".join(place)
    below = helper.removeprefix(root).strip("/").split("/")[:-1]
    folder = project.layout.dag_folder(helper)
    if folder is None or len(folder) > len(root):
        # The DAG folder is imported as a package, or the helper is outside it.
        inner = below[:1] if folder is None else folder.removeprefix(root).strip("/").split("/")
        root, names = join(root, *inner), [*names, *inner]
    return Home(join(root, f"{_MODULE}.py"), ".".join((*names, _MODULE)))
