"""Try many generated programs, and print each fault with the smallest program that shows it.

python -m tests.generated.long_run --programs 2500 --airflow 2 --seed 1
"""

import argparse
import ast
import itertools
import re
import sys
from collections import Counter
from dataclasses import replace

from hypothesis import HealthCheck, Phase, given, seed, settings

from tests.generated import trial
from tests.generated.programs import programs

#: Airflow is started afresh for each batch, since nothing is forked and its memory only grows.
BATCH = 250
#: Hypothesis follows each new example with a few small variations of it, which would teach little here.
STRIDE = 4


def generate(number, count):
    found = []

    @seed(number)
    @settings(
        max_examples=count * STRIDE, phases=[Phase.generate], database=None, deadline=None,
        suppress_health_check=list(HealthCheck),
    )  # fmt: skip
    @given(programs())
    def collect(program):
        found.append(program)

    collect()
    return found[STRIDE - 1 :: STRIDE]


def _smaller(files):
    """The files with one statement gone, or with an expression replaced by a part of it or by a constant."""
    for path, text in reversed(files.items()):
        if not path.endswith(".py"):
            continue
        starts = [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]

        def span(node, starts=starts):
            first = (getattr(node, "decorator_list", None) or [node])[0]
            return starts[first.lineno - 1] + node.col_offset, starts[
                node.end_lineno - 1
            ] + node.end_col_offset

        nodes = list(ast.walk(ast.parse(text)))
        statements = sorted((node for node in nodes if isinstance(node, ast.stmt)), key=span, reverse=True)
        for start, end in map(span, statements):
            yield path, text[:start].rstrip(" ").removesuffix("\n") + text[end:]
        for node in nodes:
            if isinstance(node, ast.Assign | ast.Return) and not isinstance(node.value, ast.Constant | None):
                start, end = span(node.value)
                parts = (n for n in ast.iter_child_nodes(node.value) if isinstance(n, ast.Call | ast.Name))
                for other in ("'x'", "1", *(text[slice(*span(part))] for part in parts)):
                    if len(other) < end - start:
                        yield path, text[:start] + other + text[end:]


def minimise(live, program, fault):
    position = passed = 0
    while passed < len(candidates := list(_smaller(program.files))):
        path, text = candidates[position % len(candidates)]
        smaller = replace(program, files=program.files | {path: text})
        found = trial.try_program(live, smaller).fault if _compiles(text) else None
        if found and _likeness(found) == _likeness(fault):
            program, fault, passed = smaller, found, 0
        else:
            position, passed = position + 1, passed + 1
    return program, fault


def _compiles(text):
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


def _likeness(fault):
    """The same for faults that differ only in their names and numbers."""
    field = re.search(r"field='(\w+)|$", fault.detail)[1]
    error = re.search(r"\w+Error|$", fault.detail)[0]
    return fault.kind, re.sub(r"\d", "", field or ""), error


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--programs", type=int, default=2500)
    parser.add_argument("--airflow", type=int, choices=(2, 3), default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--examples", type=int, default=2, help="how many faults of each kind to minimise")
    args = parser.parse_args()
    tried, faults, fixes = set(), Counter(), Counter()
    batches = itertools.count()
    while len(tried) < args.programs:
        with trial.session(args.airflow) as live:
            for program in generate(f"{args.seed} {next(batches)}", BATCH):
                if len(tried) == args.programs or str(program.files) in tried:
                    continue
                tried.add(str(program.files))
                result = trial.try_program(live, program)
                fixes.update(result.fixed)
                if fault := result.fault:
                    faults[_likeness(fault)] += 1
                    if faults[_likeness(fault)] <= args.examples:
                        print("=" * 80, trial.describe(*minimise(live, program, fault)), sep="\n", flush=True)
        print(f"{len(tried)} programs, {faults.total()} faults, fixes: {dict(fixes)}", file=sys.stderr)
    for likeness, count in faults.most_common():
        print(count, *likeness, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
