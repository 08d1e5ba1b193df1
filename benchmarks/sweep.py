"""The CPU of a sweep in Airflow's real DAG processor, and of a task's start, before and after each tool.

    python -m benchmarks.sweep FOLDER --python PY --dags dags --results results.json
    python -m benchmarks.sweep --results results.json          the table of all that was measured

A file's time is its mean over the steady sweeps. Those are spaced over a cycle of the processor's garbage
collector, since a large parse pays for a full collection in one part of that cycle and not in the rest.

It RUNS the folder's DAG files, on copies, with no guard. Read them first, and use `unshare -n`.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean, mean

from ruff import find_ruff_bin

from tests.support.processor import Deployment, inherited_environment

SIDES = ("before", "fix", "preload", "airflint", "profile")
MEASURES = ("cpu", "fork_cpu", "cpu_less_gc")


class Copy:
    """A repository to change and measure."""

    def __init__(self, args, scratch):
        self.args = args
        self.root = shutil.copytree(args.folder, scratch / "tree" / args.folder.name, symlinks=True)
        self.deployment = Deployment(
            args.python,
            dags=Path(os.path.normpath(self.root / args.dags)),
            plugins=self.root / args.plugins if args.plugins else scratch / "plugins",
            variables=json.loads(args.variables.read_text()) if args.variables else {},
            connections=json.loads(args.connections.read_text()) if args.connections else {},
            env=dict(each.format(root=self.root).split("=", 1) for each in args.env),
        )

    def dagfix(self, *arguments, env=None):
        command = [*shlex.split(self.args.dagfix), *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)
        if done.returncode > 1:
            print(f"dagfix {arguments[0]}: {done.stderr.strip()}", file=sys.stderr)
        return done.stdout

    def live(self, command, *arguments):
        """The report of a command that runs the DAG files."""
        given = {"--variables": self.args.variables, "--connections": self.args.connections}
        options = [f"{option}={path.resolve()}" for option, path in given.items() if path]
        options += ["--python", self.args.python, "--jobs=1", "--timeout=600", "--output-format=json"]
        env = inherited_environment() | self.deployment.env
        report = self.dagfix(command, *options, *arguments, env=env)
        return json.loads(report) if report else sys.exit(f"dagfix {command} gave no report")

    def profile(self):
        """The CPU that `profile` gives each file, by its path in the DAG folder."""
        files = self.live("profile")["files"]
        return {os.path.relpath(self.root / f["path"], self.deployment.dags): f["seconds"] for f in files}

    def airflint(self):
        paths = [p for p in self.root.rglob("*.py") if "tests" not in p.relative_to(self.root).parts]
        subprocess.run([self.args.airflint_python, "-c", AIRFLINT, *paths], capture_output=True)
        # It copies an import into the functions, and leaves the original for a linter to remove.
        tidy = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--select=F401", "--fix-only"]
        subprocess.run([*tidy, *paths], capture_output=True)


#: File by file, since one that it cannot handle ends its run.
AIRFLINT = """
import contextlib, sys
from airflint.__main__ import main
for path in sys.argv[1:]:
    sys.argv[1:] = ["-a", path]
    with contextlib.suppress(Exception, SystemExit):
        main()
"""


def measure(deployment, sweeps, starts):
    """`starts` are the files to start a task of, or how many to choose."""
    with deployment.installed() as airflow:
        swept = airflow.long_run(sweeps)
        if isinstance(starts, int):
            with_dags = sorted(path for path, parse in swept.files.items() if parse.dags)
            count = min(starts, len(with_dags))
            starts = [with_dags[n * len(with_dags) // count] for n in range(count)]
        started = airflow.start_tasks(starts) if starts else None
    return {
        "files": {path: summary(parses) for path, parses in swept.parses.items()},
        "starts": {
            path: {"cpu": started.plugins_cpu + parse.cpu, "modules": len(started.held) + len(parse.modules)}
            for path, parse in (started.files.items() if started else ())
        },
    }


def summary(parses):
    """One file's figures in the steady state, which begins with its second parse."""
    steady, last = parses[1:] or parses, parses[-1]
    return {
        "cpu": mean(parse.cpu for parse in steady),
        "cpu_less_gc": mean(parse.cpu - parse.gc_cpu for parse in steady),
        "fork_cpu": mean(parse.fork_cpu for parse in steady),
        "each_cpu": [parse.cpu for parse in steady],
        "lookups": last.lookups,
        "dags": last.dags,
        "error": last.error.strip().rpartition("\n")[2],
        "packages": Counter(map(package_of, last.modules)),
    }


def package_of(module):
    depth = 3 if module.startswith(("airflow.providers.", "google.cloud.")) else 1
    return ".".join(module.split(".")[:depth])


def run(args, known):
    """Adds each side to what is `known` of the repository."""
    sides = sorted(set(args.sides) - {"profile"}, key=SIDES.index)
    if "profile" in args.sides:
        # On both sides of the processor's sweeps, since the machine's speed drifts.
        runs = ["profile"] * args.profiles
        sides = runs[::2] + sides[:1] + runs[1::2] + sides[1:]
    profiles = []
    for side in sides:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Copy(args, Path(scratch))
            deployment = copy.deployment
            if side == "profile":
                profiles.append(copy.profile())
                known[side] = {path: mean(each[path] for each in profiles) for path in profiles[0]}
                print(f"profile: {sum(profiles[-1].values()):.2f} s a sweep", file=sys.stderr, flush=True)
                continue
            if side in ("fix", "preload"):
                copy.dagfix("--fix")
            if side == "preload":
                known["preload_report"] = copy.live("preload", "--plugins-folder", deployment.plugins)
            if side == "airflint":
                copy.airflint()
            starts = (
                list(known["before"]["starts"]) if side != "before" and "before" in known else args.starts
            )
            starts = starts if args.starts and side in SIDES[:2] else 0
            known[side] = measure(deployment, args.sweeps, starts)
            print(describe(side, known[side], args.verbose), file=sys.stderr, flush=True)


def total(side, name="cpu"):
    return sum(file[name] for file in side["files"].values())


def dags_of(side):
    return {dag for file in side["files"].values() for dag in file["dags"]}


def start_of(side):
    return mean(start["cpu"] for start in side["starts"].values()) if side["starts"] else None


def describe(name, side, verbose):
    files = side["files"]
    failed = {path: file["error"] for path, file in files.items() if file["error"]}
    sweeps = list(map(sum, zip(*(file["each_cpu"] for file in files.values()), strict=False)))
    lines = [
        f"{name}: {total(side):.2f} s a sweep ({total(side, 'fork_cpu'):.2f} s in whole forks, "
        f"{total(side, 'cpu_less_gc'):.2f} s without full collections), "
        f"{total(side, 'lookups')} look-ups, {len(files)} files, {len(failed)} fail, "
        f"{len(dags_of(side))} DAGs" + (f", {start_of(side):.2f} s a task's start" if side["starts"] else ""),
        f"  {len(sweeps)} steady sweeps of {min(sweeps, default=0):.2f} to {max(sweeps, default=0):.2f} s",
    ]
    for path in sorted(files, key=lambda path: -files[path]["cpu"]) if verbose else ():
        file = files[path]
        loaded = ", ".join(f"{p} {n}" for p, n in Counter(file["packages"]).most_common(5) if n > 2)
        counts = f"{len(file['dags'])} DAGs, {file['lookups']} look-ups"
        lines.append(f"  {file['cpu']:6.3f}  {path} ({counts}) modules: {loaded} {file['error'][:200]}")
    return "\n".join(lines)


def profiled(known):
    """What `profile` says of the files that the processor parsed, and by what share that is more."""
    seconds = sum(known["profile"].get(path, 0) for path in known["before"]["files"])
    return seconds, seconds / total(known["before"]) - 1


def table(results):
    yield from times_table(results)
    if fixed := {name: known for name, known in results.items() if {"before", "fix"} <= known.keys()}:
        yield from ("", *counts_table(fixed))


def times_table(results):
    """A tool that loses a DAG has not made the sweep cheaper, so it is marked and counts as no gain."""
    tools = [side for side in SIDES[1:4] if any(side in known for known in results.values())]
    titles = ["Repository", "Files", "Before", *tools, "Task's start", "After fix", "profile"]
    yield f"| {' | '.join(titles)} |"
    yield "|---" * len(titles) + "|"
    gains = {(tool, name): [] for tool in tools for name in MEASURES}
    for repository, known in results.items():
        if not (before := known.get("before")):
            continue
        cells = [repository, str(len(before["files"])), f"{total(before):.2f} s"]
        for tool in tools:
            if not (after := known.get(tool)):
                cells.append("")
                continue
            lost = len(dags_of(before) - dags_of(after))
            for name in MEASURES:
                gains[tool, name].append(1 if lost else total(before, name) / total(after, name))
            note = (
                f"loses {lost} of {len(dags_of(before))} DAGs" if lost else f"{gains[tool, 'cpu'][-1]:.1f}x"
            )
            cells.append(f"{total(after):.2f} s ({note})")
        starts = (start_of(known[side]) if side in known else None for side in ("before", "fix"))
        cells += [f"{seconds:.2f} s" if seconds else "" for seconds in starts]
        cells.append("{:.2f} s ({:+.0%})".format(*profiled(known)) if "profile" in known else "")
        yield f"| {' | '.join(cells)} |"
    yield ""
    for tool in (tool for tool in tools if gains[tool, "cpu"]):
        parse, fork, less_gc = (geometric_mean(gains[tool, name]) for name in MEASURES)
        count = len(gains[tool, "cpu"])
        yield (
            f"{tool}: {parse:.2f}x, or {fork:.2f}x in whole forks, "
            f"or {less_gc:.2f}x without full garbage collections (geometric mean of {count})"
        )
    if errors := [profiled(known)[1] for known in results.values() if {"before", "profile"} <= known.keys()]:
        near = sum(abs(error) <= 0.2 for error in errors)
        yield f"profile: {min(errors):+.0%} to {max(errors):+.0%}, within 20% on {near} of {len(errors)}"


def counts(side):
    """The look-ups of a sweep, the modules that its parses load, and the modules at each task's start."""
    modules = sum(sum(file["packages"].values()) for file in side["files"].values())
    return total(side, "lookups"), modules, *(start["modules"] for _, start in sorted(side["starts"].items()))


def counts_table(results):
    """What `--fix` does to counts, which unlike times have no noise."""
    yield "| Repository | Look-ups a sweep | Gone | Modules loaded in a sweep | Modules at a task's start |"
    yield "|---" * 5 + "|"
    lookups, worse = [], []
    for repository, known in results.items():
        before, after = counts(known["before"]), counts(known["fix"])
        lookups.append((before[0], after[0]))
        pairs = list(zip(before, after, strict=False))
        if (more := max(now - was for was, now in pairs)) > 0:
            worse.append(f"{repository} (+{more})")
        starts = arrow(*map(mean, zip(*pairs[2:], strict=True))) if pairs[2:] else ""
        yield f"| {repository} | {arrow(*pairs[0])} | {gone(*pairs[0])} | {arrow(*pairs[1])} | {starts} |"
    sums = list(map(sum, zip(*lookups, strict=True)))
    yield from (f"| All | {arrow(*sums)} | {gone(*sums)} | | |", "")
    yield f"More look-ups or modules after fix, in a sweep or at any start: {', '.join(worse) or 'none'}"


def arrow(before, after):
    return f"{before:,.0f} → {after:,.0f}"


def gone(before, after):
    return f"{1 - after / before:.0%}" if before else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=lambda text: Path(os.path.abspath(text)))
    parser.add_argument("--name", help="for the table (default: the name of FOLDER)")
    parser.add_argument("--python", type=os.path.abspath, help="has Airflow and what the DAG files import")
    parser.add_argument("--dags", default="dags", help="the DAG folder, from FOLDER (default: dags)")
    parser.add_argument("--plugins", help="the plugins folder, from FOLDER (default: an empty one)")
    parser.add_argument("--variables", type=Path, help="JSON, to store in the database")
    parser.add_argument("--connections", type=Path, help="JSON: each connection's columns, by id")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="{root} is the copy")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES[:3])
    parser.add_argument("--dagfix", default=shlex.join([sys.executable, "-m", "dagfix"]), metavar="COMMAND")
    parser.add_argument("--airflint-python", metavar="PY", help="has airflint")
    parser.add_argument("--sweeps", type=int, default=11, help="the first is not counted")
    parser.add_argument("--profiles", type=int, default=4, help="runs of profile to take the mean of")
    parser.add_argument("--starts", type=int, default=3, help="files to time a task's start in")
    parser.add_argument("--results", type=Path, help="keep the figures here, with those that it has")
    parser.add_argument("--verbose", action="store_true", help="list each file")
    args = parser.parse_args()
    results = json.loads(args.results.read_text()) if args.results and args.results.exists() else {}
    if args.folder:
        if not args.python or ("airflint" in args.sides and not args.airflint_python):
            parser.error("a folder needs --python, and the airflint side --airflint-python")
        name = args.name or args.folder.name
        known = results.setdefault(name, {})
        known["folder"] = args.folder.name
        run(args, known)
        if args.results:
            args.results.write_text(json.dumps(results))
        results = {name: known}
    print("\n".join(table(results)))


if __name__ == "__main__":
    main()
