"""Divides the fixes among branches and commits."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from dagfix.workspace.parallel import mapper_for
from dagfix.workspace.units import Unit, accepting, independent_units, joined
from dagfix.workspace.workspace import Workspace
from dagfix_codemods import engine
from dagfix_codemods.model import Finding, Outcome
from dagfix_codemods.rules import RULES, heavy_import

#: A file's owners, or its directory, or its own path. Empty for a file that nobody owns.
Label = tuple[str, ...]
Texts = Mapping[str, str]

_LONGEST_SLUG = 60
_SPEED_RULES = frozenset(
    {
        *("heavy-import", "top-level-io", "top-level-variable", "repeated-variable"),
        *("parsed-helper", "missing-pre-import"),
    }
)


@dataclass
class Commit:
    #: The new text of each file that differs from the parent.
    changes: dict[str, str]
    fixed: list[Finding]
    #: It is one fix, which holds more files than --max-files allows.
    oversized: bool = False
    #: (2, 3) for the second of three that --max-files made out of one.
    part: tuple[int, int] = (1, 1)


@dataclass
class Branch:
    name: str
    commits: list[Commit]
    #: Everything that it changes, against HEAD.
    changes: dict[str, str]
    fixed: list[Finding]
    #: The findings that its reviewers are the ones to act on.
    left: list[Finding]
    #: Whose it is. Several: each of its commits is one fix that crosses them.
    labels: list[Label] = field(default_factory=list)


def saves_time(rule: str) -> bool:
    """Whether a rule's fixes count as a gain in speed. The others are for correctness."""
    return rule in _SPEED_RULES


def by_rule(workspace: Workspace, outcome: Outcome, name: str, cap: int | None, jobs: int | None) -> Branch:
    """One branch with a commit for each rule. Each holds HEAD fixed with the rules so far."""
    commits: list[Commit] = []
    for before, stage in pairwise([Outcome(), *_stages(workspace, outcome, jobs)]):
        reverted = {path: workspace.files[path] for path in before.changes if path in workspace.files}
        changes = {
            path: text
            for path, text in (reverted | stage.changes).items()
            if text != before.changes.get(path, workspace.files.get(path))
        }
        if changes:
            too_many = cap and len(changes) > cap
            units = _units_between(workspace, before, stage, changes) if too_many else [frozenset(changes)]
            commits += _commits(units, changes, _beyond(stage.fixed, before.fixed), cap)
    return Branch(name, commits, outcome.changes, outcome.fixed, outcome.findings)


def by_label(
    outcome: Outcome, units: Iterable[Unit], label: Callable[[str], Label], cap: int | None
) -> list[Branch]:
    """A branch for each label, and one for each set of labels that a fix crosses, named after them."""
    grouped: defaultdict[tuple[Label, ...], list[Unit]] = defaultdict(list)
    for unit in units:
        grouped[tuple(sorted({*map(label, unit)}))].append(unit)
    left: defaultdict[Label, list[Finding]] = defaultdict(list)
    for finding in outcome.findings:
        left[label(finding.path)].append(finding)
    fixed: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in outcome.fixed:
        fixed[finding.path].append(finding)
    branches = []
    for labels, own in sorted(grouped.items()):
        changes = {path: outcome.changes[path] for unit in own for path in sorted(unit)}
        done = [finding for path in changes for finding in fixed[path]] + _elsewhere(outcome, changes)
        if crosses := len(labels) > 1:
            commits = [commit for unit in own for commit in _commits([unit], changes, done, cap)]
        else:
            commits = [
                each for group in _by_purpose(own, done) for each in _commits(group, changes, done, cap)
            ]
        remaining = [f for each in labels for f in left[each] if not crosses or f.path in changes]
        branches.append(Branch(slug(labels), commits, changes, done, remaining, list(labels)))
    return branches


def _by_purpose(units: Iterable[Unit], fixed: Iterable[Finding]) -> list[list[Unit]]:
    """Groups units by purpose: first those that save time, then the rest by their rules."""
    rules_in: defaultdict[str, set[str]] = defaultdict(set)
    for finding in fixed:
        for path in finding.fix.paths if finding.fix else ():
            rules_in[path].add(finding.rule)
    groups: defaultdict[tuple[str, ...], list[Unit]] = defaultdict(list)
    for unit in units:
        rules = {rule for path in unit for rule in rules_in[path]}
        groups[() if any(map(saves_time, rules)) else tuple(sorted(rules))].append(unit)
    return [groups[purpose] for purpose in sorted(groups)]


def _elsewhere(outcome: Outcome, changes: Texts) -> list[Finding]:
    """Findings in a file that stays as it is, whose fix is in these."""
    return [f for f in outcome.fixed if f.path not in outcome.changes and _is_in(f, changes)]


def _stages(workspace: Workspace, outcome: Outcome, jobs: int | None) -> Iterator[Outcome]:
    used = {finding.rule for finding in outcome.fixed}
    # The fix of a heavy import takes along the statement that needs it, so that statement moves first.
    ordered = sorted(RULES, key=lambda rule: (rule.goes_last, rule is heavy_import.RULE))
    names = [rule.name for rule in ordered if rule.name in used]
    for end in range(1, len(names)):
        # Only what the whole run did, so that no commit makes a change that a later one takes back.
        so_far = [finding for finding in outcome.fixed if finding.rule in names[:end]]
        yield engine.fix(
            workspace.project,
            {finding.path for finding in so_far}.intersection(workspace.paths),
            writable=outcome.changes.__contains__,
            accept=accepting(so_far),
            mapper=mapper_for(workspace, jobs),
        )
    yield outcome


def _units_between(workspace: Workspace, before: Outcome, after: Outcome, changes: Texts) -> list[Unit]:
    """`changes`, which lead from one stage to the next, in groups that can be committed one by one."""
    if before.changes:
        start = workspace.project.with_changes(before.changes)
        targets = {finding.path for finding in after.fixed}
        step = engine.fix(start, targets, writable=changes.__contains__, accept=accepting(after.fixed))
        if step.changes == changes:
            return independent_units(start, step)
    # The later stage made some earlier fix in another way, so what either stage ties stays tied.
    ties = joined(unit for stage in (before, after) for unit in independent_units(workspace.project, stage))
    return [part for unit in ties if (part := unit.intersection(changes))]


def _beyond(fixed: Sequence[Finding], told: Sequence[Finding]) -> list[Finding]:
    seen = Counter(finding.identity for finding in told)
    fresh = []
    for finding in fixed:
        seen[finding.identity] -= 1
        if seen[finding.identity] < 0:
            fresh.append(finding)
    return fresh


def _commits(
    units: Sequence[Unit], changes: Texts, fixed: Sequence[Finding], cap: int | None
) -> list[Commit]:
    batches: list[set[str]] = []
    for unit in units:
        # An oversized batch has no room, so a fix that is over the cap stays alone.
        roomy = (batch for batch in batches if not cap or len(batch) + len(unit) <= cap)
        if (batch := next(roomy, None)) is None:
            batches.append(batch := set())
        batch |= unit
    return [
        Commit(
            {path: changes[path] for path in sorted(batch)},
            [finding for finding in fixed if _is_in(finding, batch)],
            oversized=bool(cap and len(batch) > cap),
            part=(number, len(batches)),
        )
        for number, batch in enumerate(batches, 1)
    ]


def _is_in(finding: Finding, paths: Iterable[str]) -> bool:
    return bool(finding.fix and not finding.fix.paths.isdisjoint(paths))


def slug(labels: Sequence[Label]) -> str:
    """Labels as part of a branch's name: only letters, digits, dashes and underscores."""
    names = list(dict.fromkeys(name for label in labels for name in label or ["unowned"]))
    # Of `@org/team` the team, and of an address its first half.
    short = [re.sub(r"^@(?:.*/)?|@[^/]*$|\.py$", "", name) for name in names[:2]]
    words = [*["shared"] * (len(labels) > 1), *short, *[f"and {len(names) - 2} more"] * (len(names) > 2)]
    text = re.sub(r"\W+", "-", " ".join(words).lower())
    return text[-_LONGEST_SLUG:].strip("-") or "top"


def unused(name: str, taken: set[str]) -> str:
    choices = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice not in taken)
