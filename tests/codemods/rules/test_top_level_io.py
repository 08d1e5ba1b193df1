"""The work that `top-level-io` finds, and when a constructor's work becomes a property."""

import textwrap

import pytest

from dagfix_codemods import engine
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.settings import Settings, Version
from tests.support import golden

RULES = frozenset({"top-level-io", "top-level-variable"})
HEAD = "from airflow import DAG\n"
COSMOS = "from cosmos import DbtDag, LoadMode, ProjectConfig, RenderConfig\n"
GCS = "from airflow.providers.google.cloud.hooks.gcs import GCSHook\n"


def findings(text, settings=None, **others):
    files = {"dags/flow.py": f"{HEAD}{text}\nDAG('flow')\n"} | {f"dags/{n}.py": t for n, t in others.items()}
    project = Project(files, Settings(rules=RULES, **settings or {}))
    return engine.check(project, project.python_files).findings


@pytest.mark.parametrize(
    ("text", "subject", "advice"),
    [
        ("from time import sleep as nap\nnap(5)", "nap", "sensor"),
        ("def boot():\n    import django\n    django.setup()\nboot()", "django.setup", "each task"),
        ("import sentry_sdk\nsentry_sdk.init()", "sentry_sdk.init", "auto_enabling_integrations"),
        (f"{COSMOS}DbtDag(project_config=ProjectConfig('p'))", "DbtDag", "manifest_path"),
        (
            f"{COSMOS}how = RenderConfig(load_method=LoadMode.DBT_LS)\nDbtDag(render_config=how)",
            "DbtDag",
            "mani",
        ),
        (
            "from psycopg2 import pool\nprint(pool.SimpleConnectionPool(9, 9))",
            "pool.SimpleConnectionPool",
            "task",
        ),
    ],
)
def test_a_slow_call_gets_advice_that_fits(text, subject, advice):
    [found] = findings(text)
    assert found.subject == subject and advice in found.refusal.next_step


@pytest.mark.parametrize(
    "text",
    [
        f"{COSMOS}DbtDag(project_config=ProjectConfig(manifest_path='m.json'))",
        f"{COSMOS}DbtDag(render_config=RenderConfig(load_method=LoadMode.CUSTOM))",
        f"{COSMOS}from company import project\nDbtDag(project_config=project)",
        "import time\ndef wait():\n    time.sleep(5)",
        "from airflow.providers.amazon.aws.hooks.s3 import S3Hook\nprint(S3Hook())",
    ],
)
def test_what_costs_a_parse_nothing_is_not_reported(text):
    assert findings(text) == []


def test_a_look_up_is_found_behind_an_alias_of_its_class():
    notify = "from airflow.models import Variable\nclass Note:\n def __init__(self):\n  Variable.get('to')\n"
    [found] = findings("from notify import send\nprint(send())", notify=notify + "send = Note\n")
    assert (found.path, found.subject) == ("dags/notify.py", "to")


def test_only_a_key_is_quoted():
    [found] = findings("from airflow.hooks.base import BaseHook\nprint(BaseHook.get_connection(input()))")
    assert found.message.startswith("the connection named by `input()`")


def operator(init, body="def execute(self, context):\n    self.hook.list('b')", base="BaseOperator", top=""):
    init = textwrap.indent(f"super().__init__(**kwargs)\n{init}", "    ")
    constructor = f"def __init__(self, conn_id, **kwargs):\n{init}"
    members = textwrap.indent(f"{constructor}\n{body}", "    ")
    imports = (
        "from airflow.models import BaseOperator, Variable\nfrom airflow.operators.bash import BashOperator\n"
    )
    return f"{imports}{GCS}{top}\nclass Copy({base}):\n{members}\nCopy('c', task_id='t')"


HOOK = "self.hook = GCSHook(conn_id)"
USES = "\ndef execute(self, context):\n    self.hook.list('b')"
REPORTS = "def report(self, context):\n    self.hook.list('b')"
LEFT = {
    "constructor-uses-it": (operator(f"{HOOK}\nself.project = self.hook.project_id"), "used-while-parsing"),
    "id-is-rendered": (operator(HOOK, f"template_fields = ('conn_id',){USES}"), "input-changes"),
    "id-is-rebound": (operator(f"conn_id = conn_id.lower()\n{HOOK}"), "input-changes"),
    "id-comes-from-kwargs": (operator("self.hook = GCSHook(kwargs['pool'])"), "input-changes"),
    "provider-is-the-base": (operator(HOOK, base="BashOperator"), "unknown-operator"),
    "class-has-the-name": (operator(HOOK, f"hook = None{USES}"), "rebound"),
    "base-has-the-name": (operator("self.pool = GCSHook(conn_id)"), "rebound"),
    "attributes-are-listed": (
        operator(HOOK, f"def show(self):\n    print(vars(self)){USES}"),
        "dynamic-access",
    ),
    "reads-data": (operator("self.hook = GCSHook(conn_id).list('b')"), "done-for-effect"),
    "environment-changes": (operator(HOOK, top="import os") + "\nos.environ['A'] = 'b'", "input-changes"),
    "function-changes-the-environment": (
        operator(HOOK, top="import os\ndef switch():\n    os.environ['A'] = 'b'"),
        "input-changes",
    ),
    "session-is-open": (
        operator(
            HOOK,
            "def execute(self, context):\n    with create_session():\n        self.hook.list('b')",
            top="from airflow.utils.session import create_session",
        ),
        "threads-or-session",
    ),
    "argument-is-a-list": (operator(HOOK).replace("'c'", "['c']"), "input-changes"),
    "argument-may-be-a-default-arg": (
        operator(HOOK, top="ARGS = {'conn_id': ['c']}")
        .replace("'c', ", "")
        .replace(" conn_id,", " conn_id='c',"),
        "input-changes",
    ),
    "attribute-is-a-list": (
        operator("self.chain = ['a']\nself.hook = GCSHook(impersonation_chain=self.chain)"),
        "input-changes",
    ),
    "task-changes-a-global": (
        operator(
            "self.hook = GCSHook(impersonation_chain=CHAIN)",
            "def execute(self, context):\n    context['fill'](CHAIN)\n    self.hook.list('b')",
            top="CHAIN = ['a']",
        ),
        "input-changes",
    ),
    "fields-are-a-constant": (
        operator(HOOK, f"template_fields = FIELDS{USES}", top="FIELDS = ('conn_id',)"),
        "unknown-operator",
    ),
    "reads-the-context-of-a-task": (
        operator("self.hook = GCSHook(os.getenv('AIRFLOW_CTX_DAG_ID'))", top="import os"),
        "input-changes",
    ),
    **{
        f"callback-uses-{name}": (operator(HOOK, top=f"def note(context):\n    {code}"), "dynamic-access")
        for name, code in {
            "vars": "print(vars(context['task']))",
            "dict": "print(context['task'].__dict__)",
            "getattr": "print(getattr(context['task'], 'conn_id', None))",
            "hasattr": "print(hasattr(context['task'], 'conn_id'))",
            "setattr": "setattr(context['task'], 'conn_id', 'd')",
        }.items()
    },
    **{
        f"{name}-keeps-the-parsed-operator": (
            operator(f"{HOOK}\n{init}", f"{REPORTS}{body}{USES}", top="from functools import partial") + more,
            "used-while-parsing",
        )
        for name, (init, body, more) in {
            "bound-method": ("self.on_success_callback = self.report", "", ""),
            "method-that-calls-one": ("self.on_retry_callback = self.go", "\ngo = report", ""),
            "lambda": ("self.on_success_callback = lambda context: self.hook.list('b')", "", ""),
            "partial": ("self.on_success_callback = partial(Copy.report, self)", "", ""),
            "outer-lambda": (
                "",
                "",
                "\nit = Copy('c')\nit.on_success_callback = lambda c: it.hook.list('b')",
            ),
            "outer-method": ("", "", "\nit = Copy('c')\nit.on_success_callback = it.report"),
        }.items()
    },
    "instance-is-handed-out": (
        operator(HOOK, f"def show(self):\n    audit.record(self){USES}", top="import audit"),
        "dynamic-access",
    ),
    "password-reaches-xcom-through-an-own-hook": (
        operator(
            "self.hook = Api(conn_id)",
            "def execute(self, context):\n    return self.hook.key()",
            top="from airflow.hooks.base import BaseHook\nclass Api(BaseHook):\n"
            "    def __init__(self, conn_id):\n        self.conn = self.get_connection(conn_id)\n"
            "    def key(self):\n        return self.conn.password",
        ),
        "stored-in-object",
    ),
    "template-reads-the-password": (
        operator(
            "self.link = GCSHook.get_connection(conn_id)",
            "def execute(self, context):\n    assert self.link",
            top="COMMAND = 'psql {{ task.link.password }}'",
        ),
        "secret-to-xcom",
    ),
    "command-sets-it-first": (
        operator(
            "self.mark = Variable.get('mark')",
            "def execute(self, context):\n    os.system('airflow variables set mark 5')\n"
            "    print(self.mark)",
            top="import os",
        ),
        "stored-in-object",
    ),
    "password-reaches-xcom": (
        operator(
            "self.hook = GCSHook.get_connection(conn_id)",
            "def execute(self, context):\n    return self.hook.password",
        ),
        "secret-to-xcom",
    ),
}


@pytest.mark.parametrize(("text", "cause"), LEFT.values(), ids=LEFT)
def test_a_constructor_is_left_alone(text, cause):
    assert {found.refusal and found.refusal.cause for found in findings(text)} == {cause}


@pytest.mark.parametrize("value", ["GCSHook(conn_id)", "Variable.get(f'{conn_id}_bucket')"])
def test_a_constructor_only_keeps_its_argument(value):
    text = HEAD + operator(f"self.hook = {value}", "def execute(self, context):\n    assert self.hook")
    fixed = golden.fix({"dags/flow.py": text}, Settings()).changes["dags/flow.py"]
    wanted = value.replace("conn_id", "self.conn_id")
    assert (
        f"self.conn_id = conn_id\n\n    @cached_property\n    def hook(self):\n        return {wanted}\n"
        in fixed
    )


def test_the_running_copy_may_read_it_through_its_own_methods():
    body = f"{REPORTS}\ndef execute(self, context):\n    self.report(context)\n    context['db'].execute('')"
    fixed = golden.fix({"dags/flow.py": HEAD + operator(HOOK, body)}, Settings()).changes["dags/flow.py"]
    assert "def hook(self)" in fixed


def test_a_key_may_have_the_name_of_its_attribute():
    text = operator("self.zone = Variable.get('zone')", "def execute(self, context):\n    assert self.zone")
    assert "def zone(self)" in golden.fix({"dags/flow.py": HEAD + text}, Settings()).changes["dags/flow.py"]


@pytest.mark.parametrize(
    ("check", "is_fixed"),
    [
        ("with pytest.raises(Exception):\n        Copy('none', task_id='t')", False),
        (
            "try:\n        Copy('none', task_id='t')\n    except Exception:\n        return\n    assert 0",
            False,
        ),
        ("assert Copy('c', task_id='t').task_id == 't'", True),
    ],
)
def test_a_test_may_expect_the_constructor_to_fail(check, is_fixed):
    test = f"import pytest\nfrom flow import Copy\ndef test_copy():\n    {check}\n"
    files = {"dags/flow.py": HEAD + operator(HOOK), "tests/test_flow.py": test}
    assert bool(golden.fix(files, Settings(rules=frozenset({"top-level-io"}))).changes) == is_fixed


@pytest.mark.parametrize(
    ("major", "rules", "reported_by"),
    [
        (3, None, "top-level-database"),
        (2, None, "top-level-io"),
        (3, frozenset({"top-level-io"}), "top-level-io"),
    ],
)
def test_a_query_of_the_metadata_database_is_reported_once(major, rules, reported_by):
    text = f"{HEAD}from airflow.models import DagRun\ndag = DAG('flow', description=str(DagRun.find()))\n"
    project = Project({"dags/flow.py": text}, Settings(airflow=(Version(major),), rules=rules))
    assert [each.rule for each in engine.check(project, project.python_files).findings] == [reported_by]


@pytest.mark.parametrize(
    ("top", "first", "is_fixed"), [("import boot", "pass", True), ("", "import boot", False)]
)
def test_the_environment_may_be_set_up_before_the_class_is_defined(top, first, is_fixed):
    text = operator(HOOK, f"def execute(self, context):\n    {first}\n    assert self.hook", top=top)
    [found] = findings(text, boot="import os\nos.environ['A'] = 'b'\n")
    assert bool(found.fix) is is_fixed


@pytest.mark.parametrize(
    ("minor", "python", "cause"), [(5, None, "old-airflow"), (5, (3, 8), None), (7, None, None)]
)
def test_a_property_needs_a_python_that_has_cached_property(minor, python, cause):
    [found] = findings(operator(HOOK), {"airflow": (Version(2, minor),), "python": python})
    assert (found.refusal and found.refusal.cause) == cause


@pytest.mark.parametrize(
    ("use", "step"),
    [
        ("BashOperator(task_id='a', bash_command='ls', pool=HOST)", "connection's id"),
        ("if HOST: pass", "branch"),
    ],
)
def test_a_connection_is_not_sent_to_materialize(use, step):
    top = "from airflow.hooks.base import BaseHook\nfrom airflow.operators.bash import BashOperator\n"
    [found] = findings(f"{top}HOST = BaseHook.get_connection('db').host\n{use}")
    assert step in found.refusal.next_step and "materialize" not in found.refusal.next_step
