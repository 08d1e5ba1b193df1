"""A fix needs a test's fakes to have no state, and what its suite sets up to last."""

import textwrap

import pytest

from tests.codemods.guards.test_changed_by_tests import RUN, moves
from tests.codemods.guards.test_repeated_variable import FLOW, HEAD, HELPER, STEP, changed
from tests.support.one_task import ZONE, outcome

GET = "'airflow.models.Variable.get'"
RUNS = f"def test_it():\n    import flow\n    {RUN}\n"
LOOP = f"{HEAD}with DAG('flow'):\n    for name in ['a', 'b']:\n        {STEP}\n"
TOP = """from unittest.mock import Mock, patch
from airflow.models import Variable
VALUES = {'zone': 'a'}
QUEUE = ['a', 'b']
SERIES = iter(QUEUE)
def counting(key):
    VALUES['calls'] += 1
def looking(key):
    print(key)
    return VALUES[key]
"""


def loading(patch, set_up="pass"):
    return f"{TOP}def test_it():\n    with {patch} as get:\n        {set_up}\n        import flow\n"


def autouse(body, takes=""):
    return f"@pytest.fixture(autouse=True)\ndef around({takes}):\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("fake", "is_fixed"),
    [
        ("side_effect=['a', 'b']", False),
        ("side_effect=QUEUE", False),
        ("side_effect=lambda key: QUEUE.pop()", False),
        ("lambda key: next(SERIES)", False),
        ("Mock(side_effect=QUEUE)", False),
        ("**{'side_effect': QUEUE}", False),
        ("return_value=SERIES", False),
        ("return_value='a'", True),
        ("side_effect=VALUES.get", True),
        ("Mock(return_value='a')", True),
    ],
)
def test_a_fake_with_state_keeps_each_call(fake, is_fixed):
    assert moves("variable", loading(f"patch({GET}, {fake})")) == is_fixed


@pytest.mark.parametrize(
    ("set_up", "is_fixed"),
    [
        ("get.side_effect = QUEUE", False),
        ("get.configure_mock(side_effect=QUEUE)", False),
        ("get.return_value.json.side_effect = QUEUE", False),
        ("get.return_value.json.return_value = QUEUE", True),
    ],
)
def test_state_may_be_given_afterwards(set_up, is_fixed):
    assert moves("request", loading("patch('requests.get')", set_up)) == is_fixed


@pytest.mark.parametrize(("fake", "is_fixed"), [("counting", False), ("looking", True)])
def test_a_fake_with_state_counts_though_it_lasts(fake, is_fixed):
    assert moves("variable", RUNS, TOP + autouse(f"with patch({GET}, {fake}):\n    yield")) == is_fixed


def test_a_fake_with_state_is_harmless_after_the_load():
    test = f"import flow\ndef test_it():\n    with patch({GET}, side_effect=['a']):\n        pass\n"
    assert moves("variable", test)


@pytest.mark.parametrize(("fake", "is_fixed"), [("side_effect=QUEUE", False), ("return_value='a'", True)])
def test_a_fake_with_state_keeps_repeated_calls(fake, is_fixed):
    files = {"dags/flow.py": LOOP, "tests/test_flow.py": loading(f"patch({GET}, {fake})")}
    assert bool(changed(files)) == is_fixed


@pytest.mark.parametrize(
    ("fake", "is_fixed"),
    [
        ("side_effect=lambda key: VALUES[key]", False),
        ("side_effect=VALUES.get", False),
        ("lambda key, default_var=None, **rest: 'a'", False),
        ("lambda key, *args, **rest: rest.get('default_var')", False),
        ("lambda key, default_var=None, deserialize_json=False: f'{default_var}'", False),
        ("lambda key, default_var=None, deserialize_json=False: VALUES.get(key, default_var)", True),
        ("lambda key, *args, **rest: VALUES[key]", True),
        ("return_value='a'", True),
    ],
)
def test_a_cache_needs_a_fake_that_takes_its_arguments(fake, is_fixed):
    files = {"dags/flow.py": FLOW, "dags/kit/steps.py": HELPER}
    assert bool(changed({**files, "tests/test_flow.py": loading(f"patch({GET}, {fake})")})) == is_fixed


PATCHER = f"it = patch({GET}, return_value='a')\n"
SETENV = "monkeypatch.setenv('AIRFLOW_VAR_ZONE', 'a')\nimport flow\n"


@pytest.mark.parametrize(
    ("body", "is_fixed"),
    [
        (f"{PATCHER}it.start()\nimport flow\nit.stop()", False),
        (f"{PATCHER}it.start()\nimport flow\npatch.stopall()\nyield", False),
        (f"{PATCHER}with it:\n    import flow\nyield", False),
        (f"{SETENV}monkeypatch.undo()", False),
        (f"{SETENV}monkeypatch.delenv('AIRFLOW_VAR_ZONE')", False),
        (f"{PATCHER}it.start()\nimport flow\nyield\nit.stop()", True),
        (f"{PATCHER}with it:\n    yield", True),
        (SETENV, True),
    ],
)
def test_a_fixture_must_keep_its_patch_for_the_test(body, is_fixed):
    assert moves("variable", RUNS, autouse(body, "monkeypatch")) == is_fixed


@pytest.mark.parametrize(
    ("body", "is_fixed"),
    [
        ("for key in list(os.environ):\n    del os.environ[key]", False),
        ("os.environ.pop('AIRFLOW_VAR_ZONE')", False),
        ("os.environ['AIRFLOW_VAR_ZONE'] = 'b'", False),
        ("os.environ.clear()", False),
        ("os.environ.pop('AIRFLOW_VAR_OTHER')", True),
        ("monkeypatch.delenv('AIRFLOW_VAR_ZONE')", True),
    ],
)
def test_another_file_may_take_a_value_away(body, is_fixed):
    other = f"{autouse(body, 'monkeypatch')}def test_other():\n    pass\n"
    assert moves("variable", RUNS, "os.environ['AIRFLOW_VAR_ZONE'] = 'a'", test_other=other) == is_fixed


@pytest.mark.parametrize(("body", "is_fixed"), [("patch.stopall()", False), ("pass", True)])
def test_another_file_may_stop_a_patch(body, is_fixed):
    conftest = "patch('requests.get').start()"
    assert moves("request", RUNS, conftest, test_other=f"def test_other():\n    {body}\n") == is_fixed


@pytest.mark.parametrize(
    ("body", "is_fixed"),
    [
        (
            "old = set(sys.modules)\nyield\nfor name in set(sys.modules) - old:\n    del sys.modules[name]",
            False,
        ),
        ("yield\nsys.modules.pop(input(), None)", False),
        ("old = sys.modules.copy()\nyield\nsys.modules.clear()\nsys.modules.update(old)", False),
        ("with patch.dict(sys.modules):\n    yield", False),
        ("yield\nsys.modules.pop('other', None)", True),
    ],
)
def test_a_package_may_be_dropped_after_a_test(body, is_fixed):
    assert moves("import", RUNS, f"import sys\n{autouse(body)}") == is_fixed


TOOLS = """import time
class Timer:
    def __enter__(self):
        self.start = time.monotonic()
        return self
    def __exit__(self, *error):
        self.elapsed = time.monotonic() - self.start
class Watch:
    def begin(self):
        self.began = time.monotonic()
    def end(self):
        return time.monotonic() - self.began
def now():
    return time.monotonic()
def within(seconds, function):
    start = now()
    function()
    assert now() - start < seconds
def log_age(moment):
    print(time.time() - moment)
"""


@pytest.mark.parametrize(
    ("body", "is_fixed"),
    [
        (f"with tools.Timer() as it:\n    {RUN}\nassert it.elapsed < 1", False),
        (f"it = tools.Watch()\nit.begin()\n{RUN}\nassert it.end() < 1", False),
        (f"start = tools.now()\n{RUN}\nassert tools.now() - start < 1", False),
        (f"tools.within(1, lambda: {RUN})", False),
        (f"{RUN}\nassert tools.now()", True),
        (f"{RUN}\ntools.log_age(0)", True),
    ],
)
def test_a_timer_may_be_kept_outside_the_tests(body, is_fixed):
    test = f"import flow, tools\ndef test_it():\n{textwrap.indent(body, '    ')}\n"
    result = outcome(ZONE, "print(ZONE.upper())", {"dags/tools.py": TOOLS, "tests/test_flow.py": test})
    assert ("dags/flow.py" in result.changes) == is_fixed


@pytest.mark.parametrize(("test", "is_fixed"), [(RUNS, False), ("import flow", True)])
def test_one_file_may_load_with_a_value_and_another_run_the_code(test, is_fixed):
    first = f"def test_it(monkeypatch):\n{textwrap.indent(SETENV, '    ')}"
    assert moves("variable", test, test_first=first) == is_fixed
