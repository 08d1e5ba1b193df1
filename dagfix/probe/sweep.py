"""Measures one sweep of the DAG processor in its steady state."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from functools import partial
from typing import Any, Callable

from dagfix.probe import clock
from dagfix.probe.bytecode import compile_ahead
from dagfix.probe.children import Job, resident_bytes, run_jobs, time_limit
from dagfix.probe.collector import count_survivors, time_full_collection
from dagfix.probe.dag_file import observe_file
from dagfix.probe.import_graph import inherited_seconds, needed_modules
from dagfix.probe.measuring import WATCHERS
from dagfix.probe.messages import Collection, Failure, FileResult, Parent, Survey, Trial
from dagfix.probe.preload_trial import try_candidates
from dagfix.probe.processor import Processor, prepare_fork, reach_steady_state
from dagfix.probe.slow_calls import sample_calls
from dagfix.probe.state import State, is_own, relative
from dagfix.probe.survey import survey_imports

#: To learn the spread, this many files are parsed this many more times.
REPEATED_FILES, REPEATS = 3, 2
#: A parse that takes longer is not repeated.
REPEAT_SECONDS = 3

Report = Callable[[str, Any, Any], None]


def watch_modules(plugin_seconds: float) -> Callable[[FileResult], None]:
    held = set(sys.modules)

    def stop(result: FileResult) -> None:
        loaded = [name for name in list(sys.modules) if name not in held and not is_own(name)]
        needed = needed_modules()
        result["packages"] = sorted({name.partition(".")[0] for name in loaded})
        result["task_seconds"] = plugin_seconds + result["seconds"] + inherited_seconds(needed)
        result["modules"], result["task_modules"] = len(loaded), len(needed)
        result["control"] = control_seconds()

    return stop


def control_seconds() -> float:
    """The CPU of a fixed piece of work. It differs between two sweeps as the machine's speed does."""
    code = marshal.dumps(compile("class A:\n def f(self): return [n for n in 'abc']\nA().f()", "", "exec"))
    times = []
    for _ in range(5):
        started = clock.cpu()
        for _ in range(50):
            exec(marshal.loads(code), {"__name__": ""})
        times.append(clock.cpu() - started)
    return min(times)


def sweep(
    scanned: dict[str, str], wanted: list[str], plugins: FileResult, report: Report, width: int
) -> Parent:
    """Measures one sweep.

    `scanned` has each file's DAG folder. `report` gets each wanted file's path, result and failure.
    """
    compile_ahead(wanted)
    reach_steady_state(scanned)
    parent = Parent(modules=list(sys.modules), bytes=resident_bytes(os.getpid()), repeats={})
    objects = len(gc.get_objects())
    modules = partial(watch_modules, plugins.get("seconds", 0.0))
    timing: list[Any] = [sample_calls, modules, partial(count_survivors, objects)]
    WATCHERS[:] = [survey_imports] if State.project["survey"] else timing
    seconds: dict[str, float] = {}
    surveys: list[Survey] = []
    survivors: list[int] = []

    def parse(path: str) -> FileResult:
        prepare_fork(path)
        return observe_file(scanned[path], path)

    def job(path: str, done: Report) -> Job:
        return Job(partial(parse, path), partial(done, path), time_limit())

    def first(path: str, result: FileResult | None, failure: Failure | None) -> None:
        if result and "survey" in result:
            surveys.append(result.pop("survey"))
        if result and "error" not in result and result["seconds"] + result["waited"] < REPEAT_SECONDS:
            seconds[path] = result["seconds"]
        survivors.append(result.get("survivors", 0) if result else 0)
        report(path, result, failure)

    def again(path: str, result: FileResult | None, _: Failure | None) -> None:
        if result and "error" not in result:
            parent["repeats"].setdefault(relative(path), [seconds[path]]).append(result["seconds"])

    def collected(cpu: float | None, _: Failure | None) -> None:
        if cpu and ("collection" not in parent or cpu < parent["collection"]["seconds"]):
            parent["collection"] = Collection(seconds=cpu, objects=objects, frozen=Processor.frozen)

    def tried(trial: Trial | None, _: Failure | None) -> None:
        if trial:
            parent["trial"] = trial

    run_jobs([job(path, first) for path in wanted], width)
    if any(survivors):
        run_jobs([Job(time_full_collection, collected, time_limit())] * REPEATS, 1)
    quick = sorted(seconds, key=lambda path: -seconds[path])
    count = min(REPEATED_FILES, len(quick)) if State.project["repeat"] else 0
    State.project["describe"] = False
    run_jobs([job(quick[n * len(quick) // count], again) for n in range(count)] * REPEATS, width)
    if State.project["survey"]:
        run_jobs([Job(partial(try_candidates, surveys), tried, 5 * time_limit())], 1)
    return parent
