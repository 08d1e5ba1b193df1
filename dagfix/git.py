"""Runs git. Every use of git in dagfix goes through this module."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dagfix.errors import DagfixError

FILE_MODE, SYMLINK_MODE, SUBMODULE_MODE = "100644", "120000", "160000"

#: A checkout's own fsmonitor setting names a program, and dagfix runs none of those.
_ALWAYS = ("core.fsmonitor=false",)
#: A hook sets these for its own repository, which need not be the one that is listed.
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitError(DagfixError):
    def __init__(self, command: str, said: str) -> None:
        self.said = " ".join(said.split()).removeprefix("fatal: ")
        super().__init__(f"git {command}: {self.said}")


class GitMissing(DagfixError):
    """Raised when there is no git on PATH."""


def run(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    config: Sequence[str] = (),
) -> bytes:
    """The output of a git command. Raises GitError if it fails."""
    import tempfile

    try:
        from git import Git
    except ImportError:  # GitPython looks for git as it is imported.
        raise GitMissing("this needs git, which is not on PATH") from None
    with tempfile.TemporaryFile() as source:
        source.write(stdin)
        source.seek(0)
        status, output, said = Git(folder).execute(
            [Git.GIT_PYTHON_GIT_EXECUTABLE, *_settings(config), *arguments],
            istream=source,
            env=env,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
    if status:
        raise GitError(arguments[0], said)
    return output


def records(output: bytes) -> list[str]:
    """The entries that a command printed with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def checkout_top(folder: Path) -> Path | None:
    """The top of the git checkout that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


class CheckoutFiles(NamedTuple):
    """What git knows of the files below one folder. Paths are relative to that folder."""

    #: Tracked files, and untracked ones that git does not ignore.
    not_ignored: list[str]
    #: The blob of each file that a sparse checkout may have left off the disk.
    sparse: dict[str, str]
    submodules: list[str]


def list_files(folder: Path, skipped: Iterable[str]) -> CheckoutFiles | None:
    """The tracked and untracked files below a folder.

    None if git cannot tell. Untracked folders with a name in `skipped` are not entered.
    """
    excludes = (f"--exclude={name}/" for name in skipped)
    output = _ask(folder, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", *excludes)
    if output is None:
        return None
    files = CheckoutFiles([], {}, [])
    for record in records(output):
        if record[0] == "?":
            files.not_ignored.append(record[2:])
            continue
        about, _, path = record.partition("\t")
        files.not_ignored.append(path)
        if about.startswith(SUBMODULE_MODE, 2):
            files.submodules.append(path)
        elif about[0] == "S" and not about.startswith(SYMLINK_MODE, 2):
            files.sparse[path] = about.split()[2]
    return files


def is_ignored(location: Path) -> bool:
    """Whether git ignores a folder itself, or a file, which need not exist."""
    return _ask(location.parent, "check-ignore", "--quiet", "--", f"./{location.name}") is not None


def read_blobs(folder: Path, blobs: Iterable[str]) -> dict[str, bytes]:
    """The contents of those blobs that this clone has. A partial clone fetches nothing for it."""
    wanted = "".join(f"{blob}\n" for blob in blobs).encode()
    output = io.BytesIO(_ask(folder, "cat-file", "--batch", stdin=wanted) or b"")
    headers = map(bytes.split, output)
    return {
        header[0].decode(): output.read(int(header[2]) + 1)[:-1] for header in headers if len(header) == 3
    }


def _ask(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Runs git for a plain check, offline and without GitPython's slow import.

    None if git is missing or fails.
    """
    import subprocess

    env = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS}
    env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        command = ["git", *_settings(()), *arguments]
        return subprocess.run(
            command, cwd=folder, env=env, input=stdin, capture_output=True, check=True
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _settings(config: Sequence[str]) -> list[str]:
    return [word for setting in (*_ALWAYS, *config) for word in ("-c", setting)]
