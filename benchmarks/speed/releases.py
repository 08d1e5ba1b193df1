"""Times a check and --diff beside bare ast.parse and an earlier release, and prints one Markdown table.

Each repository gets one process with --jobs 1, and the quickest of several runs that take turns counts.
Then one command is given them all, and so starts up only once.
Times are CPU time, with start-up and child processes. The repositories are only read.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.speed import process
from benchmarks.speed.commands import BARE_PARSE
from benchmarks.speed.process import Command, Failed
from benchmarks.speed.table import heading, row
from dagfix.workspace.workspace import open_workspaces

_CHECKOUT = Path(__file__).resolve().parents[2]
_TIMEOUT = 600
_WAYS = ("a command each", "one command")
_PARSE = "`ast.parse` of every file"
_CHECK, _OLD_CHECK = "A check", "A check by the earlier release"
_DIFF, _OLD_DIFF = "`--diff`", "`--diff` by the earlier release"
_RATIOS = {
    "A check, over `ast.parse`": (_CHECK, _PARSE),
    "A check, over the earlier release's": (_CHECK, _OLD_CHECK),
    "`--diff`, over the earlier release's": (_DIFF, _OLD_DIFF),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed.releases", description=__doc__)
    parser.add_argument("groups", nargs="+", type=Path, metavar="GROUP", help="a folder of repositories")
    parser.add_argument("--against", required=True, type=Path, metavar="CHECKOUT", help="the earlier release")
    parser.add_argument("--repeat", type=int, default=2, metavar="N", help="runs of each (default: 2)")
    options = parser.parse_args()
    if options.repeat < 2:
        parser.error("--repeat: at least 2, since a first run may compile bytecode")
    if not (options.against / "dagfix/cli.py").is_file():
        parser.error(f"--against: {options.against} is not a checkout of dagfix")
    groups = {group: sorted(filter(Path.is_dir, group.resolve().glob("[!.]*"))) for group in options.groups}
    for group, repositories in groups.items():
        if not repositories:
            parser.error(f"{group} holds no repository")
    os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONUNBUFFERED="")  # as for an installed command
    try:
        batches = (batch for each in groups.values() for batch in ([[one] for one in each], [each]))
        columns = [_sums(each, options.against.resolve(), options.repeat) for each in batches]
    except Failed as failure:
        parser.exit(2, f"a run failed: {failure}\n")
    titles = [f"{group.name} ({len(each)}), {way}" for group, each in groups.items() for way in _WAYS]
    heading("Speed", "CPU time, summed", *titles)
    for name in columns[0]:
        row(name, *(f"{sums[name]:.1f} s" for sums in columns))
    for name, (over, under) in _RATIOS.items():
        row(name, *(f"{sums[over] / sums[under]:.2f}x" for sums in columns))


def _sums(batches: list[list[Path]], earlier: Path, repeat: int) -> dict[str, float]:
    sums: defaultdict[str, float] = defaultdict(float)
    for batch in batches:
        files = (each.root / path for each in open_workspaces(batch) for path in each.paths)
        commands = {
            _PARSE: Command([sys.executable, "-c", BARE_PARSE], batch[0], b"\0".join(map(bytes, files))),
            _OLD_CHECK: _dagfix(earlier, batch),
            _CHECK: _dagfix(_CHECKOUT, batch),
            _OLD_DIFF: _dagfix(earlier, batch, "--diff"),
            _DIFF: _dagfix(_CHECKOUT, batch, "--diff"),
        }
        turns = [[process.run(each, _TIMEOUT).cpu for each in commands.values()] for _ in range(repeat)]
        for name, runs in zip(commands, zip(*turns, strict=True), strict=True):
            sums[name] += min(runs)
    return sums


def _dagfix(checkout: Path, batch: list[Path], *flags: str) -> Command:
    """A real repository may hold a file that does not parse, for which the command exits with 2."""
    words = [sys.executable, "-P", "-m", "dagfix", "--jobs", "1", *flags, *map(str, batch)]
    path = {"PYTHONPATH": f"{checkout}{os.pathsep}{checkout / 'codemods'}"}
    return Command(words, Path(os.path.commonpath(batch)), codes=(0, 1, 2), environment=path)


if __name__ == "__main__":
    main()
