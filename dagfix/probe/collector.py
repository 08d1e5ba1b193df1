"""Measures how near a parse comes to setting off a full garbage collection, and what one costs."""

from __future__ import annotations

import gc
import sys
from typing import Callable

from dagfix.probe import clock
from dagfix.probe.messages import FileResult


def count_survivors(inherited: int) -> Callable[[FileResult], None]:
    """Counts the objects that reach the oldest generation, unless a full collection runs.

    `inherited` is how many the parent has there.
    """
    before = gc.get_stats()

    def stop(result: FileResult) -> None:
        _, middle, full = (
            new["collections"] - old["collections"] for old, new in zip(before, gc.get_stats())
        )
        # Counting takes longer than a small parse. Python 3.14 collects the oldest generation bit by bit.
        if middle > 1 and not full and sys.version_info < (3, 14):
            result["survivors"] = max(0, len(gc.get_objects(2)) - inherited)

    return stop


def time_full_collection() -> float:
    """Run it in a fork, where most of the cost is in copying the parent's pages."""
    started = clock.cpu()
    gc.collect()
    return clock.cpu() - started
