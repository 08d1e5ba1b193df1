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
    may_fork = jobs is None and len(workspace.paths) >= 2 * ITEMS_PER_WORKER
    return ParallelMap(1 if may_fork and workspace.project.imports.shares_much_code else jobs)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
