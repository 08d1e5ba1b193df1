"""Measures how near a parse comes to setting off a full garbage collection, and what one costs."""

from __future__ import annotations

import gc
import sys
from typing import Callable

from dagfix.probe import clock
from dagfix.probe.messages import Collection, FileResult


def count_survivors() -> Callable[[FileResult], None]:
    """Counts the objects that reach the oldest generation, unless a full collection runs."""
    survivors = 0
    # Python 3.14 collects that generation bit by bit.
    is_paid = sys.version_info >= (3, 14)

    def count(phase: str, info: dict[str, int]) -> None:
        nonlocal survivors, is_paid
        is_paid = is_paid or info["generation"] == 2
        if info["generation"] == 1 and not is_paid:
            with clock.discounted():
                young = len(gc.get_objects(0)) + len(gc.get_objects(1)) if phase == "start" else 0
                survivors += young - info["collected"]

    def stop(result: FileResult) -> None:
        result["survivors"] = 0 if is_paid else survivors

    gc.callbacks.append(count)
    return stop


def time_full_collection() -> Collection:
    """Run it in a fork, where most of the cost is in copying the parent's pages."""
    started = clock.cpu()
    gc.collect()
    return Collection(seconds=clock.cpu() - started, objects=len(gc.get_objects()))
