"""Find the work that Airflow DAG files do on every parse, and move it into tasks and templates.

Without --verify, this command runs none of your code, and needs no Airflow.
"""

from __future__ import annotations

import argparse
import importlib
import sys
from typing import TextIO

import dagfix
from dagfix import terminal
from dagfix.commits import arguments as commit_arguments
from dagfix.errors import DagfixError
from dagfix.live import arguments as live_arguments
from dagfix.output import report
from dagfix.output.formats import FORMATS
from dagfix.output.results import Results
from dagfix.workspace import arguments, runner
from dagfix.workspace.files import MAX_FILE_BYTES, decode
from dagfix.workspace.workspace import Options, Workspace, open_buffer, open_workspaces
from dagfix_codemods.model import Outcome
from dagfix_codemods.source import SourceError

_SCREEN = 24

_EPILOG = """\
examples:
  dagfix                                 report on the current folder
  dagfix dags --diff                     show the patch
  dagfix dags --fix                      write it
  dagfix --fix --select heavy-import     one rule at a time
  dagfix --interactive                   decide on each fix
  dagfix --commit --split owner          a branch for each team in CODEOWNERS
  dagfix --statistics                    rank what is left by its cause
  dagfix --baseline known.json           fail on new findings only

exit status: 0 nothing to report, 1 findings or a non-empty diff, 2 an error"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "dagfix [PATH ...] [--diff | --fix | --interactive | --commit] [options]\n       dagfix COMMAND ..."
    )
    parser.epilog = _EPILOG
    arguments.add_paths(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--diff", action="store_true", help="print the fixes as a patch, and write nothing")
    mode.add_argument("--fix", action="store_true", help="write the fixes")
    mode.add_argument("--interactive", action="store_true", help="show each fix, and write it on a yes")
    mode.add_argument(
        "--commit", action="store_true", help="commit the fixes on new branches; your checkout stays as it is"
    )
    arguments.add_airflow_version(parser)
    arguments.add_variables(parser)
    arguments.add_jobs(parser)
    stdin = parser.add_argument(
        "--stdin-filename", metavar="PATH", help="read this file's text from stdin; --fix prints the result"
    )
    parser.add_argument("--version", action="version", version=f"dagfix {dagfix.__version__}")
    profile = parser.add_argument(
        "--profile",
        metavar="FILE",
        help="also count as heavy, or as I/O, what `dagfix profile --save` measured",
    )
    arguments.completes_files(profile)
    parser.add_argument(
        "--verify", action="store_true", help="RUN your DAG files, and keep only the fixes that change no DAG"
    )
    arguments.add_rules(parser)
    commit_arguments.add_options(parser)
    live_arguments.add_airflow(parser, "your Airflow, for --verify")
    output = parser.add_argument_group("output")
    output.add_argument("--output-format", choices=["text", *FORMATS], default="text", help="default: text")
    output.add_argument("--statistics", action="store_true", help="count findings by rule, refusals by cause")
    baseline = output.add_argument(
        "--baseline", metavar="FILE", help="report only findings that are not in FILE"
    )
    output.add_argument(
        "--write-baseline", action="store_true", help="record the findings in the --baseline FILE"
    )
    arguments.completes_files(stdin)
    arguments.completes_files(baseline)


def run(args: argparse.Namespace) -> int:
    _validate(args)
    options = Options.of(args)
    baseline = None
    if args.baseline:
        from dagfix.output.baseline import Baseline

        baseline = Baseline(args.baseline, must_exist=not args.write_baseline)
    closing: list[terminal.Line] = []
    if args.stdin_filename:
        runs = [_run_on_stdin(args, options)]
    elif args.commit:
        from dagfix.commits.command import commit

        runs, closing = commit(args, options)
    elif args.interactive:
        from dagfix.commands.review import Review

        review = Review()
        workspaces = (_opened(each, to_write=True) for each in open_workspaces(args.paths, options))
        runs = [(workspace, review.run(workspace, args.jobs)) for workspace in workspaces]
    else:
        runs = []
        for workspace in open_workspaces(args.paths, options):
            if runs:  # Or memory would grow with the number of projects.
                runs[-1][0].project.release(everything=True)
            runs.append(_run_on_disk(workspace, args))
    results = Results(runs, preview=args.diff)
    if baseline:
        if args.write_baseline:
            baseline.write(runs)
            terminal.note(f"wrote {terminal.count(len(results.findings), 'finding')} to {args.baseline}")
        results = baseline.hide_known(results)
    # Where stdout carries a patch or a file, it carries nothing else.
    stream = sys.stderr if args.diff or (args.fix and args.stdin_filename) else sys.stdout
    code = present(results, args, stream)
    terminal.write(closing, stream if args.output_format == "text" else sys.stderr)
    return code


def present(results: Results, args: argparse.Namespace, stream: TextIO) -> int:
    """Print `results` as --output-format and --statistics ask, and return the exit code."""
    if args.output_format == "text":
        lines = (line for finding in results.findings for line in report.finding_lines(finding))
        body = list(report.statistics(results) if args.statistics else lines)
        if (
            results.preview
            and results.changed
            and stream.isatty()
            and len(body) > _SCREEN
            and not args.statistics
        ):
            # The whole list would scroll the diff away.
            body = ["Run dagfix without --diff for the place and reason of each finding that is left."]
        terminal.write([*body, ""] if body else [], stream)
        terminal.write(map(report.problem_line, results.problems), sys.stderr)
        terminal.write(report.summary(results), stream)
    else:
        stream.write(importlib.import_module(FORMATS[args.output_format]).render(results))
        if stream is not sys.stderr:
            terminal.write(map(report.problem_line, results.problems), sys.stderr)
    return results.exit_code


def _validate(args: argparse.Namespace) -> None:
    commit_arguments.validate(args)
    if (args.commit or args.interactive) and args.stdin_filename:
        raise DagfixError("--commit and --interactive work on files, not on stdin")
    if args.interactive and args.output_format != "text":
        raise DagfixError(f"--interactive has no {args.output_format} form")
    if args.verify and (args.stdin_filename or not (args.fix or args.diff or args.commit)):
        raise DagfixError(
            "--verify goes with --fix, --diff or --commit on files; for a change already made: dagfix verify"
        )
    if not args.verify and (args.python or args.connections or args.timeout or args.allow_io):
        raise DagfixError("--python, --connections, --timeout and --allow-io have no effect without --verify")
    if args.write_baseline and not args.baseline:
        raise DagfixError("--write-baseline needs a file: --baseline FILE --write-baseline")
    if args.write_baseline and (args.diff or args.commit):
        mode = "--diff writes nothing" if args.diff else "--commit leaves your checkout as it is"
        raise DagfixError(f"{mode}, so it cannot be used with --write-baseline")
    if args.statistics and args.output_format not in ("text", "json"):
        raise DagfixError(f"--statistics has no {args.output_format} form; use text or json")
    if args.stdin_filename is None:
        if "-" in args.paths:
            raise DagfixError("to read stdin, say which file it is: --stdin-filename PATH")
    elif args.paths not in ([], ["-"]):
        raise DagfixError("--stdin-filename cannot be used with other paths")
    elif not args.stdin_filename.endswith(".py"):
        raise DagfixError(f"--stdin-filename: {args.stdin_filename!r} is not a Python file")


def _opened(workspace: Workspace, to_write: bool) -> Workspace:
    _note_skipped(workspace)
    return runner.recover(workspace) if to_write else workspace


def _run_on_disk(workspace: Workspace, args: argparse.Namespace) -> tuple[Workspace, Outcome]:
    workspace = _opened(workspace, to_write=args.fix)
    outcome = _outcome(workspace, args)
    return workspace, runner.write(workspace, outcome) if args.fix else outcome


def _run_on_stdin(args: argparse.Namespace, options: Options) -> tuple[Workspace, Outcome]:
    # An editor replaces its buffer with what --fix prints, so that is never less than what came in.
    data = sys.stdin.buffer.read() if args.fix else sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    try:
        workspace = open_buffer(args.stdin_filename, decode(data, args.stdin_filename), options)
        _note_skipped(workspace)
        outcome = _outcome(workspace, args)
        for path, text in outcome.changes.items():
            data = workspace.files.encode(path, text)
    except SourceError as error:
        raise DagfixError(f"{args.stdin_filename}: {error}") from None
    finally:
        if args.fix:
            terminal.write_bytes(data)
    return workspace, outcome


def _outcome(workspace: Workspace, args: argparse.Namespace) -> Outcome:
    if not (args.diff or args.fix):
        return runner.check(workspace, args.jobs)
    outcome = runner.fix(workspace, args.jobs)
    if args.verify:
        from dagfix.verify.verified_fix import keep_verified

        outcome = keep_verified(workspace, outcome, args)
    if args.diff and outcome.changes:
        from dagfix.output import diff

        diff.show(workspace, outcome)
    return outcome


def _note_skipped(workspace: Workspace) -> None:
    """Say why a file that was named is not checked."""
    for path in sorted(workspace.given):
        if not (workspace.root / path).is_dir():
            if not path.endswith(".py"):
                terminal.note(f"{workspace.shown(path)} is skipped: it is not a Python file")
            elif not workspace.covers(path):
                terminal.note(f"{workspace.shown(path)} is skipped: the configuration excludes it")
