"""A fix stays off if a test may see it in a file's text, a signature, a task or a program's output."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import RULES, ZONE, flow

HEAD = "import ast, hashlib, inspect, json, operator, os, re, subprocess, sys\nfrom pathlib import Path\n"
TASK = "from airflow.operators.bash import BashOperator\n"
BODY = "    BashOperator(task_id='a', bash_command='echo')\n"
FILES = {
    "variable": flow(ZONE, "print(ZONE.upper())"),
    "file": flow("import json\nRATES = json.load(open('rates.json'))", "print(RATES)"),
    "import": flow("import pandas", "return pandas.Series([1]).size"),
    "email": f"from airflow import DAG\n{TASK}"
    f"with DAG('flow', schedule=None, default_args={{'email': ['a@x.io', 'b@x.io']}}):\n{BODY}",
    "dag": f"from airflow.decorators import dag\n{TASK}@dag(schedule=None)\ndef draft():\n{BODY}",
}


def is_fixed(text, body, **others):
    test = f"{HEAD}def test():\n" + "".join(f"    {line}\n" for line in body.splitlines())
    files = {"dags/flow.py": text, "tests/test_flow.py": test, **others}
    return "dags/flow.py" in golden.fix(files, Settings(rules=RULES)).changes


EACH = "for path in Path('dags').glob('*.py'):\n    "


@pytest.mark.parametrize("code", FILES)
@pytest.mark.parametrize(
    ("body", "can_change"),
    [
        (f"{EACH}assert re.findall(r'get[(]\"(\\w+)', path.read_text()) == ['zone']", False),
        (f"{EACH}assert len(open(path).readlines()) < 14", False),
        ("assert hashlib.md5(Path('dags/flow.py').read_bytes()).hexdigest() == 'a'", False),
        ("assert len(ast.parse(Path('dags/flow.py').read_text()).body) == 5", False),
        ("import flow\nassert 'import' not in inspect.getsource(flow)[99:]", False),
        ("subprocess.run([sys.executable, '-m', 'flake8', 'dags'], check=True)", False),
        ("assert b'#' not in subprocess.check_output(['cat', 'dags/flow.py'])", False),
        ("subprocess.check_call([sys.executable, 'scripts/lint.py', 'dags'])", False),
        ("import pycodestyle\nassert not pycodestyle.StyleGuide().check_files(['dags']).total_errors", False),
        ("import pycodestyle\nassert not pycodestyle.StyleGuide().check_files(['tools']).total_errors", True),
        ("assert os.system('ruff check') == 0", False),
        (f"{EACH}compile(path.read_text(), path, 'exec')", True),
        (f"{EACH}assert 'schedule=None' in path.read_text()", True),
        (f"{EACH}assert 'SubDagOperator' not in path.read_text()", True),
        (f"{EACH}assert path.stem in Path('README.md').read_text().split()", True),
        ("subprocess.run(['git', 'rev-parse', 'HEAD'], check=True)", True),
    ],
)
def test_a_file_keeps_its_text_if_a_test_may_check_that(code, body, can_change):
    assert is_fixed(FILES[code], body) is can_change


@pytest.mark.parametrize(
    ("body", "is_added"),
    [
        ("assert 'draft' not in subprocess.getoutput('airflow dags list')", False),
        (
            "done = subprocess.run([sys.executable, '-m', 'airflow', 'dags', 'list'])\nassert done.stdout",
            False,
        ),
        ("subprocess.check_call([sys.executable, 'scripts/count.py'])", False),
        ("from airflow.cli.commands import dag_command\ndag_command.dag_list_dags(None)", False),
        ("from inventory import ids\nassert ids() == []", False),
        (
            "done = subprocess.run(['airflow', 'dags', 'list'])\nassert done.returncode == 0, done.stderr",
            True,
        ),
        ("assert subprocess.check_output(['echo', 'a'])", True),
        ("from inventory import owner\nassert owner()", True),
    ],
)
def test_no_dag_appears_if_a_test_has_other_code_load_the_dags(body, is_added):
    helper = "from airflow.models import DagBag\ndef ids():\n    return DagBag().dag_ids\ndef owner(): ...\n"
    assert is_fixed(FILES["dag"], body, **{"plugins/inventory.py": helper}) is is_added


@pytest.mark.parametrize(
    ("check", "is_joined"),
    [
        ("operator.attrgetter(field)(task) == expected", False),
        ("vars(task)[field] == expected", False),
        ("task.__getattribute__(field) == expected", False),
        ("task.owner == expected", True),
    ],
)
def test_email_stays_a_list_if_a_test_may_read_any_field(check, is_joined):
    body = "from airflow.models import DagBag\nfield, expected = json.load(open('expected.json'))\n"
    body += f"for task in DagBag().dags['flow'].tasks:\n    assert {check}"
    assert is_fixed(FILES["email"], body) is is_joined


@pytest.mark.parametrize(
    ("check", "is_quoted"),
    [
        ("str(inspect.signature(flow.mean)) == '(xs: numpy.ndarray)'", False),
        ("inspect.signature(flow.mean) == inspect.signature(len)", False),
        ("[str(each) for each in inspect.signature(flow.mean).parameters.values()]", False),
        ("inspect.getfullargspec(flow.mean)[6]", False),
        ("list(inspect.signature(flow.mean).parameters) == ['xs']", True),
        ("inspect.signature(flow.mean).parameters['xs'].default", True),
        ("inspect.isfunction(flow.mean)", True),
    ],
)
def test_an_annotation_stays_if_a_test_may_show_it(check, is_quoted):
    text = flow("import numpy\ndef mean(xs: numpy.ndarray):\n    return numpy.mean(xs)", "mean([1])")
    assert is_fixed(text, f"import flow\nassert {check}") is is_quoted


@pytest.mark.parametrize(("checked", "can_change"), [("flow", False), ("other", True)])
def test_a_file_that_a_fix_edits_in_passing_keeps_its_text_too(checked, can_change):
    settings = "from airflow.models import Variable\nZONE = Variable.get('zone')\n"
    text = f"from airflow import DAG\n{TASK}from settings import ZONE\nwith DAG('flow', schedule=None):\n"
    text += "    BashOperator(task_id='a', bash_command=f'echo {ZONE}')\n"
    body = f"assert hashlib.md5(Path('dags/{checked}.py').read_bytes()).hexdigest() == 'a'"
    assert is_fixed(text, body, **{"dags/settings.py": settings, "dags/other.py": ""}) is can_change
