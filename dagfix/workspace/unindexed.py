"""Reads the code that may import the project's modules but is not in its index, or says why it cannot."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dagfix import git
from dagfix.errors import cause
from dagfix.workspace.files import MAX_FILE_BYTES, ProjectFiles, read_bytes, searchable
from dagfix.workspace.root import wider_root
from dagfix.workspace.walk import ARCHIVE, Listing, walk
from dagfix_codemods.analysis.uses.attachments import RUNS_PYTHON
from dagfix_codemods.model import Unindexed
from dagfix_codemods.source import SourceError

#: The most that is read of a file that is only searched, or unpacked from one zip.
MAX_SEARCHED_BYTES = 256 * 2**20
#: What DAG files are generated from.
_PYTHON_TEMPLATES = tuple(f".py.{end}" for end in ("j2", "jinja", "jinja2", "tpl", "tmpl", "template"))


class Attachments(Mapping[str, str]):
    """The text of notebooks, scripts and data. Of a notebook, only the cells' source."""

    def __init__(self, root: Path, paths: list[str]) -> None:
        self._root = root
        self._texts: dict[str, str | None] = dict.fromkeys(paths)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, path: str) -> str:
        if (text := self._texts[path]) is None:
            limit = MAX_SEARCHED_BYTES if path.endswith(RUNS_PYTHON) else MAX_FILE_BYTES
            text = self._texts[path] = _code(path, read_bytes(f"{self._root}/{path}", limit))
        return text


def find_unindexed(
    listing: Listing, files: ProjectFiles, attachments: Attachments, is_in_dag_folder: Callable[[str], bool]
) -> Iterator[Unindexed]:
    root = files.root
    for path, why in listing.unreadable.items():
        yield _unreadable(f"{path or '.'}/", f"cannot be read: {why}")
    for path in filter(is_in_dag_folder, listing.empty_submodules):
        yield Unindexed(
            f"{path}/", None, "is a submodule that is not checked out", "run `git submodule update`"
        )
    for path in files:
        if path.endswith(".py") and _failure(files, path):
            # Too large to index, or in an encoding that Python refuses: its text can still be searched.
            yield from _searched(root, path)
    for path in attachments:
        if path.endswith(RUNS_PYTHON) and (why := _failure(attachments, path)):
            yield from [_unreadable(path, why)] if _holds_data(root / path) else ()
        elif path.endswith(ARCHIVE) and _holds_data(root / path):
            # Airflow loads a zip only from the DAG folder. One that is broken elsewhere is just data.
            members = _members(path, root / path)
            yield from (each for each in members if each.text is not None or is_in_dag_folder(path))
        elif path.endswith(_PYTHON_TEMPLATES):
            yield from _searched(root, path)
    for path in listing.scripts:
        yield from _searched(root, path) if _is_python_script(root / path) else ()
    yield from _left_out(listing, files)
    yield from _around(root)


def _around(root: Path) -> Iterator[Unindexed]:
    """The files above a root that is only a guess, if they name its folder and so may import from it."""
    if (wider := wider_root(root)) is None:
        return
    outside = (path for path in walk(wider).files if not (wider / path).is_relative_to(root))
    for path in (path for path in outside if path.endswith(".py")):
        if any(root.name in (file.text or root.name) for file in _searched(wider, path)):
            shown = Path(os.path.relpath(wider / path, root)).as_posix()
            why = "is outside the folder that dagfix took for the project"
            yield Unindexed(shown, None, why, "put an empty dagfix.toml at the top of the project")


def _is_python_script(location: Path) -> bool:
    with suppress(OSError), location.open("rb") as file:
        first = file.readline(200)
        return first.startswith(b"#!") and b"python" in first
    return False


def _searched(root: Path, path: str) -> Iterator[Unindexed]:
    try:
        yield Unindexed(path, searchable(read_bytes(root / path, MAX_SEARCHED_BYTES)))
    except SourceError as error:
        if _holds_data(root / path):
            yield _unreadable(path, str(error))


def _members(path: str, archive: Path | bytes) -> list[Unindexed]:
    """The Python files in a zip."""
    import io
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as opened:
            sources = [each for each in opened.infolist() if each.filename.endswith(".py")]
            names = set(opened.namelist())
            if sum(each.file_size for each in sources) > MAX_SEARCHED_BYTES:
                return [_unreadable(path, f"holds more than {MAX_SEARCHED_BYTES >> 20} MB of Python")]
            if any(name.endswith(".pyc") and "/" not in name and name[:-1] not in names for name in names):
                return [_unreadable(path, "holds compiled Python without its source")]
            return [
                Unindexed(f"{path}/{each.filename}", searchable(opened.read(each)), archive=path)
                for each in sources
            ]
    except OSError as error:
        return [_unreadable(path, f"cannot be read: {cause(error)}")]
    except Exception:  # zipfile has no one error for a damaged, encrypted or oddly compressed archive
        return [_unreadable(path, "is not a zip that can be opened")]


def _left_out(listing: Listing, files: ProjectFiles) -> Iterator[Unindexed]:
    """The files outside a sparse checkout, as git has them."""
    by_checkout: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path, (checkout, blob) in listing.sparse.items():
        holds_code = path.endswith((".py", ARCHIVE, *RUNS_PYTHON))
        if holds_code and path not in files and not os.path.lexists(files.root / path):
            by_checkout[checkout][path] = blob
    for checkout, blobs in by_checkout.items():
        contents = git.read_blobs(files.root / checkout, blobs.values())
        for path, blob in blobs.items():
            if blob not in contents:
                why = "is outside the sparse checkout, and this clone has no copy"
                yield Unindexed(path, None, why, "add its folder with `git sparse-checkout add`")
            elif path.endswith(ARCHIVE):
                yield from _members(path, contents[blob])
            else:
                yield Unindexed(path, _code(path, contents[blob]))


def _code(path: str, data: bytes) -> str:
    text = searchable(data)
    if path.endswith(".ipynb"):
        try:
            return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        except (ValueError, KeyError, TypeError, RecursionError):
            pass  # An older format, or a merge conflict: it is searched as it is.
    return text


def _failure(texts: Mapping[str, str], path: str) -> str:
    try:
        texts[path]
    except SourceError as error:
        return str(error)
    return ""


def _holds_data(location: Path) -> bool:
    """Whether a path is a file. Python can import nothing from a dangling link, a pipe or a socket."""
    try:
        return location.is_file()
    except OSError:
        return True


def _unreadable(path: str, why: str) -> Unindexed:
    why = why if why.startswith(("cannot", "is ", "holds")) else f"is {why}"
    return Unindexed(path, None, why, "make it readable, or move it out of the project")
