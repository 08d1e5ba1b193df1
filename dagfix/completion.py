"""Print a script that completes dagfix's commands and options in your shell."""

from __future__ import annotations

import argparse

import shtab

from dagfix import cli
from dagfix.errors import EXIT_CLEAN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)
    parser.epilog = 'example, for ~/.bashrc:\n  eval "$(dagfix completion bash)"'


def run(args: argparse.Namespace) -> int:
    print(shtab.complete(_whole_parser(), args.shell))
    if args.shell == "bash":
        # The first word is a command or a path, and shtab offers only the commands.
        print("compopt -o default dagfix")
    return EXIT_CLEAN


def _whole_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dagfix")
    commands = parser.add_subparsers()
    parsers = [(parser, cli.DEFAULT_COMMAND)]
    parsers += [(commands.add_parser(name, help=text), name) for name, (_, text) in cli.COMMANDS.items()]
    for each, name in parsers:
        cli.configure(each, name)
        for action in each._actions:
            if "takes_path" in vars(action):
                vars(action)["complete"] = shtab.FILE
    return parser
