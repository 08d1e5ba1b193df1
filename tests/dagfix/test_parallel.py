import itertools
import multiprocessing
import os
import signal

import pytest

from dagfix.errors import DagfixError
from dagfix.workspace import parallel
from dagfix.workspace.workspace import open_workspace
from tests.support.command import SLOW, dagfix, make, named

ITEMS = range(2 * parallel.ITEMS_PER_WORKER)


def test_a_closure_runs_in_workers_and_results_keep_their_order():
    results = parallel.ParallelMap(2)(lambda item: (item, os.getpid()), ITEMS)
    assert [item for item, _ in results] == list(ITEMS)
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_a_dead_worker_is_a_clear_error_and_leaves_no_other():
    with pytest.raises(DagfixError, match="a worker process was killed by signal 9"):
        parallel.ParallelMap(2)(lambda item: item == 70 and os.kill(os.getpid(), signal.SIGKILL), ITEMS)
    assert multiprocessing.active_children() == []


def test_an_exception_in_a_worker_is_not_lost():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        parallel.ParallelMap(2)(lambda item: 1 / (item - 70), ITEMS)


def test_only_a_long_run_shows_progress(monkeypatch, capsys):
    parallel.ParallelMap(1)(str, range(3))
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(parallel.time, "monotonic", itertools.count(step=3).__next__)
    parallel.ParallelMap(1)(str, range(3))
    assert capsys.readouterr() == ("", "dagfix: pass 1, 2 of 3\n")


def test_workers_give_the_same_patch(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "ITEMS_PER_WORKER", 2)
    make(tmp_path, {f"dags/d{number}.py": named(SLOW, f"d{number}") for number in range(5)})
    alone = dagfix(tmp_path, "--diff", "--jobs", "1")
    assert alone.out.count("+++") == 5
    assert dagfix(tmp_path, "--diff", "--jobs", "2") == alone


@pytest.mark.parametrize(
    ("helper_lines", "jobs", "forks"), [(1, None, True), (500, None, False), (500, 2, True)]
)
def test_by_default_a_project_that_is_mostly_helpers_gets_one_process(
    tmp_path, monkeypatch, helper_lines, jobs, forks
):
    monkeypatch.setattr(parallel, "ITEMS_PER_WORKER", 2)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    flows = {f"dags/d{number}.py": "import shared\n" + named(SLOW, f"d{number}") for number in range(5)}
    make(tmp_path, flows | {"dags/shared.py": "X = 1\n" * helper_lines})
    mapper = parallel.mapper_for(open_workspace([tmp_path]), jobs)
    assert (os.getpid() not in mapper(lambda _: os.getpid(), range(6))) == forks
