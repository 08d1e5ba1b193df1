"""`--fix --verify`: finds the fixes that real Airflow objects to, and fixes again without them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict

from dagfix import runner, terminal
from dagfix.live import launch, verify_report
from dagfix.live.launch import Live
from dagfix.live.reach import Reach
from dagfix.live.sift import Sifted, sift
from dagfix.units import Unit, independent_units
from dagfix.workspace import Workspace
from dagfix_codemods import engine
from dagfix_codemods.model import Identity, Outcome, Refusal


def keep_verified(workspace: Workspace, outcome: Outcome, args: argparse.Namespace) -> Outcome:
    """`outcome` with each dropped fix turned back into a finding that says why."""
    if not outcome.changes:
        return outcome
    barred: dict[Identity, Refusal] = {}
    with launch.start(workspace, args) as live:
        while True:
            sifted = sift(live, outcome.changes, independent_units(workspace.project, outcome))
            if not sifted.dropped:
                break
            passed = {path: outcome.changes[path] for unit in sifted.passed for path in unit}
            barred.update(_culprits(live, outcome, sifted))
            outcome = runner.fix(workspace, args.jobs, lambda found: found.identity not in barred)
            if outcome.changes == passed:
                break
    _tell(workspace, barred, sifted, live.session.airflow_version)
    findings = [
        found.refused(barred[found.identity]) if found.fix and found.identity in barred else found
        for found in outcome.findings
    ]
    return outcome.with_findings(findings)


def _culprits(live: Live, outcome: Outcome, sifted: Sifted) -> dict[Identity, Refusal]:
    """At least one fix of each dropped unit, and no more than have to go."""
    reach = Reach(live.workspace, live.files)
    culprits: dict[Identity, Refusal] = {}
    for unit, refusal in sifted.dropped.items():
        fixes = {found.identity: found.fix for found in outcome.fixed if found.fix and found.fix.paths & unit}
        if refusal.cause == "not-verified":
            blind = {name: reach.of(fix.paths) & sifted.unverified.keys() for name, fix in fixes.items()}
            reasons = {name: sifted.unverified[min(paths)] for name, paths in blind.items() if paths}
            culprits |= reasons or dict.fromkeys(fixes, refusal)
        else:
            culprits |= _bisect(live, unit, list(fixes), refusal)
    return culprits


def _bisect(live: Live, unit: Unit, names: Sequence[Identity], refusal: Refusal) -> dict[Identity, Refusal]:
    """These fixes fail together. If neither half fails alone, the second is the one to go."""
    workspace, middle = live.workspace, len(names) // 2
    culprits: dict[Identity, Refusal] = {}
    for half in (names[:middle], names[middle:]) if middle else ():
        changes = engine.fix(
            workspace.project,
            unit.intersection(workspace.paths),
            writable=workspace.writable,
            accept=lambda found: found.identity in half,  # noqa: B023
        ).changes
        for failure in sift(live, changes, [frozenset(changes)] if changes else []).dropped.values():
            culprits |= _bisect(live, unit, half, failure)
    return culprits or dict.fromkeys(names[middle:], refusal)


def _tell(workspace: Workspace, barred: dict[Identity, Refusal], sifted: Sifted, version: str) -> None:
    dropped: dict[tuple[str, str], list[str]] = {}
    for (rule, path, subject), refusal in barred.items():
        dropped.setdefault((path, refusal.reason), []).append(f"{rule} ({subject})")
    for (path, reason), fixes in dropped.items():
        terminal.note(f"dropped from {workspace.shown(path)} the fix for {', '.join(fixes)}: {reason}")
    if sifted.passed:
        stood_in = f", {sifted.with_placeholders} with placeholders" if sifted.with_placeholders else ""
        terminal.note(f"verified {terminal.count(sifted.files, 'file')} in Airflow {version}{stood_in}")
        gain = {"before": asdict(sifted.before), "after": asdict(sifted.after)}
        terminal.write(verify_report.gain_lines(gain), sys.stderr)
