"""Times dagfix beside bare ast.parse, ruff's AIR rules and airflint, and prints Markdown tables.

Each time is the median of whole runs, start-up included, and CPU time counts every child process.
Memory is the peak of their sum, sampled in a run of its own. Folders are copied, never changed.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import tempfile
from pathlib import Path

from benchmarks.speed import commands, scaling
from benchmarks.speed.bench import Bench
from benchmarks.speed.process import Failed
from dagfix.live.arguments import seconds
from dagfix.workspace.arguments import positive_integer
from dagfix.workspace.parallel import usable_cores

PARTS = (*commands.PARTS, *scaling.PARTS)
SIZES = ("one", "usual", "large")

_EPILOG = f"""\
parts:
  {", ".join(commands.PARTS)}
      on each size. check brings ast.parse and ruff, and diff brings airflint.
  files, findings, depth, users
      ten times as many: files, findings in one file, imports in a chain, users of one constant
  lattice, star, table, readers
      the same for levels of constants, files with `import *`, look-ups in one dict, functions that read it
  secrets, uncalled
      the same for secrets in one file, and files whose `@dag` function is never called
  memory, cores
      on the large project

sizes:
  one     one file of a generated project, a tenth the size of the large one
  usual   each FOLDER, or else a generated project of 100 files
  large   a generated project of --files files

examples:
  python -m benchmarks.speed --only check diff --sizes usual -- ~/dags
  python -m benchmarks.speed --only editor stdin --sizes one
  python -m benchmarks.speed --airflint airflint-env/bin/airflint --python airflow-env/bin/python"""


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if options.files < 200:
        parser.error("--files: at least 200, so that a tenth of it still holds every kind of file")
    for folder in options.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if options.keep and options.keep.exists():
        parser.error(f"--keep: {options.keep} exists already")
    print(
        f"# Speed\n\n{usable_cores()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )
    if not options.airflint and "diff" in options.only:
        print("airflint is left out: give --airflint.")
    if not options.python and {"verify", "profile"}.intersection(options.only):
        print("verify and profile are left out: give --python.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, (options.keep or Path(scratch)).resolve())
        try:
            _measure(bench)
        except Failed as failure:
            parser.exit(2, f"dagfix could not check a project: {failure}\n")
        finally:
            bench.targets.show()


def _measure(bench: Bench) -> None:
    sizes = bench.options.sizes if set(commands.PARTS).intersection(bench.options.only) else ()
    if "one" in sizes:
        commands.one_file(bench)
    if "usual" in sizes:
        commands.together(bench, [commands.whole_project(bench, subject) for subject in bench.usual()])
    if "large" in sizes:
        commands.whole_project(bench, bench.large)
    scaling.measure(bench)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed",
        description=__doc__,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="a repository to time")
    add("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help="default: every part")
    add("--sizes", nargs="+", choices=SIZES, default=SIZES, metavar="SIZE", help="default: every size")
    add(
        "--files",
        type=int,
        default=10_000,
        metavar="N",
        help="scales the generated projects (default: 10000)",
    )
    add("--airflint", type=_program, metavar="PATH", help="the airflint command")
    add(
        "--python", type=_program, metavar="PY", help="has Airflow; verify and profile then RUN the DAG files"
    )
    add("--repeat", type=positive_integer, default=3, metavar="N", help="runs of what is quick (default: 3)")
    add("--timeout", type=seconds, default=600, metavar="S", help="seconds for one run (default: 600)")
    add("--keep", type=Path, metavar="DIR", help="leave the projects in this new folder, for a profiler")
    return parser


def _program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return os.path.abspath(found)


if __name__ == "__main__":
    main()
