"""Writes the table of Airflow 2's old import paths, each with the provider's module that it leads to.

python scripts/generate_old_paths.py PYTHON_WITH_AIRFLOW_2
"""

from __future__ import annotations

import ast
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from dagfix_codemods.airflow.old_paths import TABLE

_PACKAGES = ("contrib.hooks", "contrib.operators", "contrib.sensors", "hooks", "operators", "sensors")
_LOCATE = "import importlib.util as u; print(u.find_spec('airflow').submodule_search_locations[0])"


def table(python: str) -> dict[str, str]:
    """An old module stands for all its names, unless they lead to different modules."""
    root = Path(subprocess.check_output([python, "-P", "-c", _LOCATE], text=True).strip())
    found = {}
    for module, names in _old_modules(root):
        homes = {f"{module}.{name}": new.rpartition(".")[0] for name, new in names.items()}
        found |= dict.fromkeys([module], *set(homes.values())) if len(set(homes.values())) == 1 else homes
    return {old: new for old, new in sorted(found.items()) if new.startswith("airflow.providers.")}


def _old_modules(root: Path) -> Iterator[tuple[str, dict[str, str]]]:
    for package in _PACKAGES:
        for statement in ast.parse(root.joinpath(*package.split("."), "__init__.py").read_bytes()).body:
            match statement:
                case ast.Assign([ast.Name("__deprecated_classes")], value):
                    modules = ast.literal_eval(value).items()
                    yield from ((f"airflow.{package}.{name}", names) for name, names in modules)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    TABLE.write_text(json.dumps(table(sys.argv[1]), indent=0) + "\n")
