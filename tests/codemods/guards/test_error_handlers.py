"""What may catch an error counts as a fallback, unless it is known to let every error through."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import HEAD, causes, outcome

RULES = frozenset({"top-level-variable"})
TOP = "import acme, contextlib, os, tenacity\nfrom airflow.operators.bash import BashOperator\n"
TASK = "BashOperator(task_id='a', bash_command=f\"echo {Variable.get('zone')}\")"
BUILD = "def build():\n%s\nwith DAG('other', schedule=None):\n    build()\n"
MANAGER = "@contextlib.contextmanager\ndef step():\n    try:\n        yield\n    %s\n"
CLASS = "class Step:\n    def __enter__(self): ...\n    def __exit__(self, kind, *rest):\n        %s\n"
WRAPPER = "def logged(f):\n    def run():\n        try:\n            f()\n        %s\n    return run\n"
FAST = {"dags/fast.py": "import polars\ndef total(rows):\n    return polars.Series(rows).sum()\n"}
USER = {"dags/user.py": f"{HEAD}import fast\nDAG('user', schedule=None, doc_md=fast.__doc__)\n"}


def built(top, block):
    return outcome(
        TOP + top + BUILD % textwrap.indent(block.replace("TASK", TASK), "    "), "pass", rules=RULES
    )


@pytest.mark.parametrize(
    ("top", "block"),
    [
        ("", "try: TASK\nexcept KeyError:\n    if os.getenv('DEV'): return\n    raise"),
        ("", "try: TASK\nexcept KeyError:\n    if os.getenv('PROD'): raise"),
        ("", "for _ in [1]:\n    try: TASK\n    except KeyError:\n        if acme.dev: break\n        raise"),
        ("", "try: TASK\nfinally: return"),
        ("", "try: TASK\nexcept* KeyError: pass"),
        ("", "try: TASK\nexcept KeyError: raise acme.Stop"),
        ("", "with acme.optional(): TASK"),
        ("", "with contextlib.ExitStack() as stack: TASK"),
        ("quiet = contextlib.suppress(KeyError)\n", "with quiet: TASK"),
        ("def quiet():\n    return contextlib.suppress(KeyError)\n", "with quiet(): TASK"),
        ("", "def add(manager):\n    with manager: TASK\nadd(contextlib.suppress(KeyError))"),
        (MANAGER % "except KeyError: pass", "with step(): TASK"),
        (CLASS % "return kind is KeyError", "with Step(): TASK"),
        ("", "@tenacity.retry(retry_error_callback=print)\ndef add(): TASK\nadd()"),
    ],
)
def test_a_look_up_stays_under_what_may_swallow_its_error(top, block):
    result = built(top, block)
    assert (result.changes, causes(result)) == ({}, {"error-is-handled"})


@pytest.mark.parametrize(
    ("top", "block"),
    [
        ("", "try: TASK\nexcept KeyError as error:\n    print(error)\n    raise error"),
        ("", "try: TASK\nexcept KeyError:\n    if acme.dev: raise ValueError\n    else: raise"),
        ("", "try: TASK\nfinally: print('done')"),
        ("", "with open(__file__): TASK"),
        ("", "def add(dag):\n    with dag: TASK\nadd(DAG('third', schedule=None))"),
        (MANAGER % "finally: print('done')", "with step(): TASK"),
        (CLASS % "return False", "with Step(): TASK"),
    ],
)
def test_a_look_up_moves_where_every_error_gets_through(top, block):
    assert "{{ var.value.zone }}" in built(top, block).changes["dags/flow.py"]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("try:\n    from fast import total\nexcept ImportError:\n    from slow import total", "total([])"),
        ("", "try:\n    from fast import total\nexcept ImportError:\n    total = sum\ntotal([])"),
        ("def load():\n    import fast", "try:\n    load()\nexcept ImportError:\n    return False"),
        (
            "from airflow.exceptions import AirflowSkipException as Skip",
            "try:\n    import fast\nexcept ImportError:\n    raise Skip",
        ),
        (
            "import importlib\ntry:\n    importlib.import_module('fast')\nexcept ImportError:\n    pass",
            "pass",
        ),
        ("", "try:\n    __import__('fast')\nexcept ImportError:\n    return False"),
        ("import acme", "with acme.optional():\n    import front"),
        (WRAPPER % "except ImportError: pass" + "@logged\ndef load():\n    import fast", "load()"),
        (TOP + MANAGER % "except: pass" + "@step()\ndef load():\n    import fast", "load()"),
        ("import acme\n@acme.catch\ndef load():\n    import fast", "load()"),
        (
            "class Job:\n    def load(self):\n        import fast",
            "for job in [Job()]:\n    try: job.load()\n    except: pass",
        ),
    ],
)
def test_an_import_stays_in_a_module_that_may_fail_to_load(top, body):
    others = {**FAST, **USER, "dags/slow.py": "total = sum\n", "dags/front.py": "import fast\n"}
    result = outcome(top, body, others)
    assert "dags/fast.py" not in result.changes
    assert "conditional-import" in causes(result)


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (
            "try:\n    from dags.fast import total\nexcept ImportError:\n    from fast import total",
            "total([])",
        ),
        ("import fast\nprint(fast.total)", "try:\n    from fast import total\nexcept Exception:\n    pass"),
        ("", "try:\n    import fast\nexcept ImportError as error:\n    raise RuntimeError from error"),
    ],
)
def test_a_handler_that_gives_no_fallback_holds_no_import_back(top, body):
    assert "dags/fast.py" in outcome(top, body, {**FAST, **USER}).changes


PER_ROW = "for row in 'ab':\n    try:\n        convert(row)\n    except Exception:\n        pass"


@pytest.mark.parametrize(
    "value",
    [
        "json.load(open('/etc/rates.json'))",
        "int(Variable.get('rates', 'none'))",
        "Variable.get('rates', {}, deserialize_json=True)['eur']",
    ],
)
def test_what_can_fail_is_fetched_before_a_task_s_own_handler(value):
    result = outcome(f"import json\nRATES = {value}\ndef convert(row):\n    return RATES, row", PER_ROW)
    assert "def work():\n    get_rates()" in result.changes["dags/flow.py"]


def test_it_stays_if_no_call_can_be_put_before_the_handler():
    helper = f"{HEAD}RATES = Variable.get('rates')\ndef convert(row):\n    return RATES, row\n"
    result = outcome("from helper import convert", PER_ROW, {"dags/helper.py": helper})
    assert "error-is-handled" in causes(result)


def test_only_a_task_with_a_handler_on_its_way_fetches_early():
    flow = """from airflow.decorators import dag, task
from airflow.models import Variable
ZONE = Variable.get("zone")
def zone():
    return ZONE
@task
def careful():
    try:
        print(zone())
    except Exception:
        print("no zone")
@task
def plain():
    print("start")
    print(zone())
@dag
def flow():
    careful() >> plain()
flow()
"""
    careful, plain = golden.fix({"dags/flow.py": flow}, Settings()).changes["dags/flow.py"].split("def plain")
    assert "before the work starts" in careful and "before the work starts" not in plain


@pytest.mark.parametrize(
    ("script", "check", "is_fixed"),
    [
        ("dags/flow.py", "assert done.returncode != 0", False),
        ("dags/flow.py", "with pytest.raises(subprocess.CalledProcessError): done.check_returncode()", False),
        ("dags/flow.py", "assert done.returncode == 0", True),
        ("tools/lint.py", "assert done.returncode != 0", True),
    ],
)
def test_a_test_may_expect_the_file_to_fail_as_a_script(script, check, is_fixed):
    run = f"done = subprocess.run(['python', '{script}'])"
    test = f"import pytest, subprocess\ndef test():\n    {run}\n    {check}"
    result = outcome("ZONE = Variable.get('zone')", "print(ZONE)", {"tests/test_flow.py": test})
    assert bool(result.changes) is is_fixed


@pytest.mark.parametrize(("function", "is_fixed"), [("script", False), ("pytest_sessionstart", True)])
def test_the_script_may_come_from_a_fixture_of_that_test(function, is_fixed):
    files = {
        "tests/conftest.py": f"def {function}(request):\n    return 'dags/flow.py'",
        "tests/test_flow.py": "from subprocess import run\ndef test(script): assert run(script).returncode",
    }
    assert bool(outcome("ZONE = Variable.get('zone')", "print(ZONE)", files).changes) is is_fixed
