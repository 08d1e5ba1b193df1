"""Real Bowler, run as a user would."""

import subprocess
import sys

import pexpect

from tests.support.command import FAST, SLOW, make, named, snapshot
from tests.support.editor import FORMS, SPANNING

BOWLER = [sys.executable, "-m", "bowler", "run", "dagfix.hosts.bowler", "--"]


def bowler(folder, *arguments, answers=""):
    return subprocess.run([*BOWLER, *arguments], cwd=folder, input=answers, capture_output=True, text=True)


def test_a_file_is_one_question_however_far_apart_its_edits_are(tmp_path):
    def padded(text, name):
        return named(text, name).replace("    @task", "    # A note.\n" * 20 + "    @task")

    make(tmp_path, {f"dags/{name}.py": padded(SLOW, name) for name in "abcd"})
    done = bowler(tmp_path, "dags", answers="y\nn\ny\nq\n")
    assert done.returncode == 0, done.stderr
    assert (done.stdout.count("Apply this hunk"), done.stdout.count("@@ -")) == (4, 8)
    expected = zip("abcd", (FAST, SLOW, FAST, SLOW), strict=True)
    assert snapshot(tmp_path) == {f"dags/{name}.py": padded(text, name).encode() for name, text in expected}


def test_diff_writes_nothing(tmp_path):
    done = bowler(make(tmp_path, {"dags/a.py": SLOW}), "--diff")
    assert "-import pandas as pd" in done.stdout
    assert snapshot(tmp_path) == {"dags/a.py": SLOW.encode()}


def test_each_file_is_fixed_exactly_or_named_and_left(tmp_path):
    names = {form: f"form{number}" for number, form in enumerate(FORMS)}
    files = {f"dags/{name}.py": FORMS[form](named(SLOW, name)) for form, name in names.items()}
    matching = named(SLOW, "matching") + "\nmatch __name__:\n    case 'a':\n        pass\n"
    before = snapshot(make(tmp_path, {**files, **SPANNING, "dags/matching.py": matching}))
    done = bowler(tmp_path, "--write")
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    after, left = snapshot(tmp_path), set()
    for form, name in names.items():
        path = f"dags/{name}.py"
        if f"{path} is left untouched" in done.stderr:
            left.add(form)
        assert after[path] == (before[path] if form in left else FORMS[form](named(FAST, name))), form
    assert {"crlf", "mixed endings", "latin-1"} <= left
    assert left.isdisjoint({"plain", "tabs", "two spaces", "semicolon"})
    assert "dags/matching.py is left untouched: Bowler cannot parse it" in done.stderr
    assert "dags/settings.py: top-level-variable" in done.stderr
    assert "also changes dags/sales.py" in done.stderr
    assert all(after[path] == before[path] for path in (*SPANNING, "dags/matching.py"))


def test_a_file_edited_during_the_review_is_left(tmp_path):
    path = make(tmp_path, {"dags/a.py": SLOW}) / "dags/a.py"
    with pexpect.spawn(BOWLER[0], BOWLER[1:], cwd=tmp_path) as review:
        review.expect("Apply this hunk")
        path.write_text(edited := SLOW + "\n" * 5 + "pd.DataFrame()\n")
        review.sendline("y")
        review.expect("edited during the review")
        review.expect(pexpect.EOF)
    assert path.read_text() == edited


def test_a_missing_path_is_one_line(tmp_path):
    done = bowler(tmp_path, "nowhere")
    assert (done.returncode, done.stderr) == (2, "dagfix: error: nowhere: no such file or directory\n")
