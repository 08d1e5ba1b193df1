"""What every part of the benchmark shares: its options, its projects, its stopwatch and its targets."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks.speed import process, realistic
from benchmarks.speed.process import Command, Cost
from benchmarks.speed.subject import Subject, copied, generated
from benchmarks.speed.table import Targets

#: Seconds. A run that takes longer is steady enough, and is not repeated.
_LONG = 10
_USUAL_FILES = 100


@dataclass
class Bench:
    options: argparse.Namespace
    home: Path
    targets: Targets = field(default_factory=Targets)

    @cached_property
    def large(self) -> Subject:
        return self._realistic("large", self.options.files)

    @cached_property
    def medium(self) -> Subject:
        return self._realistic("medium", self.options.files // 10)

    def usual(self) -> Iterator[Subject]:
        for number, folder in enumerate(self.options.folders):
            yield copied(folder, self.home / f"given-{number}" / folder.resolve().name)
        if not self.options.folders:
            yield self._realistic("usual", _USUAL_FILES)

    def time(self, command: Command, after: Callable[[], None] = lambda: None) -> Cost:
        runs: list[Cost] = []
        while len(runs) < self.options.repeat and not (runs and runs[0].wall > _LONG):
            try:
                runs.append(process.run(command, self.options.timeout))
            finally:
                after()
        return Cost(median(each.cpu for each in runs), median(each.wall for each in runs))

    def memory(self, command: Command) -> int:
        return process.run(command, self.options.timeout, watch_memory=True).memory

    def _realistic(self, folder: str, size: int) -> Subject:
        return generated(f"{size:,} generated files", self.home / folder, realistic.project(size))
