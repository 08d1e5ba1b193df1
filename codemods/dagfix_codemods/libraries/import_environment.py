"""Which environment variables a package may read while it is imported.

scripts/generate_import_environment.py writes the table.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from dagfix_codemods.libraries.import_costs import enclosing

TABLE = Path(__file__).with_name("import_environment.json")
#: The row of a package that lists the environment.
ANY = "*"
#: The starts of variables that the system, Python, or another build of a numeric library reads.
_READ_BY_ANY = (
    *("PATH", "HOME", "USER", "TMP", "TEMP", "TZ", "LANG", "LC", "LD", "DYLD", "XDG", "SSL", "PYTHON"),
    *("OMP", "GOMP", "KMP", "MKL", "OPENBLAS", "BLIS", "VECLIB", "NUMEXPR", "CUDA", "JAVA"),
)


def may_read_on_import(module: str, variable: str) -> bool:
    """Whether importing a dotted name may read a variable. A package that the table lacks may read any."""
    row = next((_table()[name] for name in enclosing(module) if name in _table()), ANY)
    word = family(variable)
    return row == ANY or word in row.split() or word.startswith(_READ_BY_ANY)


def family(variable: str) -> str:
    """The first word of a variable's name, which related variables share."""
    return variable.strip("_").partition("_")[0].upper()


@cache
def _table() -> dict[str, str]:
    table: dict[str, str] = json.loads(TABLE.read_bytes())
    return table
