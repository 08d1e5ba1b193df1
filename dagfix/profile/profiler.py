"""Profiles a version of a project, with the options that `profile` and `preload` share."""

from __future__ import annotations

import argparse
import json

from dagfix.errors import EXIT_CLEAN, EXIT_ERROR, EXIT_FINDINGS, DagfixError
from dagfix.live import arguments, sweep
from dagfix.live.launch import Live
from dagfix.live.processor_settings import ProcessorSettings
from dagfix.live.selection import Reach
from dagfix.live.snapshot import Files
from dagfix.live.wording import Report
from dagfix.profile import budgets, costs
from dagfix.profile.collector import with_collections
from dagfix.workspace import arguments as shared
from dagfix.workspace import runner
from dagfix.workspace.output_file import OutputFile
from dagfix.workspace.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_common(parser)
    parser.add_argument(
        "--parsing-processes",
        type=shared.positive_integer,
        metavar="N",
        help="for the length of a sweep (default: that setting in airflow.cfg, or else 2)",
    )
    shared.completes_files(
        parser.add_argument("--save", metavar="FILE", help="keep the profile, for --profile")
    )
    budgets.add_arguments(parser)


class Profiler:
    def __init__(self, workspace: Workspace, args: argparse.Namespace) -> None:
        """Reads the options, so that a bad one fails before Airflow is started."""
        self._saved = OutputFile(args.save, "saved profile", ["profile_version"]) if args.save else None
        self._limits, self._jobs = budgets.read(workspace.config, args), args.jobs
        processor = ProcessorSettings.read(workspace.settings.airflow_config)
        self._processor = processor._replace(processes=args.parsing_processes or processor.processes)

    def measure(self, live: Live, files: Files) -> Report:
        """The profile of a sweep of the files that the command's paths lead to."""
        seen = sweep.measure(live, files, Reach(live.workspace, files).asked_for)
        if not seen.files:
            raise DagfixError(f"Airflow {live.session.airflow_version} finds no DAG file to import there")
        seen = with_collections(seen)
        findings = runner.check(live.workspace, self._jobs).findings
        return costs.build(live, seen, findings, self._limits, self._processor)

    def save(self, profile: Report) -> None:
        if self._saved:
            self._saved.write(json.dumps(profile, indent=2) + "\n")


def exit_code(profile: Report) -> int:
    failed = [file for file in profile["files"] if file["error"]]
    if profile["over_budget"]:
        return EXIT_FINDINGS
    is_unchecked = len(failed) == len(profile["files"]) or (failed and profile["budgets"])
    return EXIT_ERROR if is_unchecked else EXIT_CLEAN
