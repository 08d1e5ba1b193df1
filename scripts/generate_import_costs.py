"""Write codemods/dagfix_codemods/libraries/import_costs.json: what each module loads, and its CPU time.

To regenerate it, from the project's development environment:

    python scripts/generate_import_costs.py WORK_FOLDER PYTHON...

Each PYTHON is an environment with Airflow 2 or 3 and the packages to measure; import_table/packages.txt
lists those of the shipped table. Where several have a module, the first decides. End with a bare
Airflow 2 and 3, which show what Airflow always loads. Each is traced into
a JSON file in WORK_FOLDER, which is reused: delete it to measure again.

The table has a row for each module that costs clearly more than its parent package. The time of every
other module is added to the smallest row that loads it, so the rows of any set of imports add up.
submodule_loaders.json, beside it, says which rows load the submodules that are too cheap for a row.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.libraries import import_costs
from dagfix_codemods.libraries.import_costs import enclosing

#: Milliseconds beyond its parent for which a package, and a module inside one, gets a row.
PACKAGE_MS, MODULE_MS = 3, 10
#: The trace collects no garbage. A fork of the DAG processor does, and copies its parent's pages meanwhile.
IN_A_FORK = 1.5
PROVIDER = re.compile(r"airflow\.providers\..*\.hooks\.")


def trace(python: str, report: Path, runs: int = 2, **environment: str) -> Any:
    # The first run compiles the bytecode.
    for _ in range(0 if report.exists() else runs):
        with tempfile.TemporaryDirectory() as home:
            subprocess.run(
                [python, "-P", Path(__file__).with_name("import_table") / "trace.py", report],
                cwd=home,
                # Nothing of the caller's Airflow or cloud accounts is passed on.
                env={"HOME": home, "PATH": os.defpath, **environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                check=True,
            )
    return json.loads(report.read_text())


class Graph:
    """The modules of all traces, without those that Airflow always holds."""

    def __init__(self, traces: list[Any], free: set[str]) -> None:
        self.ms: dict[str, float] = {}
        self.imports: dict[str, list[str]] = {}
        for each in traces:
            held = set(each["held"])
            for name, (ms, imports) in each["modules"].items():
                # The other major has other code by these names, which need not load what this one holds.
                is_core = name.startswith("airflow.") and not name.startswith("airflow.providers.")
                if name not in free and name not in self.ms and not (is_core and name in held):
                    self.ms[name] = ms * IN_A_FORK
                    self.imports[name] = [
                        *(set(imports) - held if is_core else imports),
                        name.rpartition(".")[0],
                    ]
        self.loaded = cache(self._loaded)

    def _loaded(self, name: str) -> set[str]:
        return {name} | closure(name, lambda each: self.ms.keys() & self.imports[each], {})

    def cost(self, names: set[str]) -> float:
        return sum(map(self.ms.__getitem__, names))


def choose_rows(graph: Graph) -> list[str]:
    """Smallest first."""
    rows: set[str] = set()
    for name in sorted(graph.ms):
        parent = next((each for each in reversed(enclosing(name)) if each in rows), None)
        before = graph.loaded(parent) if parent else set()
        if name not in before and graph.cost(graph.loaded(name) - before) >= (
            MODULE_MS if "." in name else PACKAGE_MS
        ):
            rows.add(name)
    return sorted(rows, key=lambda name: (len(graph.loaded(name)), len(name), name))


def describe_rows(graph: Graph) -> dict[str, str]:
    """Each row is its own milliseconds, then the fewest rows that give all that it loads."""
    rows, counted, table = choose_rows(graph), set[str](), {}
    for name in rows:
        loaded = graph.loaded(name)
        direct, covered = [], {name}
        for other in reversed(rows):
            if other in loaded and other not in covered:
                direct.append(other)
                covered |= {other} if name in graph.loaded(other) else graph.loaded(other)
        table[name] = " ".join((str(round(graph.cost(loaded - counted))), *sorted(direct)))
        counted |= loaded
    return table


def build(traces: list[Any]) -> dict[str, dict[str, str]]:
    held: dict[str, set[str]] = {}
    submodules, functions, hooks = {}, {}, {}
    for each in reversed(traces):
        # Airflow loads some packages only if they are installed.
        held.setdefault(each["airflow"][0], set(each["held"])).intersection_update(each["held"])
        submodules |= each["submodules"]
        functions |= each["functions"]
        hooks |= each["hooks"]
    free = set.intersection(*held.values())
    rows = describe_rows(Graph(traces, free))
    providers = {
        name.partition(".hooks.")[0] for each in traces for name in each["modules"] if PROVIDER.match(name)
    }
    packages = providers.union(*(each["packages"] for each in traces))
    unloaded = {
        package: " ".join(name for name in inner if f"{package}.{name}" not in free)
        for package, inner in submodules.items()
        if "._" not in f".{package}"
    }
    return {
        "held": {major: " ".join(sorted(rows.keys() & names)) for major, names in held.items()},
        "rows": rows,
        "packages": {"measured": " ".join(sorted(packages))},
        "unloaded": {package: inner for package, inner in unloaded.items() if inner},
        "functions": {
            module: " ".join(names)
            for module, names in functions.items()
            if names and module not in free and "._" not in f".{module}"
        },
        "hooks": {
            "fetch": " ".join(sorted(name for name, fetches in hooks.items() if fetches)),
            "lazy": " ".join(sorted(name for name, fetches in hooks.items() if not fetches)),
        },
    }


def submodule_loaders(traces: list[Any], table: dict[str, dict[str, str]]) -> dict[str, str]:
    """For each submodule with no row that its package leaves out, the package's rows that load it.

    A row is left out if it loads one that is listed.
    """
    graph, rows = Graph(traces, set()), table["rows"]
    found = {}
    for package, inner in table["unloaded"].items():
        own = [row for row in rows if row.startswith(f"{package}.") and row in graph.ms]
        for name in (f"{package}.{each}" for each in inner.split()):
            loaders = {row for row in own if name in graph.loaded(row) and name not in enclosing(row)}
            if loaders and name not in rows:
                found[name] = " ".join(sorted(r for r in loaders if loaders.isdisjoint(rows[r].split()[1:])))
    return {name: loaders for name, loaders in found.items() if loaders}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("pythons", nargs="+")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    traces = [
        trace(python, arguments.work.resolve() / f"{n}.json") for n, python in enumerate(arguments.pythons)
    ]
    table = build(traces)
    for path, content in (
        (import_costs.TABLE, table),
        (import_costs.LOADERS, submodule_loaders(traces, table)),
    ):
        path.write_text(json.dumps(content, indent=0, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
