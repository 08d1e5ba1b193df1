"""When a task's `python_callable` gets a wrapper, into which its import moves."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden

STUCK = "import pandas\nclass Fares(pandas.Series):\n    pass\n"
MEAN = "def mean(**context):\n    return Fares([1]).mean()\n"
RUNS = "import flow\ndef test_it(mocker):\n    {}\n    flow.dag.test()\n"


def fixed(helper=MEAN, top="import fares", given="fares.mean", operator="PythonOperator", others=None):
    flow = (
        f"from airflow import DAG\nfrom airflow.operators import python\n{top}\n"
        f"with DAG('flow', schedule=None) as dag:\n"
        f"    python.{operator}(task_id='a', python_callable={given})\n"
    )
    files = {"dags/flow.py": flow, "dags/fares.py": STUCK + helper, **(others or {})}
    result = golden.fix(files, Settings(rules=frozenset({"heavy-import"})))
    assert not result.problems
    return result.changes.get("dags/flow.py", "")


@pytest.mark.parametrize(
    ("signature", "wrapper", "call"),
    [
        ("**kwargs", "**context", "**context"),
        ("*, ds, **kwargs", "**context", "**context"),
        ("ds, **kwargs", "*op_args, **op_kwargs", "*op_args, **op_kwargs"),
        ("ds: str, sep", "ds, sep", "ds, sep"),
        ("ds, size=2, **kwargs", "*op_args, **op_kwargs", "*op_args, **op_kwargs"),
        ("", "", ""),
    ],
)
def test_the_wrapper_takes_what_the_function_takes(signature, wrapper, call):
    text = fixed(f"def mean({signature}):\n    return Fares\n")
    assert f"def mean({wrapper}):" in text and f"return fares.mean({call})" in text


def test_a_function_of_a_package_is_wrapped_only_if_the_table_knows_it():
    assert "return django.db.reset_queries(**context)" in fixed(
        "", "import django.db", "django.db.reset_queries"
    )
    assert not fixed("", "import pandas", "pandas.read_csv")


def test_the_wrapper_keeps_the_name_of_the_function():
    text = fixed(top="from fares import mean as average", given="average")
    assert "python_callable=mean" in text and "return average(**context)" in text


def test_a_test_that_only_runs_the_task_blocks_nothing():
    assert fixed(others={"tests/test_flow.py": RUNS.format("pass")})


LEFT = {
    "coroutine": {"helper": f"async {MEAN}"},
    "generator": {"helper": "def mean(**context):\n    yield Fares\n"},
    "decorated": {"helper": f"import contextlib\n@contextlib.contextmanager\n{MEAN}"},
    "class": {"given": "fares.Fares"},
    "computed-default": {"helper": "def mean(kind=Fares):\n    return kind\n"},
    "keyword-only": {"helper": "def mean(*, ds):\n    return Fares\n"},
    "parameter-hides-the-import": {"helper": "def mean(fares):\n    return Fares\n"},
    "isolated": {"operator": "PythonVirtualenvOperator"},
    "mapped": {"operator": "PythonOperator.partial"},
    "name-is-taken": {"top": "import fares\nmean = 1"},
    "name-has-another-use": {"top": "from fares import mean\ndef again():\n    mean()", "given": "mean"},
    "names-are-listed": {"others": {"dags/index.py": "import flow\nNAMES = dir(flow)\n"}},
    "replaced-later": {"others": {"dags/tuning.py": "import fares\ndef tune():\n    fares.mean = print\n"}},
    "replaced-by-a-test": {"others": {"tests/test_flow.py": RUNS.format("mocker.patch('fares.mean')")}},
    "read-by-a-test": {
        "others": {
            "tests/test_flow.py": "import fares, flow\ndef test_it():\n"
            "    assert flow.dag.tasks[0].python_callable is fares.mean\n"
        }
    },
    "read-by-a-policy": {
        "others": {
            "config/airflow_local_settings.py": "def task_policy(task):\n"
            "    task.queue = task.python_callable.__module__\n"
        }
    },
    "read-by-a-template": {"top": "import fares\nNOTE = '{{ task.python_callable.__module__ }}'"},
    "helper-acts": {"helper": f"{MEAN}open('seen', 'w').close()\n"},
}


@pytest.mark.parametrize("case", LEFT)
def test_left_alone(case):
    assert not fixed(**LEFT[case])


def findings(helper, files=1):
    flow = (
        "from airflow import DAG\nfrom airflow.operators.python import PythonOperator\nimport fares\n"
        "with DAG('{}'):\n    PythonOperator(task_id='a', python_callable=fares.mean)\n"
    )
    flows = {f"dags/flow{n}.py": flow.format(n) for n in range(files)}
    return golden.findings_text({**flows, "dags/fares.py": STUCK + helper}, Settings())


def test_a_wrapper_never_copies_a_default():
    text = findings("def mean(size=2):\n    return Fares\n")
    assert "[wrapper-repeats]: a wrapper would copy the defaults of `mean`" in text


def test_many_files_do_not_get_the_same_wrapper():
    assert findings(MEAN, 8).count("fix: Import it in `mean`") == 8
    assert findings(MEAN, 9).count("[wrapper-repeats]: 9 files give `mean`") == 9
