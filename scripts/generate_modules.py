"""Writes the table of what can be imported from Airflow 2 and 3, by importing it.

python scripts/generate_modules.py PYTHON_WITH_AIRFLOW_2 PYTHON_WITH_AIRFLOW_3
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from types import ModuleType

TABLE = Path(__file__).parents[1] / "codemods/dagfix_codemods/airflow/modules.json"
#: What DAG files import. Of Airflow's other packages, only the name is kept.
_FOR_AUTHORS = re.compile(
    r"airflow(?:\.(?:contrib|datasets|decorators|exceptions|hooks|macros|models|notifications|operators|sdk"
    r"|sensors|timetables|triggers|utils|providers\.standard\.(?:hooks|operators|sensors))(?:\.[a-z]\w*){0,2})?"
)
_INTERNAL = re.compile(r"airflow\.(?:sdk\.(?:api|execution_time)|utils\.log)\.")


def table(pythons: list[str]) -> dict[str, dict[str, str]]:
    """For each version, each module's names. "*" means that they are not listed."""
    found: dict[str, dict[str, str]] = {}
    earlier: dict[str, str] = {}
    for python in pythons:
        with tempfile.TemporaryDirectory() as home:
            result = Path(home, "result.json")
            subprocess.run(
                [python, "-P", __file__, "--inside", result],
                input=json.dumps(earlier).encode(),
                env={**os.environ, "AIRFLOW_HOME": home},
                stdout=subprocess.DEVNULL,
                check=True,
            )
            version, earlier = json.loads(result.read_text())
        found[version] = earlier
    return found


def _describe(earlier: dict[str, str]) -> tuple[str, dict[str, str]]:
    warnings.simplefilter("ignore")
    airflow = importlib.import_module("airflow")
    root = Path(airflow.__path__[0])
    files = (path.relative_to(root.parent).with_suffix("") for path in root.rglob("*.py"))
    on_disk = {".".join(path.parts).removesuffix(".__init__") for path in files}
    modules = {".".join(name.split(".")[:2]): "*" for name in on_disk}
    for name in sorted(filter(_FOR_AUTHORS.fullmatch, on_disk)):
        modules[name] = "*"
        if not _INTERNAL.match(name):
            with contextlib.suppress(Exception):  # it needs an extra
                importlib.import_module(name)
    # Old names live on as modules that have no file.
    for name, module in list(sys.modules.items()):
        if _FOR_AUTHORS.fullmatch(name) and not _INTERNAL.match(name):
            modules[name] = " ".join(_names(name, module, earlier.get(name, "").split()))
    return ".".join(airflow.__version__.split(".")[:2]), dict(sorted(modules.items()))


def _names(name: str, module: ModuleType, earlier: list[str]) -> list[str]:
    names = set(vars(module))
    if "__getattr__" in names:
        parent = sys.modules[name.rpartition(".")[0] or name]
        files = filter(None, (vars(each).get("__file__") for each in (module, parent)))
        quoted = {word for file in files for word in re.findall(r'"(\w+)"', Path(file).read_text("utf-8"))}
        names.update(word for word in {*quoted, *earlier} - names if _serves(module, word))
    return sorted(each for each in names if not each.startswith("_") and f"{name}.{each}" not in sys.modules)


def _serves(module: ModuleType, name: str) -> bool:
    try:
        getattr(module, name)
    except AttributeError:
        return False
    except Exception as error:
        # It may lead to a provider that is not installed here.
        return "providers" in str(error)
    return True


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        Path(sys.argv[2]).write_text(json.dumps(_describe(json.load(sys.stdin))))
    elif len(sys.argv) == 3:
        TABLE.write_text(json.dumps(table(sys.argv[1:]), indent=0) + "\n")
    else:
        sys.exit(__doc__)
