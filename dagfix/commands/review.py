"""`--interactive`: shows one whole fix at a time, and writes it on a yes."""

from __future__ import annotations

import copy
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence

from dagfix import terminal
from dagfix.errors import DagfixError
from dagfix.output import diff, report
from dagfix.workspace import runner
from dagfix.workspace.files import ProjectFiles, decode
from dagfix.workspace.parallel import mapper_for
from dagfix.workspace.units import Unit, independent_units
from dagfix.workspace.workspace import Workspace
from dagfix_codemods import engine
from dagfix_codemods.edits import Create, Edit, NeedImport
from dagfix_codemods.model import Finding, Identity, Outcome, Problem

_ANSWERS = ("yes", "no", "all", "quit")


class Review:
    """The dialogue with the user. Any subset of the fixes is right, so it can end after any answer."""

    def __init__(self) -> None:
        self._all_of: set[str] = set()
        self._last_answer = ""

    def run(self, workspace: Workspace, jobs: int | None) -> Outcome:
        choices = _Choices(workspace, jobs)
        waiting = dict(choices.offers)
        declined: set[Edit] = set()

        def holds_declined(offer: Identity) -> bool:
            return not declined.isdisjoint(_own_edits(choices.offers[offer]))

        while waiting and self._last_answer != "quit":
            if agreed := [o for o in waiting if waiting[o][0].rule in self._all_of and not holds_declined(o)]:
                choices.take(agreed)
                waiting = {offer: findings for offer, findings in waiting.items() if offer not in agreed}
                continue
            findings = waiting.pop(offer := next(iter(waiting)))
            # With nothing to show, it came along with an earlier fix, or needs one that was declined.
            if (step := choices.step([offer])).changes:
                for finding in findings:
                    shown = finding._replace(path=workspace.shown(finding.path))
                    terminal.write(report.finding_lines(shown), sys.stdout)
                if holds_declined(offer):
                    print("  note: it includes a change that you declined")
                diff.show(choices.disk, step)
                if not self._ask(findings[0].rule):
                    declined |= _own_edits(findings)
                    continue
            if offer in (each.identity for each in step.fixed):
                choices.take([offer], step)
        return choices.outcome()

    def _ask(self, rule: str) -> bool:
        answer = None
        while answer is None:
            print(f"Apply this fix? [y]es, [n]o, [a]ll of {rule}, [q]uit: ", end="", flush=True)
            line = sys.stdin.readline()
            if not line or not sys.stdin.isatty():
                print()
            if not line and not self._last_answer and not sys.stdin.isatty():
                raise DagfixError("--interactive needs a terminal to ask in; use --diff or --fix")
            typed = line.strip().lower() if line else "quit"
            answer = next((each for each in _ANSWERS if typed in (each, each[0])), None)
        print()
        self._last_answer = answer
        if answer == "all":
            self._all_of.add(rule)
        return answer in ("yes", "all")


class _Choices:
    """The fixes accepted so far. Each step starts from the original text, so accepting all equals `--fix`."""

    def __init__(self, workspace: Workspace, jobs: int | None) -> None:
        self._workspace, self._jobs = workspace, jobs
        self._whole = runner.fix(workspace, jobs)
        units = independent_units(workspace.project, self._whole)
        self._unit_of = {path: unit for unit in units for path in unit}
        self.offers: defaultdict[Identity, list[Finding]] = defaultdict(list)
        for finding in self._whole.fixed:
            self.offers[finding.identity].append(finding)
        #: The project as the answers so far have left it.
        self.disk = copy.copy(workspace)
        self.disk.files = ProjectFiles(workspace.root, ())
        for path in self._unit_of.keys() & workspace.files:
            self.disk.files.put(path, workspace.files.content(path))
        self._accepted: set[Identity] = set()
        self._written: dict[str, str] = {}
        self._fixed: dict[Identity, list[Finding]] = {}
        self._problems: list[Problem] = []

    def step(self, offers: Collection[Identity]) -> Outcome:
        """What accepting these as well would change on disk."""
        paths = frozenset[str]().union(*map(self._reach, offers))
        wanted = self._accepted.union(offers)
        targets = {self.offers[each][0].path for each in wanted if not paths.isdisjoint(self._reach(each))}
        trial = engine.fix(
            self._workspace.project,
            targets,
            writable=paths.__contains__,
            accept=lambda finding: finding.identity in wanted,
        )
        texts = {path: self._workspace.files[path] for path in paths if path in self._workspace.files}
        changes = {p: text for p, text in (texts | trial.changes).items() if text != self.disk.files.get(p)}
        return Outcome(fixed=trial.fixed, changes=changes)

    def take(self, offers: Collection[Identity], step: Outcome | None = None) -> None:
        step = step or self.step(offers)
        tied = [part for unit in {*self._unit_of.values()} if (part := unit.intersection(step.changes))]
        done = runner.write(self.disk, step, sorted(tied, key=min))
        self._problems += (each for each in done.problems if each not in self._problems)
        failed = step.changes.keys() - done.changes.keys()
        self._accepted.update(offer for offer in offers if failed.isdisjoint(self._reach(offer)))
        for offer in self._accepted.intersection(each.identity for each in done.fixed):
            self._fixed[offer] = self.offers[offer]
        for path, text in done.changes.items():
            self.disk.files.put(path, decode(self.disk.files.encode(path, text), path))
        self._written |= done.changes

    def outcome(self) -> Outcome:
        workspace = self._workspace
        project = workspace.project.with_changes(self._written)
        left = engine.check(
            project, workspace.paths, writable=workspace.writable, mapper=mapper_for(workspace, self._jobs)
        )
        fixed = [finding for findings in self._fixed.values() for finding in findings]
        return Outcome(left.findings, fixed, self._whole.problems + self._problems, self._written)

    def _reach(self, offer: Identity) -> Unit:
        paths = {path for finding in self.offers[offer] if finding.fix for path in finding.fix.paths}
        return frozenset[str]().union(*{self._unit_of[path] for path in paths if path in self._unit_of})


def _own_edits(findings: Sequence[Finding]) -> set[Edit]:
    """A fix's own edits, without those that any number of fixes may ask for."""
    edits = (edit for finding in findings if finding.fix for edit in finding.fix.edits)
    return {edit for edit in edits if not isinstance(edit, NeedImport | Create)}
