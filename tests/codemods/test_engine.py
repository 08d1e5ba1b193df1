import textwrap
from collections import Counter

import pytest

from dagfix_codemods import engine, render
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.rules.rule import Rule
from dagfix_codemods.settings import Settings
from dagfix_codemods.source import MAX_FILE_SIZE
from tests.support import golden

HEAD = "from airflow import DAG\nfrom airflow.decorators import task\nfrom airflow.models import Variable\n"
TAIL = '\nwith DAG("flow", schedule=None):\n    work()\n'


def dag(top, result):
    return f"{HEAD}{textwrap.dedent(top)}\n\n@task\ndef work():\n    return {result}\n\n{TAIL}"


FIXABLE = dag("import pandas\n", "pandas")


def fix(files, **options):
    return golden.fix(files, Settings(), **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def (", "does not parse as Python"),
        ("type Row[T = int] = T if else", "install dagfix with a newer Python"),
        ("x = 1\0", "does not parse"),
        ("#" * MAX_FILE_SIZE, "larger than the limit"),
        ("x = " + "(" * 500 + ")" * 500, "does not parse"),
        ("x = " + "-" * 100_000 + "1", "nested"),
    ],
    ids=["syntax", "newer-syntax", "nul", "size", "brackets", "depth"],
)
def test_a_bad_file_is_named_and_the_rest_are_fixed(text, message):
    outcome = fix({"dags/bad.py": HEAD + text, "dags/good.py": FIXABLE})
    assert [(problem.path, message in problem.message) for problem in outcome.problems] == [
        ("dags/bad.py", True)
    ]
    assert list(outcome.changes) == ["dags/good.py"]


def test_a_fix_that_needs_a_file_outside_the_paths_is_refused():
    files = {
        "dags/flow.py": dag("from settings import ZONE\n", "ZONE"),
        "dags/settings.py": 'from airflow.models import Variable\n\nZONE = Variable.get("zone")\n',
    }
    outcome = engine.fix(Project(files, Settings()), ["dags/settings.py"])
    assert outcome.changes == {}
    assert [finding.refusal.cause for finding in outcome.findings] == ["outside-paths"]
    assert fix(files).units() == [frozenset(files)]


def test_a_fix_that_would_damage_a_file_is_dropped_and_reported(monkeypatch):
    real = render.render
    monkeypatch.setattr(render, "render", lambda *given: real(*given).replace("    import pandas\n", ""))
    outcome = fix({"dags/flow.py": FIXABLE, "dags/other.py": dag("import numpy\n", "numpy")})
    assert list(outcome.changes) == ["dags/other.py"]
    left = [finding.refusal.reason for finding in outcome.findings if finding.rule == "heavy-import"]
    assert left == ["dagfix dropped its own fix for dags/flow.py: `pandas` would be undefined"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("    import pandas\n", "    import pandas\n    break\n"), ("@wrap(a=1)", "@wrap(a=1, a=1)")],
    ids=["in a changed function", "above an unchanged one"],
)
def test_a_fix_whose_result_does_not_compile_is_dropped(monkeypatch, old, new):
    real = render.render
    monkeypatch.setattr(render, "render", lambda *given: real(*given).replace(old, new))
    outcome = fix(
        {"dags/flow.py": f"{FIXABLE}\n\nfrom tools import wrap\n\n\n@wrap(a=1)\ndef other():\n    pass\n"}
    )
    assert not outcome.changes
    left = [finding.refusal.reason for finding in outcome.findings if finding.rule == "heavy-import"]
    assert left == ["dagfix dropped its own fix for dags/flow.py: the result does not compile"]


def test_a_rule_that_only_reports_is_asked_once_about_the_fixed_text(monkeypatch):
    seen = []
    watcher = Rule("watcher", "", lambda module: seen.append(module.source.text) or (), only_reports=True)
    monkeypatch.setattr(engine, "RULES", [watcher, *engine.RULES])
    outcome = fix({"dags/flow.py": FIXABLE})
    assert seen == [outcome.changes["dags/flow.py"]]


def test_import_cycles_and_recursive_helpers_end():
    helper = "import pandas\nfrom {0} import *\nimport {0}\n\n\ndef {1}():\n    return {0}.{0}(pandas)\n"
    files = {
        "dags/flow.py": dag("import ping\n", "ping.ping()"),
        "dags/ping.py": helper.format("pong", "ping"),
        "dags/pong.py": helper.format("ping", "pong"),
    }
    outcome = fix(files)
    assert outcome.problems == []
    assert outcome.changes.keys() == {"dags/ping.py", "dags/pong.py"}


def test_a_long_chain_of_values_moves_whole():
    chain = "".join(f"step_{n + 1} = step_{n} + 'x'\n" for n in range(60))
    outcome = fix({"dags/flow.py": dag(f"step_0 = Variable.get('zone')\n{chain}", "step_60")})
    assert outcome.changes["dags/flow.py"].count("\n    step_") == 61


def test_a_misspelt_ignore_suggests_the_nearest_rule():
    outcome = fix(
        {"dags/flow.py": FIXABLE.replace("import pandas", "import pandas  # dagfix: ignore[heavy-imports]")}
    )
    assert [problem.message for problem in outcome.problems] == [
        "unknown rule 'heavy-imports' in a comment; did you mean 'heavy-import'?"
    ]


WITH_A_FIX = [case for case in golden.CASES if " fix: " in (case / "findings.txt").read_text()]


@pytest.mark.parametrize("case", WITH_A_FIX, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_each_fix_applies_alone(case):
    project = Project(golden.read_tree(case / "before"), golden.settings_of(case))
    fixable = [finding for finding in engine.check(project, project.python_files).findings if finding.fix]
    assert fixable
    for finding in fixable:
        alone = engine.apply(project, [finding])
        assert alone.fixed == [finding]
        assert any(text != project.files.get(path) for path, text in alone.changes.items())


def test_a_copied_file_is_found_among_many_computed_ids():
    text = 'from airflow import DAG\n\nTEAM = "a"\nwith DAG(f"{{TEAM}}_load_{0}", schedule=None):\n    pass\n'
    files = {f"dags/load_{n:03}.py": text.format(n) for n in range(100)} | {"dags/z.py": text.format(99)}
    found = golden.fix(files, Settings()).findings
    assert [(each.rule, each.path) for each in found] == [
        ("duplicate-dag-id", "dags/load_099.py"),
        ("duplicate-dag-id", "dags/z.py"),
    ]


def times_asked(monkeypatch, files, **flags):
    """How often a rule that finds nothing is asked about each file, in a run that fixes."""
    asked = Counter()
    watcher = Rule("watcher", "", lambda module: asked.update([module.path]) or (), **flags)
    monkeypatch.setattr(engine, "RULES", [watcher, *engine.RULES])
    assert fix(files).changes.keys() == {"dags/flow.py"}
    return asked["dags/flow.py"], asked["dags/shared.py"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, (2, 2)),
        ({"judges_behaviour": True}, (1, 1)),
        ({"subjects": lambda module: []}, (1, 1)),
        ({"subjects": lambda module: [module.tree]}, (2, 2)),
    ],
)
def test_a_rule_is_asked_again_only_where_a_fix_may_give_it_a_finding(monkeypatch, flags, expected):
    files = {"dags/flow.py": f"import shared\n{FIXABLE}", "dags/shared.py": "X = 1\n"}
    assert times_asked(monkeypatch, files, **flags) == expected


@pytest.mark.parametrize("flags", [{"judges_behaviour": True}, {"subjects": lambda module: []}])
def test_every_rule_is_asked_again_once_a_fix_has_added_a_dag(monkeypatch, flags):
    flow = (
        "import shared\nfrom airflow.decorators import dag\n\n\n@dag(schedule=None)\ndef flow():\n    pass\n"
    )
    assert times_asked(monkeypatch, {"dags/flow.py": flow, "dags/shared.py": "X = 1\n"}, **flags) == (2, 2)


@pytest.mark.parametrize(("spans_project", "times"), [(False, 1), (True, 2)])
def test_only_a_rule_that_spans_the_project_looks_again_at_an_unrelated_file(
    monkeypatch, spans_project, times
):
    files = {"dags/flow.py": FIXABLE, "dags/shared.py": dag("", "1").replace('"flow"', '"shared"')}
    assert times_asked(monkeypatch, files, spans_project=spans_project) == (2, times)


@pytest.mark.parametrize(("unsafe_fixes", "times"), [(False, 1), (True, 2)])
def test_a_rule_whose_fixes_are_all_unsafe_waits_for_the_final_text_unless_they_are_wanted(
    monkeypatch, unsafe_fixes, times
):
    asked = []
    watcher = Rule("watcher", "", lambda module: asked.append(module.path) or (), is_unsafe=True)
    monkeypatch.setattr(engine, "RULES", [watcher, *engine.RULES])
    assert golden.fix({"dags/flow.py": FIXABLE}, Settings(unsafe_fixes=unsafe_fixes)).changes
    assert len(asked) == times


def test_a_rule_with_no_subjects_in_a_file_is_asked_again_after_a_fix_that_adds_calls(monkeypatch):
    files = {
        "dags/flow.py": dag('import shared\nZONE = Variable.get("zone")\n', "ZONE"),
        "dags/shared.py": "",
    }
    assert times_asked(monkeypatch, files, subjects=lambda module: []) == (2, 1)
