"""A module keeps its names if a test gives its importers something else in its place."""

import pytest

from tests.support.one_task import SETTINGS, TAKES_IT, outcome

HEAD = "import pytest\nfrom types import SimpleNamespace\nfrom unittest.mock import patch\nimport flow\n"
FAKE = "SimpleNamespace(ZONE='a')"
RUN = "flow.work.function()"


def moves(top, body, others):
    return any("settings" in path for path in outcome(top, body, others).changes)


@pytest.mark.parametrize(
    ("change", "can_move"),
    [
        (f"monkeypatch.setattr(flow, 'settings', {FAKE})", False),
        (f"monkeypatch.setattr('flow.settings', {FAKE})", False),
        (f"flow.settings = {FAKE}", False),
        ("patch('flow.settings', ZONE='a').start()", False),
        (f"patch.multiple(flow, settings={FAKE}).start()", False),
        (f"patch.dict(flow.work.function.__globals__, settings={FAKE}).start()", False),
        ("patch('flow.settings.OWNER', 'a').start()", True),
        (f"monkeypatch.setattr(flow, 'other', {FAKE})", True),
    ],
)
def test_a_test_replaces_the_module_in_its_importer(change, can_move):
    test = f"{HEAD}def test(monkeypatch):\n    {change}\n    {RUN}\n"
    files = {"dags/settings.py": SETTINGS, "tests/test_flow.py": test}
    assert moves("import settings", "print(settings.ZONE)", files) is can_move


@pytest.mark.parametrize(
    ("top", "way", "target"),
    [
        ("import settings as conf", "conf", "flow.conf"),
        ("import common.settings", "common.settings", "flow.common"),
        ("import common.settings", "common.settings", "common.settings"),
    ],
)
def test_a_test_replaces_any_link_of_the_way_to_the_module(top, way, target):
    files = {f"dags/{top.split()[1].replace('.', '/')}.py": SETTINGS, "dags/common/__init__.py": ""}
    test = f"{HEAD}def test():\n    with patch('TARGET'):\n        {RUN}\n"
    for patched, can_move in ((target, False), ("flow.other", True)):
        files["tests/test_flow.py"] = test.replace("TARGET", patched)
        assert moves(top, f"print({way}.ZONE)", files) is can_move


@pytest.mark.parametrize(
    ("others", "can_move"),
    [
        ({"tests/stubs/settings.py": "ZONE = OWNER = 'a'\n"}, False),
        ({"tests/settings.py": "def __getattr__(name):\n    return name.lower()\n"}, False),
        ({"fakes/settings.py": "ZONE = 'a'\n", "pytest.ini": "[pytest]\npythonpath = fakes dags\n"}, False),
        ({"fakes/settings.py": "ZONE = 'a'\n", "Makefile": "test:\n\tPYTHONPATH=fakes pytest\n"}, False),
        ({"website/settings.py": "ZONE = 'a'\n"}, True),
        ({"tests/stubs/settings.py": "DEBUG = True\n"}, True),
    ],
)
def test_a_file_of_the_same_name_may_come_first_in_the_tests(others, can_move):
    files = {"dags/settings.py": SETTINGS, "tests/test_flow.py": f"{HEAD}def test():\n    {RUN}\n", **others}
    assert moves(TAKES_IT, "print(ZONE, OWNER)", files) is can_move
