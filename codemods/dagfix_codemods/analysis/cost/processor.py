"""What is loaded before a DAG file is parsed, and so costs its parse nothing.

| Who parses                   | What it holds already                                              |
|------------------------------|--------------------------------------------------------------------|
| A task's process             | Airflow and the plugins                                            |
| A fork of the DAG processor  | The same, and the `airflow.*` modules that any scanned file names  |

The processor imports the last before it forks, and keeps them. Airflow calls these pre-imports.
"""

from __future__ import annotations

from collections import defaultdict

from dagfix_codemods.airflow.config import pre_imports_modules
from dagfix_codemods.analysis.cost.imports import parts_loaded
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.libraries.import_costs import Parts, has_unmeasured, milliseconds
from dagfix_codemods.libraries.packages import parts_imported
from dagfix_codemods.model import Cost
from dagfix_codemods.regex import regex

#: A saving below this many milliseconds is not worth an edit.
WORTHWHILE_MS = 10
#: Unless one edit saves this many in a sweep, since many DAG files load it.
WORTHWHILE_SWEEP_MS = 100
#: What the processor spends on a file besides importing it: a fork, a look at its text, and the bookkeeping.
FORK_MS = 30
#: Airflow looks at direct top-level statements alone, and at the module that they name.
_PRE_IMPORT = regex(r"\n(?:from|import) +(airflow\.[\w.]+)")


def cost_of(project: Project, parts: Parts) -> Cost:
    """What loading these parts adds to a parse in the DAG processor, and to a task's start."""
    plugins = held_by_plugins(project)
    processor = held_by_processor(project) if project.settings.at_least(2, 6) else plugins
    left = (milliseconds(parts - held) for held in (processor, plugins))
    least = min(WORTHWHILE_MS, milliseconds(parts))
    # More than one digit would claim more than is known of the user's machine.
    parse_ms, start_ms = (round(ms, 1 - len(str(ms))) if ms >= least else 0 for ms in left)
    return Cost(parse_ms, start_ms, is_nominal=has_unmeasured(parts))


def is_worthwhile(parts: Parts) -> bool:
    return milliseconds(parts) >= WORTHWHILE_MS


def plugin_files(project: Project) -> frozenset[str]:
    """The files that every Airflow process runs once, at its start."""

    def find() -> frozenset[str]:
        plugins = [path for path in project.python_files if project.layout.is_loaded_as_plugin(path)]
        return frozenset(plugins).union(*(loads(project, path) for path in plugins))

    return project.fact("plugin files", find)


def held_by_plugins(project: Project) -> Parts:
    return project.fact("held by plugins", lambda: parts_loaded(project, plugin_files(project)))


def held_by_processor(project: Project) -> Parts:
    def find() -> Parts:
        pre_imported = (parts_imported(name, project.settings) for name in pre_importers(project))
        # The parent reads back each serialized DAG, and so a task's `pod_override`.
        pods = (
            parts_imported("kubernetes.client", project.settings)
            if project.containing("pod_override")
            else ()
        )
        return held_by_plugins(project).union(pods, *pre_imported)

    return project.fact("held by the processor", find)


def pre_imports(project: Project, path: str) -> tuple[str, ...]:
    """The modules that the processor imports on behalf of one file."""
    wanted = pre_imports_modules(project.settings) and project.layout.is_scanned(path)
    return _named(project.text(path)) if wanted else ()


def pre_importers(project: Project) -> dict[str, list[str]]:
    """Each pre-imported module, with the files that name it."""

    def find() -> dict[str, list[str]]:
        files = defaultdict(list)
        for path, names in (
            project.search(_named, _named).items() if pre_imports_modules(project.settings) else ()
        ):
            for name in names if project.layout.is_scanned(path) else ():
                files[name].append(path)
        return dict(files)

    return project.fact("pre-importers", find)


def _named(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PRE_IMPORT.findall(f"\n{text}".replace("\r", "\n"))))
