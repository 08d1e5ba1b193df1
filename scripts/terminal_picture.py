"""Draws docs/diff.svg from what `dagfix --diff` prints on a terminal for the example project."""

from __future__ import annotations

import io
import os
import re
import sys
from pathlib import Path

import pexpect
from rich.console import Console
from rich.text import Text

CHECKOUT = Path(__file__).parents[1]
COLUMNS = 100


def main() -> None:
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    printed = pexpect.run(
        f"{sys.executable} -m dagfix --diff",
        cwd=CHECKOUT / "examples/shop",
        env={**environment, "TERM": "xterm-256color"},
        encoding="utf-8",
        dimensions=(50, COLUMNS),
    )
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.from_ansi("$ dagfix --diff\n" + printed.replace("\r\n", "\n")))
    picture = console.export_svg(title="examples/shop", unique_id="dagfix")
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (CHECKOUT / "docs/diff.svg").write_text(re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL))


if __name__ == "__main__":
    main()
