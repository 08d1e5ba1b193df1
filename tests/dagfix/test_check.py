import json
import os
import resource
import subprocess

import pexpect
import pytest

from dagfix_codemods import engine
from tests.support.command import DAGFIX, FAST, SLOW, STUCK, commit_all, dagfix, git, make, named, snapshot
from tests.support.forms import FORMS, NAMES


@pytest.fixture
def project(tmp_path):
    return make(tmp_path / "project", {"dags/sales.py": SLOW})


def test_a_check_reports_and_writes_nothing(project):
    ran = dagfix(project)
    assert ran.code == 1
    assert ran.out.startswith("dags/sales.py:3:")
    assert "1 can be fixed" in ran.out
    assert snapshot(project) == {"dags/sales.py": SLOW.encode()}


def test_fix_writes_once(project):
    ran = dagfix(project, "--fix")
    assert (ran.code, ran.out) == (0, "Fixed 1 finding in 1 file: 1 heavy-import.\n")
    assert snapshot(project) == {"dags/sales.py": FAST.encode()}
    assert dagfix(project, "--fix") == (0, b"No findings in 1 file.\n", "")
    assert dagfix(project, "--diff")[:2] == (0, b"")


def test_what_is_left_says_why_and_fails(project):
    make(project, {"dags/stuck.py": STUCK})
    ran = dagfix(project, "--fix")
    assert ran.code == 1
    assert "\n  not fixed: " in ran.out and "\n  next: " in ran.out
    assert "1 finding in 1 file not fixed." in ran.out


def test_a_file_that_does_not_parse_gets_one_line_and_the_rest_are_fixed(project):
    make(project, {"dags/broken.py": "from airflow import DAG\ndef (:\n"})
    ran = dagfix(project, "--fix")
    assert ran.code == 2
    assert ran.err.startswith("dags/broken.py:2: error: does not parse") and ran.err.count("\n") == 1
    assert (project / "dags/sales.py").read_text() == FAST


def test_the_finding_that_costs_a_sweep_most_comes_first(project):
    users = {f"dags/{name}.py": named(FAST, name) + "\nimport zz\n" for name in ("one", "two")}
    make(project, {**users, "dags/zz.py": "import sklearn\n\nsklearn.set_config(display='text')\n"})
    first = dagfix(project).out.splitlines()[0]
    assert first.startswith("dags/zz.py:1:") and first.endswith("00 ms; 2 DAG files load this)")


def test_statistics_rank_refusals(project):
    make(project, {f"dags/{name}.py": named(STUCK, name) for name in ("one", "two")})
    (cause,) = json.loads(dagfix(project, "--output-format", "json").out)["statistics"]
    rows = [line.split(None, 2) for line in dagfix(project, "--statistics").out.splitlines()]
    assert ["3", "1", "heavy-import"] in rows
    assert ["2", "heavy-import", cause["cause"]] in rows


def test_options_may_stand_between_paths_and_a_path_may_start_with_a_dash(project):
    make(project, {"dags/-x.py": named(SLOW, "x"), "dags/y.py": named(SLOW, "y")})
    assert "2 findings in 2 files" in dagfix(project / "dags", "sales.py", "--fix", "y.py").out
    assert "1 finding in 1 file" in dagfix(project / "dags", "--fix", "--", "-x.py").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "absent.py: no such file or directory"),
        (["explian"], "unknown command or path 'explian'; did you mean 'explain'?"),
        (["--select", "heavy-imports"], "did you mean 'heavy-import'?"),
        (["--airflow-version", "4"], "'4' is not an Airflow version"),
        (["--variables", "absent.json"], "absent.json: no such file"),
        (["--diff", "--fix"], "not allowed with"),
        (["-"], "--stdin-filename PATH"),
        (["--stdin-filename", "a.py", "dags"], "cannot be used with other paths"),
        (["--write-baseline"], "--baseline FILE"),
        (["--jobs", "0"], "a whole number above 0"),
        (["explain", "heavy-imp"], "did you mean 'heavy-import'?"),
    ],
)
def test_bad_arguments_are_named(project, arguments, message):
    ran = dagfix(project, *arguments)
    assert ran.code == 2 and message in ran.err


def test_a_named_file_that_is_skipped_is_said_to_be(project):
    make(project, {"dagfix.toml": 'exclude = ["sales.py"]', "notes.txt": ""})
    ran = dagfix(project, "--fix", "dags/sales.py", "notes.txt")
    assert "dags/sales.py is skipped: the configuration excludes it" in ran.err
    assert "notes.txt is skipped: it is not a Python file" in ran.err
    assert (project / "dags/sales.py").read_text() == SLOW


def test_stdin_is_fixed_in_place_of_the_file_on_disk(project):
    ran = dagfix(project, "--fix", "--stdin-filename", "dags/sales.py", stdin=named(SLOW, "other").encode())
    assert (ran.code, ran.out) == (0, named(FAST, "other"))
    assert snapshot(project) == {"dags/sales.py": SLOW.encode()}


def test_stdin_may_name_a_file_that_does_not_exist(project):
    ran = dagfix(project, "--stdin-filename", "dags/team/new.py", "-", stdin=named(SLOW, "new").encode())
    assert ran.code == 1 and ran.out.startswith("dags/team/new.py:3:")


@pytest.mark.parametrize("text", [b"from airflow import DAG\ndef (:", b"# coding: nope\n# airflow dag"])
def test_stdin_that_cannot_be_fixed_comes_back_whole(project, text):
    ran = dagfix(project, "--fix", "--stdin-filename", "dags/sales.py", stdin=text)
    assert (ran.code, ran.stdout) == (2, text)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_file_keeps_its_form_through_diff_fix_and_stdin(tmp_path, form):
    before, after = form(SLOW), form(FAST)
    patched, fixed = (make(tmp_path / name, {"dags/sales.py": before}) for name in ("patched", "fixed"))
    assert dagfix(fixed, "--fix", "--stdin-filename", "dags/sales.py", stdin=before).stdout == after
    diff = dagfix(patched, "--diff")
    git(patched, "apply", stdin=diff.stdout)
    assert (diff.code, dagfix(fixed, "--fix").code) == (1, 0)
    assert snapshot(patched) == snapshot(fixed) == {"dags/sales.py": after}


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_any_file_name_stays_text_and_can_be_patched(tmp_path, name):
    path = f"dags/{name}.py"
    patched, fixed = (make(tmp_path / each, {path: SLOW}) for each in ("patched", "fixed"))
    report = dagfix(fixed).out
    assert "\x1b" not in report and "heavy-import" in report.splitlines()[0]
    git(patched, "apply", stdin=dagfix(patched, "--diff").stdout)
    dagfix(fixed, "--fix")
    assert snapshot(patched) == snapshot(fixed) == {path: FAST.encode()}


@pytest.mark.parametrize(
    ("run_in", "apply_in"), [("project/dags",) * 2, (".", "."), ("elsewhere", "project")]
)
def test_a_patch_applies_where_it_was_made_or_else_in_the_project(project, run_in, apply_in):
    commit_all(project)
    (project.parent / "elsewhere").mkdir()
    git(project.parent / apply_in, "apply", stdin=dagfix(project.parent / run_in, "--diff", project).stdout)
    assert (project / "dags/sales.py").read_text() == FAST


def on_a_terminal(project, *arguments):
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"}
    return pexpect.spawn(DAGFIX[0], [*DAGFIX[1:], *arguments], cwd=project, env=environment).read().decode()


def test_many_refusals_do_not_scroll_a_diff_away(project):
    make(project, {f"dags/d{number}.py": named(STUCK, f"d{number}") for number in range(9)})
    shown = on_a_terminal(project, "--diff")
    assert "9 left for a person" in shown and "next: " not in shown
    assert dagfix(project, "--diff").err.count("next: ") == 9


def test_a_terminal_gets_colour_and_no_markup_from_the_file(project):
    make(project, {"dags/sales.py": SLOW.replace("Daily", "[bold]\x1b[2J")})
    shown = on_a_terminal(project, "--diff")
    assert "\x1b[31m-import pandas as pd" in shown.replace("\x1b[0m\x1b[31m", "")
    assert "[bold]\\x1b[2J" in shown


def test_a_closed_pipe_is_quiet(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*DAGFIX, "--fix"], cwd=project, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert (project / "dags/sales.py").read_text() == FAST


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_closed_streams_are_no_crash(project):
    done = subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *DAGFIX, "--fix"], cwd=project)
    assert (done.returncode, (project / "dags/sales.py").read_text()) == (0, FAST)


def test_files_past_the_limits_are_named_under_a_cap_on_memory_and_time(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    make(project, {"dags/deep.py": SLOW + "x = 1" + " + 1" * 100_000, "dags/huge.py": ""})
    os.truncate(project / "dags/huge.py", 2**32)
    os.mkfifo(project / "dags/pipe.py")
    done = subprocess.run([*DAGFIX, "--fix"], cwd=project, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2 and "dags/huge.py may import it, and is larger than" in done.stdout
    for start in ("deep.py: error: nested", "huge.py: error: larger than", "pipe.py: error: not a regular"):
        assert f"dags/{start}" in done.stderr
    (project / "dags/huge.py").unlink()
    assert dagfix(project, "--fix").code == 2 and (project / "dags/sales.py").read_text() == FAST


def test_a_patch_that_cannot_be_saved_is_an_error(project):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*DAGFIX, "--diff"], cwd=project, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"dagfix: error: no space left on device\n")


def test_the_summary_lists_keys_until_an_export_shows_them_and_never_a_value(project):
    text = (
        "from airflow import DAG\nfrom airflow.models import Variable\n"
        "from airflow.operators.bash import BashOperator\n\n"
        'with DAG("a", schedule=None):\n'
        '    BashOperator(task_id="a", bash_command="env", env={"R": Variable.get("region")})\n'
    )
    make(project, {"dags/sales.py": text, "variables.json": '{"region": "s3cr3t"}'})
    assert "--variables FILE.\n  region\n" in dagfix(project, "--diff").err
    ran = dagfix(project, "--diff", "--variables", "variables.json")
    assert "var.value.region" in ran.out
    assert "--variables" not in ran.err and "s3cr3t" not in ran.out + ran.err


def test_a_project_is_freed_before_the_next_is_checked(tmp_path, monkeypatch):
    make(
        tmp_path,
        {
            f"{name}/{path}": text
            for name in "ab"
            for path, text in {"dags/flow.py": SLOW, ".git/HEAD": ""}.items()
        },
    )
    projects, real = [], engine.check
    monkeypatch.setattr(
        engine, "check", lambda project, *a, **k: projects.append(project) or real(project, *a, **k)
    )
    assert dagfix(tmp_path, "a", "b").code == 1
    assert [project.has_tree("dags/flow.py") for project in projects] == [False, True]
