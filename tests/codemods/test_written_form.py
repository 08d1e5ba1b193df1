"""The names and the form of what fixes write."""

import ast

import pytest

from dagfix_codemods.settings import Settings, Version
from dagfix_codemods.source import Source
from tests.support import golden

HEAD = "from airflow import DAG\nfrom airflow.decorators import task\nfrom airflow.models import Variable\n"
BASH = "from airflow.operators.bash import BashOperator\n"


def flow(top, body, below="work()"):
    dag = f'with DAG("flow", schedule=None):\n    {below}\n'
    return f"{HEAD}{top}\n\n\n@task\ndef work():\n    {body}\n\n\n{dag}"


def fixed(files, **settings):
    outcome = golden.fix(files, Settings(rules=frozenset({"heavy-import", "top-level-variable"}), **settings))
    assert [each for each in outcome.findings if each.refusal and each.refusal.cause == "dagfix-bug"] == []
    return outcome.changes


@pytest.mark.parametrize(
    ("name", "top", "body", "local"),
    [
        ("ZONE", "", "return ZONE", "zone"),
        ("zoneName", "", "return zoneName", "zone_name"),
        ("ZONE", "", "zone = ZONE + 'a'; return zone", "zone_value"),
        ("ZONE", "zone = 1", "return ZONE", "zone_value"),
        ("ZONE", "", "return [ZONE for zone in 'ab']", "zone_value"),
        ("TYPE", "", "return TYPE", "type_value"),
        ("ZONE", "", "return f'{ZONE=}'", "ZONE"),
        ("ZONE", "", "return ZONE, load().query(Variable.get('rule'))", "ZONE"),
        ("ZONE", "def rows(db, table): return db.query(table)", "return ZONE, load(1)", "zone"),
        ("ZONE", "import acme; RULE = 'area is ZONE'", "return ZONE, acme.keep(RULE)", "ZONE"),
        ("ZONE", "import acme; RULE = 'area is north'", "return ZONE, acme.keep(RULE)", "zone"),
    ],
)
def test_a_constant_that_moves_into_a_task_gets_a_locals_name(name, top, body, local):
    text = fixed({"dags/flow.py": flow(f"{top}\n{name} = Variable.get('zone')", body)})["dags/flow.py"]
    assert f"\n    {local} = Variable.get('zone')\n" in text
    assert f"\n    {body.replace(name, local)}\n" in text


def test_a_local_that_moves_into_a_task_keeps_its_name():
    body = "    zoneName = Variable.get('zone')\n    @task\n    def a():\n        return zoneName\n    a()"
    text = f"{HEAD}from airflow.decorators import dag\n\n@dag(schedule=None)\ndef flow():\n{body}\n\nflow()\n"
    assert "\n        zoneName = Variable.get('zone')\n" in fixed({"dags/flow.py": text})["dags/flow.py"]


def test_a_hoisted_look_up_joins_the_constants_above_its_function():
    factory = (
        "def make(name):\n    BashOperator(task_id=name, bash_command='ls', pool=Variable.get('pool'))\n"
    )
    top = f"{BASH}\nLIMIT = 3  # rows\n\n\n# One task a table.\n{factory}"
    files = {"dags/flow.py": flow(top, "return 1", "make('a'); make('b')")}
    text = golden.fix(files, Settings(rules=frozenset({"repeated-variable"}))).changes["dags/flow.py"]
    assert "LIMIT = 3  # rows\nPOOL = Variable.get('pool')\n\n\n# One task a table.\ndef make" in text


SHARED = {
    "dags/flow.py": flow("from settings import ZONE", "return ZONE"),
    "dags/settings.py": "from airflow.models import Variable\n\nZONE = Variable.get('zone')\n",
}


@pytest.mark.parametrize(
    ("airflow", "python", "decorator"),
    [
        (Version(2), None, "lru_cache"),
        (Version(2), (3, 9), "cache"),
        (Version(2), (3, 7), "lru_cache(maxsize=1)"),
        (Version(2, 11), None, "cache"),
        (Version(2, 9), (3, 11), "cache"),
        (Version(2), (3, 8), "lru_cache"),
        (Version(2, 9), None, "lru_cache"),
        (Version(2, 3), None, "lru_cache(maxsize=1)"),
        (Version(3), (3, 8), "cache"),
    ],
)
def test_an_accessor_uses_the_cache_that_the_projects_python_has(airflow, python, decorator):
    text = fixed(SHARED, airflow=(airflow,), python=python)["dags/settings.py"]
    assert f"\n@{decorator}\ndef get_zone():\n" in text


def test_an_accessor_uses_the_cache_that_its_file_imports():
    files = SHARED | {"dags/settings.py": "from functools import cache\n" + SHARED["dags/settings.py"]}
    assert "\n@cache\ndef get_zone():\n" in fixed(files, airflow=(Version(2),))["dags/settings.py"]


def test_an_accessor_has_a_docstring_where_a_linter_wants_one():
    assert '"""Fetch the zone on first use."""' in fixed(SHARED, needs_docstrings=True)["dags/settings.py"]


@pytest.mark.parametrize(
    ("imports", "cache", "is_function"),
    [
        ("from functools import cache", "cache", True),
        ("from functools import lru_cache as memo", "memo", True),
        ("import functools as tools", "tools.cache", True),
        ("from functools import partial\nfrom mine import cache", "cache", False),
    ],
)
def test_a_cached_lambda_is_read_as_a_function(imports, cache, is_function):
    last = Source("a.py", f"{imports}\nget = {cache}(lambda: 1)\n").tree.body[-1]
    assert isinstance(last, ast.FunctionDef) == is_function


def test_a_heavy_import_moves_into_a_one_line_accessor():
    settings = (
        "from functools import cache\n\nimport pandas\n\nget = cache(lambda: pandas.Series([1]))\nA = 1\n"
    )
    files = {
        "dags/settings.py": settings,
        "dags/flow.py": flow(
            "from settings import get, A", "return len(get())", "work.override(retries=A)()"
        ),
    }
    expected = "\n\n\n@cache\ndef get():\n    import pandas\n\n    return pandas.Series([1])\n\n\nA = 1\n"
    assert fixed(files)["dags/settings.py"] == f"from functools import cache{expected}"


@pytest.mark.parametrize(
    ("imports", "read", "new_imports", "new_read"),
    [
        ("from settings import ZONE", "ZONE", "from settings import ZONE_TEMPLATE", "ZONE_TEMPLATE"),
        ("from settings import ZONE as Z", "Z", "from settings import ZONE_TEMPLATE", "ZONE_TEMPLATE"),
        ("from settings import *", "ZONE", "from settings import *", "ZONE_TEMPLATE"),
        ("import settings", "settings.ZONE", "import settings", "settings.ZONE_TEMPLATE"),
        ("from settings import ZONE\nZONE_TEMPLATE = 1", "ZONE", None, None),
    ],
)
def test_a_shared_constant_that_holds_a_template_says_so(imports, read, new_imports, new_read):
    def user(imports, read):
        return flow(
            BASH + imports, "return 1", f"BashOperator(task_id='a', bash_command='echo ' + {read} + ' .')"
        )

    changes = fixed(SHARED | {"dags/flow.py": user(imports, read)})
    name = "ZONE_TEMPLATE" if new_read else "ZONE"
    assert changes["dags/settings.py"] == f"{name} = '{{{{ var.value.zone }}}}'\n"
    assert changes.get("dags/flow.py") == (new_read and user(new_imports, new_read))


def test_a_constant_that_gets_a_template_beside_an_accessor_says_so_and_an_unused_one_goes():
    paths = "from settings import ZONE\n\nUNUSED = f's3.{ZONE}.org'\nURL = f'https://{ZONE}.org'\n"
    task = "BashOperator(task_id='a', pool=ZONE, bash_command='curl ' + URL + ' -s')"
    changes = fixed(
        {
            "dags/settings.py": SHARED["dags/settings.py"] + "OWNER = 'me'\n",
            "dags/paths.py": paths,
            "dags/flow.py": flow(f"{BASH}from paths import URL\nfrom settings import ZONE", "return 1", task),
            "dags/other.py": flow("from settings import OWNER", "return OWNER"),
        }
    )
    assert changes["dags/paths.py"] == "URL_TEMPLATE = 'https://{{ var.value.zone }}.org'\n"
    assert "pool=get_zone(), bash_command='curl ' + URL_TEMPLATE" in changes["dags/flow.py"]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("str(Variable.get('zone'))", "'{{ var.value.zone }}'"),
        ("str(Variable.get('a', deserialize_json=True)['port'])", "'{{ var.json.a.port }}'"),
        ("'in ' + str(Variable.get('zone'))", "'in {{ var.value.zone }}'"),
    ],
)
def test_a_template_takes_the_place_of_str_too(value, written):
    task = "BashOperator(task_id='a', bash_command='ls', env={'A': VALUE})"
    text = fixed({"dags/flow.py": flow(BASH, "return 1", task.replace("VALUE", value))})["dags/flow.py"]
    assert task.replace("VALUE", written) in text


def test_a_wrapped_look_up_takes_the_form_of_its_neighbours():
    settings = (
        SHARED["dags/settings.py"] + "A = Variable.get('a')\nB = Variable.get(\n    'b', 'x'\n)  # why\n"
    )
    user = flow("from settings import A, B, ZONE", "return A, B, ZONE")
    text = fixed({"dags/settings.py": settings, "dags/flow.py": user})["dags/settings.py"]
    assert text.endswith("get_b = lru_cache(lambda: Variable.get(\n    'b', 'x'\n))  # why\n")


@pytest.mark.parametrize("newline", ["\r", "\r\n"])
def test_line_endings_survive(newline):
    text = flow("import pandas\nZONE = Variable.get(\n    'zone'\n)", "return pandas.Series([ZONE]).size")
    expected = fixed({"dags/flow.py": text})["dags/flow.py"].replace("\n", newline)
    assert fixed({"dags/flow.py": text.replace("\n", newline)})["dags/flow.py"] == expected


def test_a_file_with_mixed_line_endings_and_a_form_feed_keeps_them():
    text = flow("import pandas\r\n\f\nA = 1\r", "a = 1\r\n    return pandas.Series([a]).size")
    expected = text.replace("import pandas\r\n", "").replace("    a = 1", "    import pandas\n\n    a = 1")
    assert fixed({"dags/flow.py": text})["dags/flow.py"] == expected


@pytest.mark.parametrize(
    ("imports", "start", "is_kept"),
    [
        ("from settings import ZONE", "pass", True),
        ("", "print(); from settings import ZONE", False),
        ("from settings import ZONE", "zone = 1", False),
    ],
)
def test_a_function_that_reads_a_value_often_keeps_it_in_a_local(imports, start, is_kept):
    user = flow(f"import settings\n{imports}", f"{start}\n    return ZONE + ZONE + ZONE")
    text = fixed(SHARED | {"dags/flow.py": user})["dags/flow.py"]
    assert ("    zone = get_zone()\n" in text, "zone + zone + zone" in text) == (is_kept, is_kept)
    assert text.count("get_zone()") == (1 if is_kept else 3)


@pytest.mark.parametrize(("change", "is_reused"), [("landing", True), ("archive", False)])
def test_a_helpers_copy_is_used_again_unless_the_helper_has_changed(change, is_reused):
    case = golden.GOLDEN / "top-level-variable/script-calls-the-helper-too"
    files = golden.read_tree(case / "before")
    helper = golden.read_tree(case / "after")["dags/paths.py"].replace("/landing/", f"/{change}/", 1)
    changes = fixed(files | {"dags/paths.py": helper})
    assert "dags/paths.py" not in changes
    assert ("landing_templates(" in changes.get("dags/flow.py", "")) == is_reused
