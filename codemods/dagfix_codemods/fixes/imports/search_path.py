"""Whether an import finds the same files in a task as it does while its file is parsed.

It does if the same folders are searched in the same order, and each still means the same place.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import chain
from posixpath import basename, dirname, normpath

from dagfix_codemods.analysis.cost.imports import Import, eager_imports, parts_loaded
from dagfix_codemods.analysis.effects.environment import changes_beside
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.loading import dag_files_loading, loaders, loads
from dagfix_codemods.analysis.uses.attachments import RUNS_TESTS
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

#: What leaves every folder on `sys.path`, so that an import finds later what it finds now.
_KEEPS_FOLDERS = ("append", "insert", "extend", "index", "count", "copy")
#: A path that is made with one of these starts at the root.
_ABSOLUTE = ("__file__", "abspath", "realpath", "resolve", "absolute", "getcwd", "cwd")
_MAKES_ZIP = regex(
    r"(?m)^[^#\n]*?(?:(?<![\w.-])zip +[^\s&|;].*\.zip|(?<![\w.-])zip +-|-m zip(?:file +-c|app)|7z +a "
    r"|git archive|Compress-Archive|make_archive\(|ZipFile\(.*[\"']w[\"']).*"
)
_NAMES_DAGS = regex(r"(?i)(?<![a-z])dags?(?![a-z])")


def zipping_file(project: Project) -> str | None:
    """A build file that may pack DAGs into a zip, which is on `sys.path` only while it is parsed."""

    def zips_dags(text: str) -> bool:
        commands = _MAKES_ZIP.findall(text) if holds_any(text, ("zip", "Zip")) else ()
        # Managed services take the plugins as a zip, and the DAGs as they are.
        return any(_NAMES_DAGS.search(text if "plugins" not in each else each) for each in commands)

    def find() -> str | None:
        layout = project.layout
        outside = (p for p in project.python_files if layout.dag_folder(p) is None or "/" not in p)
        scripts = (p for p in outside if zips_dags(project.text(p)) and not layout.is_test(p))
        images = ((path, project.text(path)) for path in project.paths if "Dockerfile" in path)
        built = (path for path, text in chain(project.attachments(RUNS_TESTS), images) if zips_dags(text))
        return next((p for p in scripts if not dag_files_loading(project, p)), None) or next(built, None)

    return project.fact("zipping file", find)


def later_path_change(module: Module, imported: Import) -> Site | None:
    """Code after which an import may find nothing, or another module of the same name."""
    project = module.project
    changers = project.containing("sys.path", "from sys", "sys as")
    if not changers:
        return None
    namesakes = _namesakes(module, imported)
    moves = (change for change, _ in changes_beside(module)) if imported.files else ()
    move = next((each for each in moves if last_name(getattr(each.node, "func", each.node)) == "chdir"), None)
    running_later = {module.path, *loaders(project, module.path)}
    near = project.imports.companions(module.path) if namesakes or move else running_later
    for other in project.live_modules(p for p in changers if p in near):
        for node in _path_uses(other):
            may_shadow = _puts_first(other, node, namesakes) and not _is_earlier(
                Site(other, node), module, imported
            )
            if may_shadow or (other.path in running_later and not _keeps_folders(other, node)):
                return Site(other, node)
            if move and not _is_absolute(other, other.scopes.statement(node), set()):
                return move
    return None


def _path_uses(module: Module) -> Iterator[ast.expr]:
    named = module.scopes.top.symbols.get("path")
    nodes = (*module.scopes.attributes.get("path", ()), *(named.reads if named else ()))
    return (node for node in nodes if module.qualified(node) == "sys.path")


def _is_absolute(module: Module, code: ast.AST, seen: set[ast.AST]) -> bool:
    """Whether the folder that code names is the same from any working folder."""
    seen.add(code)
    for node in walk(code):
        if last_name(node) in _ABSOLUTE:
            return True
        if isinstance(node, ast.Call) and node.args and known_text(module, node.args[-1]).startswith("/"):
            return True
        if (value := module.value_of(node)) and value.node not in seen and _is_absolute(*value, seen):
            return True
    return False


def _is_earlier(change: Site, module: Module, imported: Import) -> bool:
    """Whether code has surely run before an import: above it, or above each way to it in a DAG file."""
    other, node = change
    graph = module.project.imports
    if other.scopes.function(node) or other is module:
        return not other.scopes.function(node) and node.lineno < imported.alias.lineno
    earlier = (each for each in eager_imports(other) if each.alias.lineno < node.lineno)
    return not graph.edges_to(other.path) and not any(
        module.path in (path, *graph.dependencies(path)) for each in earlier for path in each.files
    )


def _puts_first(module: Module, path: ast.expr, places: list[str]) -> bool:
    """Whether a use of `sys.path` may put the folder of one of these modules before others."""
    method = module.parents[path]
    if not places or getattr(method, "attr", "") != "insert":
        return bool(places) and not _keeps_folders(module, path)
    arguments = getattr(module.parents[method], "args", ())
    folder = basename(normpath(known_text(module, arguments[-1]))) if arguments else UNKNOWN
    is_open = UNKNOWN in folder or not folder.strip(".")
    return is_open or any(basename(dirname(place)) in (folder, "") for place in places)


def _namesakes(module: Module, imported: Import) -> list[str]:
    """The project's modules that are named like one that an import loads, and may be another."""
    project, places = module.project, module.project.locator.places_named
    files = sorted({*imported.files}.union(*(loads(project, path) for path in imported.files)))
    own = (places(basename(stem(path))) for path in files)
    parts = parts_loaded(project, imported.files) if imported.files else imported.parts
    packages = {name.partition(".")[0] for name in (imported.name, *parts) if name}
    # A folder with no `__init__.py` hides no installed package.
    hiding = (place for name in packages for place in places(name) if project.locator.file(place))
    return [*hiding, *(place for alike in own if alike[1:] for place in alike)]


def _keeps_folders(module: Module, path: ast.expr) -> bool:
    match module.parents[path]:
        case ast.Attribute(_, method):
            return method in _KEEPS_FOLDERS
        case (
            ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.FormattedValue() | ast.AugAssign() | ast.For()
        ):
            return True
        case ast.Call(func):
            return module.qualified(func).startswith("builtins.")
    return False
