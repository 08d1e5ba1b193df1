"""Which files run when a DAG file is parsed: the imports that are made at parse time."""

from __future__ import annotations

from collections import defaultdict

from dagfix_codemods.analysis.index.import_graph import Edge, closure
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.analysis.timing.when import When, when


def loads(project: Project, path: str) -> set[str]:
    """The project's files that are imported along with this one."""

    def step(importer: str) -> list[str]:
        edges = project.imports.edges_from(importer)
        return project.fact(
            ("direct loads", importer), lambda: [e.target for e in edges if _is_eager(project, e)]
        )

    return closure(path, step, project.fact("loads", dict))


def loaders(project: Project, path: str) -> set[str]:
    """The files whose import also imports this one."""
    return closure(path, lambda target: _direct_loaders(project, target), project.fact("loaders", dict))


def is_parsed(project: Project, path: str) -> bool:
    """Whether the file's top level runs while Airflow parses DAG files."""
    return project.layout.is_scanned(path) or bool(dag_files_loading(project, path))


def is_dag_file(project: Project, path: str) -> bool:
    """Whether Airflow scans a file that defines a DAG or that nothing imports. A scanned helper is none."""
    layout = project.layout
    return layout.is_scanned(path) and (layout.defines_dag(path) or not project.imports.edges_to(path))


def dag_files_loading(project: Project, path: str) -> list[str]:
    """The DAG files that pay for this file's top level, itself included."""
    known: dict[str, list[str]] = project.fact("DAG files loading", dict)
    if path not in known:
        found, seen, todo = set[str](), {path}, [path]
        for each in todo:
            if each in known:
                found.update(known[each])
                continue
            if is_dag_file(project, each):
                found.add(each)
            fresh = _direct_loaders(project, each) - seen
            seen |= fresh
            todo += fresh
        known[path] = sorted(found)
    return known[path]


def is_loaded_by_script(project: Project, path: str) -> bool:
    """Whether a file that may be run as a program imports this one."""
    scripts = project.imports.dependents(path).intersection(project.containing("__main__"))
    return any(project.live_modules(scripts))


def policy_files(project: Project) -> set[str]:
    """Cluster policies and listeners, with what they import. Their code sees every task."""

    def find() -> set[str]:
        roots = [path for path in project.python_files if path.endswith("airflow_local_settings.py")]
        roots += project.containing("hookimpl")
        return set(roots).union(*map(project.imports.dependencies, roots))

    return project.fact("policy files", find)


def imports_while_parsed(project: Project, path: str, offset: int) -> bool:
    """Whether the indented import whose keyword is at this offset runs at parse time."""

    def eager_lines() -> dict[int, bool]:
        lines: defaultdict[int, bool] = defaultdict(bool)
        if project.layout.is_test(path) or (module := project.module_or_none(path)) is None:
            return lines
        for statement in module.scopes.imports:
            if statement.col_offset and module.is_own_import(statement):
                keyword = module.source.text.index("import", *module.source.span(statement))
                lines[keyword] = When.PARSE in when(module, statement)
        return lines

    return project.fact(("eager", path), eager_lines)[offset]


def _direct_loaders(project: Project, path: str) -> set[str]:
    edges = project.imports.edges_to(path)
    return project.fact(
        ("direct loaders", path), lambda: {e.importer for e in edges if _is_eager(project, e)}
    )


def _is_eager(project: Project, edge: Edge) -> bool:
    return edge.nested_at is None or imports_while_parsed(project, edge.importer, edge.nested_at)
