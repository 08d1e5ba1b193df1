"""How check and --diff grow with the project, and shrink with a second core."""

from __future__ import annotations

from dataclasses import replace

from benchmarks.speed import shapes
from benchmarks.speed.bench import Bench
from benchmarks.speed.process import Cost, Failed
from benchmarks.speed.subject import Subject, generated
from benchmarks.speed.table import attempt, heading, megabytes, row, times, value

#: Part: (what grows, the shape, the number that divides --files to give its larger size).
_SHAPES = {
    "findings": ("findings in one file", shapes.findings, 5),
    "depth": ("import depth", shapes.depth, 10),
    "users": ("users of one constant", shapes.users, 10),
    "lattice": ("levels of constants", shapes.lattice, 125),
    "star": ("DAG files with `import *`", shapes.star, 10),
    "table": ("look-ups in one dict", shapes.table, 5),
    "readers": ("functions that read one dict", shapes.readers, 10),
    "secrets": ("secrets in one file", shapes.secrets, 10),
    "uncalled": ("uncalled DAGs", shapes.uncalled, 10),
}
PARTS = ("files", *_SHAPES, "memory", "cores")

_MODES = {"check": [], "--diff": ["--diff"]}


def measure(bench: Bench) -> None:
    parts, files = [part for part in PARTS if part in bench.options.only], bench.options.files
    if parts:
        heading("Scaling", "What", "Size", "Command", "CPU", "Wall", "Memory")
    for mode in _MODES:
        if "files" in parts:
            _growth(bench, "files", mode, {files // 10: bench.medium, files: bench.large})
        if "memory" in parts:
            _memory(bench, mode)
        if "cores" in parts:
            _cores(bench, mode)
    for part in filter(_SHAPES.__contains__, parts):
        what, shape, divisor = _SHAPES[part]
        small = max(1, files // divisor // 10)
        subjects = {n: generated(what, bench.home / f"{part}-{n}", shape(n)) for n in (small, 10 * small)}
        for mode in _MODES:
            _growth(bench, what, mode, subjects)


def _growth(bench: Bench, what: str, mode: str, subjects: dict[int, Subject]) -> None:
    def cost(size: int) -> Cost | Failed:
        command = subjects[size].checking(*_MODES[mode], "--jobs", "1")
        result = attempt(lambda: replace(bench.time(command), memory=bench.memory(command)))
        memory = "" if isinstance(result, Failed) else megabytes(result.memory)
        row(what, f"{size:,}", f"{mode} --jobs 1", *times(result), memory)
        return result

    small, large = map(cost, subjects)
    title = f"of {mode}, 10x the {what}"
    bench.targets.at_most(12, "x", f"CPU time {title}", lambda: value(large).cpu / value(small).cpu)
    bench.targets.at_most(12, "x", f"Memory {title}", lambda: value(large).memory / value(small).memory)


def _memory(bench: Bench, mode: str) -> None:
    size = attempt(lambda: bench.memory(bench.large.checking(*_MODES[mode])))
    row("files, every core", f"{bench.options.files:,}", mode, "", "", megabytes(size))
    bench.targets.at_most(500, " MB", f"Memory of {mode}, {bench.large.name}", lambda: value(size) / 1e6)


def _cores(bench: Bench, mode: str) -> None:
    def cost(jobs: str) -> Cost | Failed:
        result = attempt(lambda: bench.time(bench.large.checking(*_MODES[mode], "--jobs", jobs)))
        row("cores", f"{bench.options.files:,}", f"{mode} --jobs {jobs}", *times(result), "")
        return result

    one, two = cost("1"), cost("2")
    what = f"Speed of {mode} on two cores over one, {bench.large.name}"
    bench.targets.at_least(1.6, "x", what, lambda: value(one).wall / value(two).wall)
