import re

import pytest

from dagfix import api
from tests.support.command import CHECKOUT, FAST, SLOW, dagfix, make


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make(tmp_path, {"dags/sales.py": SLOW})


def test_check_takes_the_configurations_keys(project):
    assert [(each.path, each.rule) for each in api.check().findings] == [("dags/sales.py", "heavy-import")]
    assert api.check("dags", ignore=["heavy-import"]).findings == []
    with pytest.raises(api.DagfixError, match="did you mean 'unsafe-fixes'"):
        api.check(unsafe_fix=True)


def test_fix_writes_only_when_asked(project):
    report = api.fix("dags")
    assert (report.changes, report.patch) == ({"dags/sales.py": FAST}, dagfix(project, "--diff").stdout)
    assert (project / "dags/sales.py").read_text() == SLOW
    assert len(api.fix("dags", write=True).fixed) == 1
    assert (project / "dags/sales.py").read_text() == FAST


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_fix_text(project, start):
    assert api.fix_text(start + SLOW, "dags/sales.py") == start + FAST
    assert api.fix_text(start + FAST, "dags/sales.py") == start + FAST


def test_text_that_does_not_parse_raises(project):
    with pytest.raises(api.DagfixError, match=r"dags/new.py:1: does not parse"):
        api.fix_text("from airflow import DAG,", "dags/new.py")


def test_the_example_in_the_manual(project, capsys):
    exec(re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("dags/sales.py 3 heavy-import")
    assert (project / "dags/sales.py").read_text() == FAST
