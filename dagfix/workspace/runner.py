"""Runs the engine on a workspace, and writes what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from dagfix import terminal
from dagfix.workspace.parallel import mapper_for
from dagfix.workspace.units import Unit, independent_units
from dagfix.workspace.walk import JOURNAL_SUFFIX, is_below, walk
from dagfix.workspace.workspace import Workspace
from dagfix_codemods import engine
from dagfix_codemods.model import Finding, Outcome, Problem


def check(workspace: Workspace, jobs: int | None = 1) -> Outcome:
    """The findings in the files that were asked for. `jobs=None` uses every core, if that pays."""
    outcome = engine.check(
        workspace.project, workspace.paths, writable=workspace.writable, mapper=mapper_for(workspace, jobs)
    )
    outcome.problems += _problems(workspace)
    return outcome


def fix(
    workspace: Workspace, jobs: int | None = 1, accept: Callable[[Finding], bool] | None = None
) -> Outcome:
    """Work out the new text of each file. Nothing is written."""
    # Read here and not in a worker, so that `write` compares the disk with the text that was fixed.
    for _ in workspace.files.readable(workspace.paths):
        pass
    outcome = engine.fix(
        workspace.project,
        workspace.paths,
        writable=workspace.writable,
        accept=accept,
        mapper=mapper_for(workspace, jobs),
    )
    outcome.problems += _problems(workspace)
    failures = {}
    for path, text in outcome.changes.items():
        try:
            workspace.files.encode(path, text)
        except UnicodeEncodeError as error:
            failures[path] = (
                f"is in an encoding that cannot hold {error.object[error.start]!r}; save it as UTF-8"
            )
    if not failures:
        return outcome
    return _without(outcome, independent_units(workspace.project, outcome), failures, workspace)


def write(workspace: Workspace, outcome: Outcome, units: Sequence[Unit] = ()) -> Outcome:
    """Write the changes of `outcome`. In the result, a unit that could not be written is a problem."""
    if not outcome.changes:
        return outcome
    from dagfix.workspace import writer

    files = workspace.files

    def attempt(paths: Iterable[str]) -> dict[str, str]:
        # A new module comes first, so that no file imports it before it is there.
        changes = [
            writer.Change(
                workspace.root / path, files.original(path), files.encode(path, outcome.changes[path])
            )
            for path in sorted(paths, key=lambda path: (path in files, path))
        ]
        try:
            writer.write_unit(changes)
        except writer.WriteError as error:
            return {workspace.relative(error.location): error.reason}
        return {}

    with writer.locked(workspace.root):
        # All as one first: finding which files can do without each other takes a second analysis.
        if not attempt(outcome.changes):
            return outcome
        units = units or independent_units(workspace.project, outcome)
        failures = {path: reason for unit in units for path, reason in attempt(unit).items()}
    return _without(outcome, units, failures, workspace)


def recover(workspace: Workspace) -> Workspace:
    """Undo what a killed run left half done. Call it before a fix that is to be written."""
    if not workspace.listing.scratch:
        return workspace
    from dagfix.workspace import writer
    from dagfix_codemods.fixes.materialize.home import VALUES_FILE

    root = workspace.root

    def may_write(location: Path) -> bool:
        return (
            location.is_relative_to(root)
            and (location.suffix == ".py" or location.name == VALUES_FILE)
            and workspace.covers(workspace.relative(location))
        )

    with writer.locked(root):
        # What was listed may have belonged to a live run, which has finished by now.
        for path in walk(root, workspace.given).scratch:
            if is_below(path, workspace.nested_roots):
                continue
            if not path.endswith(JOURNAL_SUFFIX):
                (root / path).unlink(missing_ok=True)
            elif restored := writer.recover(root / path, may_write):
                names = ", ".join(workspace.shown(workspace.relative(each)) for each in restored[:5])
                more = f" and {len(restored) - 5:,} more" * (len(restored) > 5)
                terminal.note(f"an earlier run was killed in the middle of a fix; put back {names}{more}")
    return Workspace(root, [root / path for path in workspace.given], workspace.options)


def _problems(workspace: Workspace) -> list[Problem]:
    journals = (path for path in workspace.listing.scratch if path.endswith(JOURNAL_SUFFIX))
    message = "a run was killed in the middle of a fix that spans files; dagfix --fix repairs that"
    own = (path for path in journals if not is_below(path, workspace.nested_roots))
    return [*workspace.problems(), *(Problem(path, message) for path in own)]


def _without(
    outcome: Outcome, units: Sequence[Unit], failures: dict[str, str], workspace: Workspace
) -> Outcome:
    """`outcome` without each unit that holds a file in `failures`. Those files become problems."""
    problems, dropped = list(outcome.problems), set[str]()
    for unit in units:
        if culprit := min(failures.keys() & unit, default=None):
            dropped |= unit
            problems.append(Problem(culprit, f"not changed: it {failures[culprit]}"))
            shared = f"not changed: it shares a fix with {workspace.shown(culprit)}"
            problems += [Problem(path, shared) for path in sorted(unit - {culprit})]
    return Outcome(
        # These were placed in text that was never written.
        findings=[each for each in outcome.findings if each.path not in dropped],
        fixed=[each for each in outcome.fixed if each.fix and dropped.isdisjoint(each.fix.paths)],
        changes={path: text for path, text in outcome.changes.items() if path not in dropped},
        problems=problems,
    )
