"""--interactive, in a real terminal."""

import os
import shutil

import pexpect
import pytest

from tests.support.checkout import PROJECT, SPAN
from tests.support.command import DAGFIX, SLOW, dagfix, make, snapshot

QUESTION = r"Apply this fix\? .*\[q\]uit: "


@pytest.fixture
def project(tmp_path):
    return make(tmp_path / "project", PROJECT)


def start(project):
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"}
    arguments = [*DAGFIX[1:], "--interactive"]
    return pexpect.spawn(DAGFIX[0], arguments, cwd=project, env=environment, encoding="utf-8", timeout=60)


def answer(terminal, text):
    """Returns what was shown before the question."""
    terminal.expect(QUESTION)
    terminal.sendline(text)
    return terminal.before


def end(terminal):
    shown = terminal.read()
    return terminal.wait(), shown


def changed(project):
    return sorted(path for path, data in snapshot(project).items() if data != PROJECT[path].encode())


def test_yes_no_and_quit_on_whole_fixes(project):
    terminal = start(project)
    first = answer(terminal, "what?")
    assert "pandas is imported on every parse" in first and "a/dags/finance/costs.py" in first
    assert "taxes" not in first and "\x1b[32m+" in first
    for text in (" Y ", "n", "no"):
        answer(terminal, text)
    spanning = answer(terminal, "yes")
    assert all(f"b/{path}" in spanning for path in SPAN)
    answer(terminal, "q")
    code, shown = end(terminal)
    assert code == 1 and "Fixed 2 findings in 4 files" in shown and "3 can be fixed" in shown
    assert changed(project) == ["dags/finance/costs.py", *SPAN]


def test_all_covers_one_rule_and_all_of_every_rule_is_fix(project, tmp_path):
    fixed = shutil.copytree(project, tmp_path / "fixed")
    dagfix(fixed, "--fix")
    terminal = start(project)
    answer(terminal, "a")
    assert "top-level-variable" in answer(terminal, "a")
    assert end(terminal)[0] == 0 and snapshot(project) == snapshot(fixed)


@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 1)])
def test_ctrl_c_and_ctrl_d_keep_what_was_accepted(project, key, code):
    terminal = start(project)
    answer(terminal, "y")
    terminal.expect(QUESTION)
    terminal.sendcontrol(key)
    assert (end(terminal)[0], changed(project)) == (code, ["dags/finance/costs.py"])


def test_a_file_saved_while_the_question_waits_is_kept(tmp_path):
    terminal = start(make(tmp_path, {"dags/sales.py": SLOW}))
    terminal.expect(QUESTION)
    make(tmp_path, {"dags/sales.py": SLOW + "# mine\n"})
    terminal.sendline("y")
    code, shown = end(terminal)
    assert code == 2 and "changed since it was read" in shown
    assert snapshot(tmp_path) == {"dags/sales.py": f"{SLOW}# mine\n".encode()}


def test_a_declined_fix_is_not_asked_again_when_its_line_moves(tmp_path):
    text = SLOW.replace("import pandas", "import numpy\nimport scipy\nimport pandas")
    make(tmp_path, {"dags/sales.py": text.replace("return len(", "return numpy.e, scipy.pi, len(")})
    ran = dagfix(tmp_path, "--interactive", stdin=b"y\nn\ny\ny\n")
    assert ran.out.count("Apply this fix?") == 3
    assert (tmp_path / "dags/sales.py").read_text().startswith('"""Daily sales."""\n\nimport scipy\nfrom ')


def test_imports_that_are_accepted_one_by_one_end_up_as_fix_leaves_them(tmp_path):
    text = SLOW.replace("import pandas", "from numpy import e, pi\nimport pandas").replace(
        "len(", "e, pi, len("
    )
    asked, fixed = (make(tmp_path / name, {"dags/sales.py": text}) for name in ("asked", "fixed"))
    assert dagfix(asked, "--interactive", stdin=b"y\n" * 3).code == dagfix(fixed, "--fix").code == 0
    assert snapshot(asked) == snapshot(fixed)


def test_with_nobody_to_ask_nothing_is_written(project):
    ran = dagfix(project, "--interactive")
    assert (ran.code, changed(project)) == (2, []) and "needs a terminal" in ran.err
