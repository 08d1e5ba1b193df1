"""Real Airflow 2 and 3 judge every golden case.

A case is golden/<rule>/<case>/: `before/` is a project; `after/` holds the files that the fix changes;
`naive/` holds the rewrite that a guard prevents; variables.json and connections.json hold its values.
`Case.DEFAULTS` lists the keys of case.toml that are read here.
"""

import json
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import pytest

from dagfix.live.observation import Observation
from dagfix.live.work import work_of
from dagfix.verify.verdict import Verdict, judge
from dagfix_codemods.settings import Settings
from tests.support import airflow

GOLDEN = Path(__file__).parents[1] / "golden"


class Case:
    DEFAULTS: ClassVar = {
        "airflow": [2, 3],
        "run": True,  # run the tasks on 2
        "run_on_3": False,
        "secret": "",  # a text that some task prints: each runs in its own process, and its log is read
        "tasks_fail": False,  # the case is about a task that fails, before and after
        "new_dags": [],
        "before_loads": True,
        "changes_behaviour": False,  # an unsafe fix
        "same_work": False,  # no parse-time gain is expected
        "heavy_packages": [],
    }

    def __init__(self, folder):
        self.folder = folder
        self.name = folder.relative_to(GOLDEN).as_posix()
        self.options = self.DEFAULTS | self._read("case.toml", tomllib.loads)
        self.majors = [int(str(each).partition(".")[0]) for each in self.options["airflow"]]

    def _read(self, name, parse):
        path = self.folder / name
        return parse(path.read_text("utf-8-sig")) if path.exists() else {}

    def has(self, overlay):
        return (self.folder / overlay).is_dir()

    def runs_on(self, major):
        wanted = self.options["run"] and self.options["before_loads"]
        return wanted and (major == 2 or self.options["run_on_3"])

    def tree(self, major, *overlays):
        files = airflow.read_files(*(self.folder / name for name in ("before", *overlays)))
        values = (self._read(f"{name}.json", json.loads) for name in ("variables", "connections"))
        how = "processes" if self.options["secret"] else True
        return airflow.tree(files, *values, run=self.runs_on(major) and how)


@dataclass
class Seen:
    """One case in one Airflow."""

    before: Observation | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)


CASES = [Case(before.parent) for before in sorted(GOLDEN.glob("*/*/before"))]


def cases(wanted):
    return pytest.mark.parametrize("case", [pytest.param(c, id=c.name) for c in CASES if wanted(c)])


@pytest.fixture(scope="module")
def seen(request):
    """{case: {major: Seen}} for the selected cases, judged in batches."""
    items = (item for item in request.session.items if item.module is request.module)
    selected = {item.callspec.params["case"]: {} for item in items}
    # An Airflow 3 that can run tasks is much larger, and so slower to fork.
    for major, running in ((2, {True, False}), (3, {False}), (3, {True})):
        batch = [c for c in selected if major in c.majors and c.runs_on(major) in running]
        settled = {case for case in batch if naive_goes_wrong(case, selected[case])}
        for case, result in look_at(batch, major, settled).items() if batch else ():
            selected[case][major] = result
    return selected


def naive_goes_wrong(case, results):
    verdicts = [result.verdicts["naive"] for result in results.values() if "naive" in result.verdicts]
    expected = set(case.options["new_dags"])
    return any(verdict.differences or verdict.new_dags.keys() - expected for verdict in verdicts)


def look_at(batch, major, settled):
    """The naive rewrite of a `settled` case has gone wrong already, and once is enough."""
    results = {case: Seen() for case in batch}
    rewrites = [(case, "after") for case in batch if case.has("after")]
    rewrites += [(case, "naive") for case in batch if case.has("naive") and case not in settled]
    pairs = [(case.tree(major), case.tree(major, name)) for case, name in rewrites]
    will_run = any(case.runs_on(major) for case in batch)
    with airflow.session(major, will_run, preload=("numpy", "pandas")) as session:
        for (case, name), verdict in zip(rewrites, judge(session, pairs), strict=True):
            results[case].verdicts[name] = verdict
            results[case].before = verdict.before
        rest = [case for case in batch if not results[case].before]
        for case, before in zip(rest, session.observe([case.tree(major) for case in rest]), strict=True):
            results[case].before = before
    return results


def errors(observation):
    return {path: str(file.error) for path, file in observation.files.items() if file.error}


def runs(observation):
    dags = (dag for file in observation.files.values() for dag in file.dags.items())
    return {name: run for name, dag in dags if (run := dag.get("fields", {}).get("run"))}


def log(observation):
    return "\n".join(line for run in runs(observation).values() for line in run["printed"])


def failed_tasks(observation):
    return {
        dag_id: run.get("failure") or run["tasks"]
        for dag_id, run in runs(observation).items()
        if "failure" in run or any(task["state"] == "failed" for task in run["tasks"].values())
    }


def work(observation, case):
    settings = Settings(heavy_packages=frozenset(case.options["heavy_packages"]))
    return replace(work_of([observation.plugins, *observation.files.values()], settings), seconds=0)


@cases(lambda case: True)
def test_the_original_loads_and_runs(case, seen):
    """Two versions that fail in the same way would compare as equal, and prove nothing."""
    for major, result in seen[case].items():
        assert bool(errors(result.before)) != case.options["before_loads"], (major, errors(result.before))
        if case.runs_on(major):
            failed = failed_tasks(result.before)
            assert bool(failed) == case.options["tasks_fail"], (major, failed)


@cases(lambda case: case.has("after"))
def test_the_fix_keeps_what_the_dags_do(case, seen):
    verdicts = {major: result.verdicts["after"] for major, result in seen[case].items()}
    for major, verdict in verdicts.items():
        assert errors(verdict.after) == {}, major
        assert any(file.dags for file in verdict.after.files.values()), f"no DAG on {major}"
        assert sorted(verdict.new_dags) == sorted(case.options["new_dags"]), major
    differences = {major: verdict.differences for major, verdict in verdicts.items() if verdict.differences}
    assert bool(differences) == case.options["changes_behaviour"], differences


def takes_work_away(case):
    return not any(case.options[key] for key in ("same_work", "new_dags", "changes_behaviour"))


@cases(lambda case: case.has("after") and not case.options["new_dags"])
def test_the_fix_takes_work_out_of_parsing(case, seen):
    verdicts = {major: result.verdicts["after"] for major, result in seen[case].items()}
    counts = {major: (work(v.before, case), work(v.after, case)) for major, v in verdicts.items()}
    if case.options["before_loads"]:
        assert all(after.count <= before.count for before, after in counts.values()), counts
    else:
        assert not any(e.refused for v in verdicts.values() for f in v.after.files.values() for e in f.events)
    # One version is enough: `requests` is free on 2, where Airflow has loaded it.
    if case.options["before_loads"] and takes_work_away(case):
        assert any(after.count < before.count for before, after in counts.values()), counts


@cases(lambda case: case.options["secret"])
def test_the_secret_stays_masked_unless_the_rewrite_is_naive(case, seen):
    secret, results = case.options["secret"], [r for major, r in seen[case].items() if case.runs_on(major)]
    logs = [log(result.before) for result in results]
    logs += [log(result.verdicts["after"].after) for result in results if case.has("after")]
    assert logs and all("***" in text and secret not in text for text in logs), logs
    naive = [log(result.verdicts["naive"].after) for result in results if "naive" in result.verdicts]
    assert any(secret in text for text in naive) == case.has("naive"), naive


@cases(lambda case: case.has("naive"))
def test_the_naive_rewrite_goes_wrong(case, seen):
    assert naive_goes_wrong(case, seen[case])
