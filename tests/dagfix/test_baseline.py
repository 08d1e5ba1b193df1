import json

import pytest

from tests.support.command import FAST, SLOW, dagfix, make, named

USE = ("--baseline", "known.json")


@pytest.fixture
def project(tmp_path):
    make(tmp_path, {"dags/sales.py": SLOW, "dags/other.py": named(SLOW, "other")})
    assert dagfix(tmp_path, *USE, "--write-baseline").code == 0
    return tmp_path


def recorded(project):
    return [entry["path"] for entry in json.loads((project / "known.json").read_text())["findings"]]


def test_moved_lines_are_not_new(project):
    ran = dagfix(make(project, {"dags/sales.py": "# moved\n\n" + SLOW}), *USE)
    assert (ran.code, ran.out) == (0, "No new findings in 2 files.\nThe baseline hides 2 findings.\n")


def test_the_folder_that_it_runs_in_does_not_matter(project):
    assert dagfix(project / "dags", "--baseline", "../known.json").code == 0


@pytest.mark.parametrize("line", ["import numpy as np", "import pandas as np"])
def test_another_subject_or_one_more_of_the_same_is_new(project, line):
    make(project, {"dags/sales.py": SLOW.replace("as pd\n", f"as pd\n{line}\n").replace("len(", "np.size(")})
    ran = dagfix(project, *USE)
    assert ran.code == 1 and "1 finding in 1 file." in ran.out


def test_writing_again_drops_what_is_gone_and_keeps_what_was_not_checked(project):
    make(project, {"dags/sales.py": FAST})
    dagfix(project, *USE, "--write-baseline", "--ignore", "heavy-import")
    assert recorded(project) == ["dags/other.py", "dags/sales.py"]
    dagfix(project, *USE, "--write-baseline", "dags/sales.py")
    assert recorded(project) == ["dags/other.py"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"version": 2}', "format that this dagfix does not know"), ('{"a": 1}', "is not a dagfix baseline")],
)
def test_a_file_that_is_not_our_baseline_is_refused_and_kept(project, text, message):
    ran = dagfix(make(project, {"known.json": text}), *USE, "--write-baseline")
    assert ran.code == 2 and message in ran.err
    assert (project / "known.json").read_text() == text


def test_a_missing_baseline_is_an_error(tmp_path):
    assert "create it with --write-baseline" in dagfix(tmp_path, *USE).err
