"""An `email` list becomes one string, unless something could tell the difference."""

import ast
import subprocess

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.airflow_envs import airflow_python

TWO = '["a@example.org", "b@example.org"]'
DAG = """from airflow import DAG
from airflow.operators.bash import BashOperator

DESK = "desk@example.org"
DEFAULTS = {{
    "email": {email},
}}

with DAG("flow", schedule=None, default_args=DEFAULTS) as flow:
    load_users = BashOperator(task_id="load", bash_command="true")
{more}
"""
BAG = "from airflow.models import DagBag\ndef test():\n    for it in DagBag().dags['flow'].tasks:\n        "


def fixed(email=TWO, more="", others=None, **settings):
    files = {"dags/flow.py": DAG.format(email=email, more=more), **(others or {})}
    result = golden.fix(files, Settings(**settings))
    assert result.problems == []
    text = result.changes.get("dags/flow.py")
    return text and text.partition('"email": ')[2].partition(",\n}")[0]


LONG = [f"{name * 30}@example.org" for name in "abc"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TWO, '"a@example.org,b@example.org"'),
        ("['a@example.org']", "'a@example.org'"),
        ("[DESK]", "DESK"),
        ('[DESK, "a@example.org"]', '",".join([DESK, "a@example.org"])'),
        ('[\n        "a@example.org",\n        "b@example.org",\n    ]', '"a@example.org,b@example.org"'),
        (
            '[\n        "a@example.org",  # days\n        "b@example.org",  # nights\n    ]',
            '(\n        "a@example.org,"  # days\n        "b@example.org"  # nights\n    )',
        ),
        (
            '[\n        "{}",\n        "{}",\n        "{}",\n    ]'.format(*LONG),
            '(\n        "{},"\n        "{},"\n        "{}"\n    )'.format(*LONG),
        ),
    ],
)
def test_the_layout(before, after):
    assert fixed(before) == after


@pytest.mark.parametrize(
    "email", ['["Doe, Ann <a@example.org>"]', '["a@x.org;b@x.org"]', "[None]", "[input()]", "[*DESK]"]
)
def test_an_item_that_may_not_be_one_address_stays(email):
    assert fixed(email) is None


RULES = {"dags/rules.py": "def count(task):\n    return len(task.email)"}
FIELDS = {"dags/rules.py": "def fields(of):\n    return vars(of)"}
IN_TASK = "@flow.task\ndef report(**context):\n    "
BASH = "from airflow.operators.bash import BashOperator\n"
#: More code for the DAG file, and other files.
SEES_THE_LIST = {
    "append": ("load_users.email.append('c@example.org')", {}),
    "extend": ("for row in flow.tasks:\n    row.email += ['c@example.org']", {}),
    "getattr": ("print(getattr(load_users, 'email')[0])", {}),
    "format": ("print('{it.email[0]}'.format(it=load_users))", {}),
    "dag-s-defaults": ("print(flow.default_args['email'][0])", {}),
    "inline-template": ("BashOperator(task_id='a', bash_command='echo {{ ti.task.email[0] }}')", {}),
    "sql": ("", {"dags/a.sql": "select ARRAY{{ task.email }}"}),
    "loop-in-a-template": ("", {"include/a.hql": "{% for t in dag.tasks %}{{ t['email'] }}{% endfor %}"}),
    "defaults-in-a-template": ("", {"dags/a.json": "{{ dag.default_args | tojson }}"}),
    "template-that-is-not-read": ("class Report(BashOperator):\n    template_ext = ('.rmd',)", {}),
    "policy": (
        "",
        {"config/airflow_local_settings.py": "def task_policy(user):\n    user.email.append('c')"},
    ),
    "audit": ("", {"dags/audit.py": BAG.replace("test", "audit") + "print(len(it.email))"}),
    "helper-of-an-audit": (
        "",
        {"dags/audit.py": f"import rules\n{BAG.replace('test', 'audit')}rules.count(it)", **RULES},
    ),
    "user-of-a-dag-bag": (
        "",
        {
            "tools/bag.py": "from airflow.models import DagBag\ndef every():\n    return DagBag().dags",
            "tools/audit.py": "from bag import every\nprint(every()['flow'].tasks[0].email[0])",
        },
    ),
    "helper-of-a-test": ("", {"tests/test_it.py": f"import rules\n{BAG}assert rules.count(it)", **RULES}),
    "helper-of-a-fixture": (
        "",
        {"tests/test_it.py": f"{BAG}CHECK(it)", "tests/conftest.py": "import rules", **RULES},
    ),
    "macro": (
        "",
        {"plugins/team.py": "import rules\nclass Team(AirflowPlugin):\n    macros = [rules.count]", **RULES},
    ),
    "importer": ("", {"dags/b.py": "def f():\n    from flow import flow\n    return flow.tasks[0].email[0]"}),
    "importer-of-a-reused-name": (
        "from airflow.decorators import dag\ndag = flow",
        {"dags/b.py": "def f():\n    from flow import dag\n    return dag.default_args['email'][0]"},
    ),
    "fake-of-the-alert": (
        "",
        {"tests/test_it.py": f"{BAG}MOCKER.patch('airflow.models.taskinstance.send_email'), it.run()"},
    ),
    "loader": ("", {"b.py": "import importlib\nprint(importlib.import_module('flow').load_users.email[0])"}),
    "own-backend": ("", {"compose.yaml": "AIRFLOW__EMAIL__EMAIL_BACKEND: mail.send"}),
    "test": ("", {"tests/test_it.py": f"{BAG}assert it.email == {TWO}"}),
    "context-s-task": (IN_TASK + "return vars(context['task'])", {}),
    "computed-name": (IN_TASK + "return getattr(context['ti'].task, context['params']['field'])", {}),
    "context-s-dag": (IN_TASK + "return context.get('dag').__dict__", {}),
    "helper-of-a-task": (f"import rules\n{IN_TASK}return rules.fields(context['task'])", FIELDS),
    "operator-s-own": (
        "class Op(BashOperator):\n    def execute(self, _):\n        vars(self)",
        {},
    ),
    "named-task": ("print(vars(load_users))", {}),
    "dag-of-a-bag": ("", {"tools/a.py": "from airflow.models import DagBag\nvars(DagBag().dags['flow'])"}),
    "imported-dag": ("", {"tools/a.py": "from flow import flow\nprint(vars(flow))"}),
    "test-of-equal-tasks": (
        "",
        {"tests/test_it.py": f"{BASH}{BAG}want = BashOperator(email={TWO})\n        assert it == want"},
    ),
    "test-of-each": ("", {"tests/test_it.py": f"{BAG}assert all('@' in each for each in it.email)"}),
}
DOES_NOT = {
    "other-default": ("print(flow.default_args['retries'])", {}),
    "replaced": ("load_users.email = ['c@example.org']", {}),
    "parameter": ("", {"dags/a.sql": "{{ params.email }} {{ dag_run.conf['email'] }} {{ dag.dag_id }}"}),
    "helper-of-another-dag": ("", {"dags/b.py": "import rules\nfrom airflow import DAG\nDAG('b')", **RULES}),
    "helper-of-another-test": ("", {"tests/test_it.py": "import rules\ndef test(): ...", **RULES}),
    "dbt-model": ("", {"dbt/a.sql": "{% for row in rows %}{{ row.email }}{% endfor %}"}),
    "vars-of-a-row": (f"import rules\n{IN_TASK}return context['task'].owner, rules.fields(input())", FIELDS),
    "namesake-of-a-loop-s-variable": (
        "kept = [value for value in [flow]]\nclass Tag:\n    def pick(self, name):\n"
        "        return getattr(self.value, name)",
        {},
    ),
    "namesake-of-a-default": (
        "def make(mode=Mode.FAST.value, **more): ...\nmake(**{'dag': flow})\n"
        "class Tag:\n    def pick(self, name):\n        return getattr(self.value, name)",
        {},
    ),
    "known-names": (IN_TASK + "return [getattr(context['task'], name) for name in ('owner', 'pool')]", {}),
    "test-of-its-own-task": ("", {"tests/test_it.py": f"{BASH}{BAG}assert BashOperator().owner == it.owner"}),
    "test-for-one": ("", {"tests/test_it.py": f"{BAG}assert it.email and 'a@example.org' in it.email"}),
}


@pytest.mark.parametrize("name", SEES_THE_LIST)
def test_code_that_could_tell_keeps_the_list(name):
    assert fixed(TWO, *SEES_THE_LIST[name]) is None


@pytest.mark.parametrize("name", DOES_NOT)
def test_other_code_does_not(name):
    assert fixed(TWO, *DOES_NOT[name])


RECIPIENTS = """
import sys
import airflow
if airflow.__version__.startswith("2"):
    from airflow.utils.email import build_mime_message as build
else:
    from airflow.providers.smtp.hooks.smtp import SmtpHook
    build = SmtpHook()._build_mime_message
for to in map(eval, sys.argv[1:]):
    message, recipients = build(mail_from="c@example.org", to=to, subject="", html_content="")
    print((message["To"], recipients))
"""


@pytest.mark.parametrize("major", [2, 3])
def test_real_airflow_addresses_the_same_people(major, tmp_path):
    command = [airflow_python(major), "-c", RECIPIENTS, TWO, fixed()]
    done = subprocess.run(command, env={"AIRFLOW_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after = map(ast.literal_eval, done.stdout.splitlines()[-2:])
    assert before == after == ("a@example.org, b@example.org", ast.literal_eval(TWO))


def test_an_empty_list_that_a_test_compares_stays():
    assert not fixed("[]", others={"tests/test_flow.py": f"{BAG}assert it.email == []\n"})


@pytest.mark.parametrize(("names", "is_fixed"), [("open('want').read().split()", False), ("['owner']", True)])
def test_a_test_may_compute_the_name(names, is_fixed):
    test = f"{BAG}for name in {names}:\n            assert getattr(it, name) == WANT[name]\n"
    assert bool(fixed(others={"tests/test_flow.py": test})) is is_fixed


@pytest.mark.parametrize(
    ("callback", "is_fixed"),
    [
        ("pager.notify", False),
        ("[pager.Notifier('desk')]", False),
        ("lambda context: pager.notify(context)", False),
        ("lambda context: pager.notify(context['ti'].task)", False),
        ("lambda context: pager.notify({'about': context.get('task')})", False),
        ("lambda context: pager.notify(**context)", False),
        ("lambda context: pager.notify('failed')", True),
        ("lambda context: pager.notify(context['ti'].task_id, context['ds'])", True),
    ],
)
def test_a_callback_of_an_unknown_package_may_read_it(callback, is_fixed):
    task = f"BashOperator(task_id='b', bash_command='true', dag=flow, on_retry_callback={callback})"
    assert bool(fixed(more=f"import pager\n{task}")) is is_fixed


@pytest.mark.parametrize(
    ("read", "is_seen"),
    [
        ("{name: getattr(self, name) for name in ('owner', 'email')}", True),
        ("[getattr(self, name) for name in FIELDS]", True),
        ("[getattr(self, name) for name in ('owner', 'retries')]", False),
    ],
)
def test_an_operator_may_read_its_own_list_by_a_computed_name(read, is_seen):
    others = {
        "dags/fields.py": "FIELDS = ('owner', 'email')\n",
        "dags/digest.py": "from airflow.models import BaseOperator\nfrom fields import FIELDS\n"
        f"class Digest(BaseOperator):\n    def execute(self, context):\n        return {read}\n",
    }
    more = "    from digest import Digest\n    Digest(task_id='digest')"
    assert (fixed(more=more, others=others) is None) == is_seen
