"""Write codemods/dagfix_codemods/libraries/import_environment.json: the variables that imports read.

To regenerate it, from the project's development environment, on Linux with a C compiler:

    python scripts/generate_import_environment.py WORK_FOLDER PYTHON...

Each PYTHON is an environment of import_table/packages.txt. Each is traced into a JSON file in WORK_FOLDER,
which is reused: delete it to measure again. Reads by Python and by native code both count.

A package's row covers each of its traced modules, and all that those load. It holds only the first word of
each variable, and the name of each package loaded, so that it also covers the variables that are read only
if another is set, or by another version.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from generate_import_costs import trace

from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.libraries.import_costs import enclosing
from dagfix_codemods.libraries.import_environment import ANY, TABLE, family

#: These go through the whole environment, but only for their package's own prefix, for proxies, to hand it to
#: a probing subprocess, or to keep a copy for CGI. Any other module that lists it may read any variable.
PLAIN_LISTERS = (
    "tqdm.utils",
    "fsspec.config",
    "urllib.request",
    "platform",
    "ctypes.util",
    "wsgiref.handlers",
)


def families_read(report: Any, package: str) -> set[str]:
    modules = report["modules"]

    def imports(name: str) -> list[str]:
        named = [each for each in modules if package in enclosing(each)] if not name else modules[name][1]
        # Airflow itself is loaded before any DAG file.
        outside = (e for e in named if not f"{e}.".startswith("airflow.") or ".providers." in e)
        parents = (above for each in outside for above in enclosing(each))
        return [each for each in parents if each in modules and each != "airflow"]

    loaded = closure("", imports, {})
    asked = {name for module in loaded for name in report["variables"].get(module, ())}
    if any(name.startswith("*") and name[1:] not in PLAIN_LISTERS for name in asked):
        return {ANY}
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    return {family(name) for name in (*asked, *packages) if not name.startswith("*")} - {""}


def build(reports: list[Any]) -> dict[str, str]:
    found: dict[str, set[str]] = {}
    for report in reports:
        for package in report["packages"]:
            found.setdefault(package, set()).update(families_read(report, package))
    return {package: ANY if ANY in words else " ".join(sorted(words)) for package, words in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("pythons", nargs="+")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    source, library = Path(__file__).with_name("import_table") / "getenv.c", work / "getenv.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-O", "-o", library, source], check=True)
    reports = [
        trace(python, work / f"{n}.json", runs=1, LD_PRELOAD=str(library))
        for n, python in enumerate(arguments.pythons)
    ]
    TABLE.write_text(json.dumps(build(reports), indent=0, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
