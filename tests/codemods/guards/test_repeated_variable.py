"""A hoisted or cached look-up, its new name and its new module must go unnoticed by other code."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden

HEAD = """from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
"""
STEP = "BashOperator(task_id=name, bash_command='true', queue=Variable.get('lane'))"
HELPER = f"{HEAD}def step(name):\n    return {STEP}\n"
FLOW = """from airflow import DAG
from kit.steps import step
with DAG('flow'):
    for name in 'abc':
        step(name)
"""
EACH_FILE = """from pathlib import Path
from airflow.models import DagBag
def test_it():
    for it in Path('dags')."""


def changed(files):
    return set(golden.fix(files, Settings(rules=frozenset({"repeated-variable"}))).changes)


def factory(names):
    body = f"    with DAG(it):\n        for name in {names}:\n            {STEP}\n"
    return f"{HEAD}def build(it):\n{body}build('a')\nbuild('b')\n"


@pytest.mark.parametrize("names", ["['a', 'b']", "'ab'.split()"], ids=["hoist", "cache"])
@pytest.mark.parametrize(
    ("change", "is_fixed"),
    [
        ("monkeypatch.setenv('AIRFLOW_VAR_LANE', 'slow')", False),
        ("monkeypatch.setattr('airflow.configuration.ensure_secrets_loaded', list)", False),
        ("monkeypatch.setenv('STAGE', 'dev')", True),
    ],
)
def test_a_test_may_call_the_factory_with_another_value(names, change, is_fixed):
    test = "import importlib\nflow = importlib.import_module('flow')\n"
    test += f"def test_it(monkeypatch):\n    {change}\n    flow.build('c')\n"
    assert bool(changed({"dags/flow.py": factory(names), "tests/test_flow.py": test})) is is_fixed


@pytest.mark.parametrize(("more", "is_fixed"), [("print(globals())", False), ("globals()['a'] = 1", True)])
def test_code_that_lists_the_globals_would_find_the_new_one(more, is_fixed):
    assert bool(changed({"dags/flow.py": factory("['a', 'b']") + more})) is is_fixed


@pytest.mark.parametrize(
    ("more", "test", "is_fixed"),
    [
        ("", "from kit.steps import step", True),
        ("", "from dags.kit.steps import step", False),
        ("import kit.names", "from dags.kit.steps import step", True),
        ("", "import runpy\nrunpy.run_path('dags/kit/steps.py')", False),
        ("if __name__ == '__main__':\n    print(1)", "", False),
        ("", f"{EACH_FILE}glob('*.py'):\n        assert DagBag(it).dags", False),
        ("", f"{EACH_FILE}iterdir():\n        assert it.stem.endswith('_dag')", False),
        ("", f"{EACH_FILE}glob('*_dag.py'):\n        assert DagBag(it).dags", True),
        ("", f"{EACH_FILE}glob('*.py'):\n        assert not DagBag(it).import_errors", True),
    ],
)
def test_the_shared_module_must_be_importable_and_welcome(more, test, is_fixed):
    files = {"dags/flow.py": FLOW, "dags/kit/steps.py": f"{HELPER}{more}\n", "dags/kit/names.py": ""}
    files["tests/test_kit.py"] = f"{test}\ndef test_more(): ...\n"
    assert ("dags/variable_cache.py" in changed(files)) is is_fixed


@pytest.mark.parametrize(
    ("listing", "is_fixed"),
    [
        ("Path(__file__).parent.glob('*.py')", False),
        ("os.listdir(os.path.dirname(__file__))", False),
        ("os.walk(conf.get('core', 'dags_folder'))", False),
        ("os.listdir('/opt/airflow/dags/')", False),
        ("Path(__file__).parent.glob('*.sql')", True),
        ("[name for name in os.listdir('/opt/airflow/dags') if name.endswith('.yaml')]", True),
        ("(Path(__file__).parent / 'jobs').glob('*.py')", True),
        ("os.listdir('/opt/airflow/dags/' + folder)", True),
    ],
)
def test_a_dag_may_list_the_folder_of_the_shared_module(listing, is_fixed):
    lister = f"import os\nfrom pathlib import Path\ndef names(folder):\n    return {listing}\n"
    files = {"dags/flow.py": FLOW, "dags/kit/steps.py": HELPER, "dags/lister.py": lister}
    assert ("dags/variable_cache.py" in changed(files)) is is_fixed


@pytest.mark.parametrize(("copied", "is_fixed"), [("dags/flow.py dags/kit", False), ("dags", True)])
def test_an_image_may_leave_the_shared_module_out(copied, is_fixed):
    files = {"dags/flow.py": FLOW, "dags/kit/steps.py": HELPER, "Dockerfile": f"COPY {copied} /dags/\n"}
    assert ("dags/variable_cache.py" in changed(files)) is is_fixed


@pytest.mark.parametrize(
    ("first", "is_fixed"),
    [
        ("print(name)", True),
        ("list(map(Variable.set, ['lane'], [name]))", False),
        ("session.add(Variable(key='lane', val=name))", False),
        ("os.environ['AIRFLOW_VAR_LANE'] = name", False),
    ],
)
def test_a_key_that_each_turn_may_set_is_fetched_in_each(first, is_fixed):
    loop = f"with DAG('flow'):\n    for name in 'abc':\n        {first}\n        {STEP}\n"
    assert bool(changed({"dags/flow.py": f"import os\nfrom db import session\n{HEAD}{loop}"})) is is_fixed


@pytest.mark.parametrize(
    ("names", "is_hoisted"), [("['a', *os.listdir()]", True), ("[*os.listdir()]", False)]
)
def test_a_look_up_is_not_hoisted_out_of_a_loop_that_may_not_turn(names, is_hoisted):
    loop = f"with DAG('flow'):\n    for name in {names}:\n        {STEP}\n"
    text = golden.fix({"dags/flow.py": f"import os\n{HEAD}{loop}"}, Settings()).changes["dags/flow.py"]
    assert ("LANE = " in text) == is_hoisted


SIBLING = "import os, sys\nsys.path.append(os.path.dirname(__file__))\n" + FLOW.replace("kit.steps", "steps")
OWN_DAG = "with DAG('steps'):\n    step('a')\n"


@pytest.mark.parametrize(
    ("more", "is_fixed"),
    [
        ({}, True),
        ({"dags/.airflowignore": ""}, False),
        ({"dags/.airflowignore": "", "Dockerfile": "ENV PYTHONPATH=/opt/airflow/dags/kit\n"}, True),
        (
            {"dags/kit/more.py": "from .steps import step", "dags/b.py": "import airflow, kit.more # dag"},
            False,
        ),
    ],
    ids=["ignored", "scanned", "on-the-path", "relative-import"],
)
def test_a_folder_that_an_importer_adds_to_the_path_must_be_there_for_every_load(more, is_fixed):
    files = {"dags/kit/flow.py": SIBLING, "dags/kit/steps.py": HELPER, "dags/.airflowignore": "steps.py\n"}
    assert ("dags/kit/variable_cache.py" in changed(files | more)) is is_fixed


def test_the_import_follows_the_one_that_shows_the_folder_on_the_path():
    flow = FLOW.replace("from kit.steps", "import with_kit\nfrom steps")
    flow = f"{HEAD}{flow}    {STEP.replace('name', repr('z'))}\n"
    files = {
        "dags/flow.py": flow,
        "dags/with_kit.py": "import sys\nsys.path.append('/opt/airflow/dags/kit')\n",
        "dags/kit/steps.py": HELPER,
        "dags/.airflowignore": "steps.py\n",
    }
    text = golden.fix(files, Settings(rules=frozenset({"repeated-variable"}))).changes["dags/flow.py"]
    assert text.index("import with_kit") < text.index("from variable_cache")


def sharing_one_key(others):
    """A DAG file and its settings both fetch "lane", among other look-ups that must stay."""
    keys = ", ".join(f"Variable.get('pool_{n}')" for n in range(others))
    settings = f"from airflow.models import Variable\nTAGS = [Variable.get('lane'), {keys}]\n"
    flow = f"{HEAD}from shared import TAGS\nDAG('flow', tags=TAGS, description=Variable.get('lane'))\n"
    return {"dags/shared.py": settings, "dags/flow.py": flow}


@pytest.mark.parametrize(("others", "is_fixed"), [(2, True), (12, False)])
def test_files_do_not_change_to_save_one_look_up_of_many(others, is_fixed):
    assert bool(changed(sharing_one_key(others))) is is_fixed


def test_one_look_up_is_not_cached_if_its_repeat_cannot_be():
    files = sharing_one_key(1)
    files["dags/shared.py"] += "if __name__ == '__main__':\n    print(TAGS)\n"
    assert not changed(files)


def test_a_cached_look_up_that_nothing_reads_does_not_become_a_template():
    files = sharing_one_key(1)
    files["dags/flow.py"] += "proxy = Variable.get('https_proxy')\n"
    files["dags/shared.py"] += "TAGS += [Variable.get('https_proxy')]\n"
    text = golden.fix(files, Settings()).changes["dags/flow.py"]
    assert "proxy = cached_variable('https_proxy')" in text


@pytest.mark.parametrize(("readers", "is_fixed"), [(5, True), (6, False)])
def test_many_files_do_not_change_to_spare_one_parse(readers, is_fixed):
    files = {
        f"dags/{n}.py": f"{HEAD}from shared import TAG\nDAG('{n}', tags=[TAG])\n" for n in range(readers)
    }
    files["dags/shared.py"] = "from airflow.models import Variable\nTAG = Variable.get('tag')\nOWNER = 'a'\n"
    files["dags/other.py"] = f"{HEAD}from shared import OWNER\nDAG(OWNER)\n"
    changes = golden.fix(files, Settings()).changes
    assert ("get_tag()" in changes.get("dags/0.py", "")) is is_fixed
