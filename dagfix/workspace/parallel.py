"""Maps the engine's work over many files: on several cores when that pays, and with progress."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from dagfix.workspace.workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")

#: Each worker parses shared helpers for itself, so with fewer items than this it gains nothing.
ITEMS_PER_WORKER = 250
#: And with more than this share of a project's text in files that others import, one process is quicker.
_MOST_SHARED = 0.1


class ParallelMap:
    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = jobs or usable_cores()
        self._started = self._shown = time.monotonic()
        self._passes = 0

    def __call__(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        self._passes += 1
        workers = min(self._jobs, len(items) // ITEMS_PER_WORKER)
        results: Iterator[R] = map(function, items)
        if workers > 1 and hasattr(os, "fork"):
            from dagfix.workspace.workers import fork_map

            results = fork_map(function, items, workers)
        return list(self._with_progress(results, len(items)))

    def _with_progress(self, results: Iterator[R], total: int) -> Iterator[R]:
        terminal = sys.stderr.isatty()
        # A short run shows nothing, and a log gets a line now and then.
        quiet, every, end = (0.5, 0.1, "\x1b[K\r") if terminal else (5.0, 5.0, "\n")
        try:
            for done, result in enumerate(results, 1):
                now = time.monotonic()
                if now - self._started >= quiet and now - self._shown >= every:
                    self._shown = now
                    print(
                        f"dagfix: pass {self._passes}, {done:,} of {total:,}",
                        end=end,
                        file=sys.stderr,
                        flush=True,
                    )
                yield result
        finally:
            if terminal and self._shown != self._started:
                print(end=end, file=sys.stderr, flush=True)


def mapper_for(workspace: Workspace, jobs: int | None) -> ParallelMap:
    """A map over a workspace's files. With no `jobs`, it uses every core if that pays."""
    if jobs is None and len(workspace.paths) >= 2 * ITEMS_PER_WORKER:
        project = workspace.project
        sizes = {path: len(project.text(path)) for path in project.python_files}
        shared = sum(size for path, size in sizes.items() if project.imports.edges_to(path))
        jobs = 1 if shared > _MOST_SHARED * sum(sizes.values()) else None
    return ParallelMap(jobs)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
