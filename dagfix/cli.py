"""The `dagfix` command: picks a subcommand, runs it, and turns failures into one line."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from dagfix import terminal
from dagfix.errors import EXIT_ERROR, DagfixError, cause, unknown
from dagfix_codemods.recursion import RECURSION_LIMIT

#: Name: (module, summary). A module has `add_arguments(parser)` and `run(args) -> int`, and is
#: imported only when its command is used. Its docstring is the description in `--help`.
COMMANDS = {
    "check": ("dagfix.commands.check", "report, show or fix findings (the default)"),
    "doctor": ("dagfix.doctor.command", "say why a DAG is not in Airflow's UI"),
    "verify": (
        "dagfix.verify.command",
        "run your DAG files to check that a change leaves every DAG as it was",
    ),
    "profile": ("dagfix.profile.command", "run your DAG files to measure what parsing them costs"),
    "preload": (
        "dagfix.preload.command",
        "run your DAG files to write a plugin that imports once what every parse still does",
    ),
    "materialize": (
        "dagfix.commands.materialize",
        "keep Variables that shape the graph in a file beside the DAGs",
    ),
    "lsp": ("dagfix.lsp.command", "serve diagnostics and quick-fixes to an editor"),
    "explain": ("dagfix.commands.explain", "print a rule's page, or list the rules"),
    "completion": ("dagfix.commands.completion", "print a completion script for your shell"),
}
DEFAULT_COMMAND = "check"

EXIT_INTERRUPTED, EXIT_CLOSED_PIPE = 130, 141

#: Adding an argument makes a formatter, and one with no width loads shutil and its archive formats.
_FIXED_WIDTH = partial(argparse.HelpFormatter, width=80)


def main(argv: Sequence[str] | None = None) -> int:
    # Imports and syntax trees make many objects and little garbage, so frequent collections only cost time.
    gc.set_threshold(3_000_000, 2, 2)
    # Once it has freed one large block, glibc stops handing the parser's memory back after every file.
    bytes(16 << 20)
    sys.setrecursionlimit(RECURSION_LIMIT)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by whoever started us, as with `>&-`.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except DagfixError as error:
        terminal.error(str(error))
        return EXIT_ERROR
    except KeyboardInterrupt:
        terminal.error("interrupted")
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return EXIT_CLOSED_PIPE
    except OSError as error:
        terminal.error(f"{error.filename}: {cause(error)}" if error.filename else cause(error))
        _drop_output()
        return EXIT_ERROR
    except MemoryError:
        terminal.error("out of memory; give fewer paths at a time")
        return EXIT_ERROR
    except Exception:
        # Left to Python, a crash would exit with 1, which CI reads as findings.
        sys.excepthook(*sys.exc_info())
        terminal.error("this is a bug in dagfix; please report it")
        return EXIT_ERROR
    return code


def run_and_exit() -> NoReturn:
    """Runs `main` as the whole of a process, which then ends without freeing its objects one by one."""
    code = main()
    atexit._run_exitfuncs()
    _drop_output()
    sys.stderr.flush()
    os._exit(code)


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    """Give `parser` the arguments of `command`, and its function as `args.run`."""
    module = importlib.import_module(COMMANDS[command][0])
    parser.description = module.__doc__
    parser.allow_abbrev = False
    parser.set_defaults(run=module.run)
    module.add_arguments(parser)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter


def _run(argv: list[str]) -> int:
    if argv and argv[0].isalpha() and argv[0] not in COMMANDS and not os.path.lexists(argv[0]):
        raise DagfixError(unknown("command or path", argv[0], COMMANDS))
    command = argv.pop(0) if argv and argv[0] in COMMANDS else DEFAULT_COMMAND
    parser = argparse.ArgumentParser(
        prog="dagfix" if command == DEFAULT_COMMAND else f"dagfix {command}", formatter_class=_FIXED_WIDTH
    )
    configure(parser, command)
    if command == DEFAULT_COMMAND:
        listing = "".join(f"  {name:<13}{summary}\n" for name, (_, summary) in COMMANDS.items())
        parser.epilog = f"commands (dagfix COMMAND --help):\n{listing}\n{parser.epilog}"
    # Intermixed parsing allows `dagfix a.py --fix b.py`, but does not honour `--`.
    args = parser.parse_args(argv) if "--" in argv else parser.parse_intermixed_args(argv)
    if command == "lsp":  # any other run is short, and the index frees its own trees
        gc.set_threshold(100_000)
    code: int = args.run(args)
    return code


def _drop_output() -> None:
    """Discards output that cannot be written, since Python's flush at exit would report the failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
