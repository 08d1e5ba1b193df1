"""A look-up or request stays if its task may swallow its error, set it first, or time it out."""

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import golden
from tests.support.one_task import HEAD, causes

RULES = frozenset({"top-level-variable", "top-level-io"})
IMPORTS = """import acme, contextlib, requests, runpy, subprocess
from datetime import timedelta
from airflow.hooks.base import BaseHook
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.sensors.base import BaseSensorOperator
from airflow.sensors.python import PythonSensor
"""
ZONE = "ZONE = Variable.get('zone')\n"
WORK = "def work(*context):\n    print(ZONE)\n"
SENSOR = "PythonSensor(task_id='a', python_callable=work%s)\n"
STEP = (
    "class Step(PythonOperator):\n    def execute(self, context):\n        %s\n"
    "Step(task_id='a', python_callable=work)\n"
)
CATCHES = "try: %s\n        except Exception: pass"
OPERATOR = """class Send({base}):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.zone = {value}
    def label(self):
        print(self.zone)
    def {method}(self, context):
        {body}
Send(task_id='a'{options})
"""
SETTER = {"scripts/load.py": "from airflow.models import Variable\nVariable.set('zone', 'b')\n"}


def run(code, others=None, **settings):
    text = f"{HEAD}{IMPORTS}DAG('flow', schedule=None)\n{code}"
    return golden.fix({"dags/flow.py": text, **(others or {})}, Settings(rules=RULES, **settings))


def verdict(code, others=None, **settings):
    result = run(code, others, **settings)
    return "fixed" if result.changes else " ".join(causes(result))


def operator(body, value="Variable.get('zone')", base="BaseOperator", method="execute", options=""):
    return OPERATOR.format(body=body, value=value, base=base, method=method, options=options)


@pytest.mark.parametrize(
    "task",
    [
        SENSOR % ", silent_fail=True",
        SENSOR % ", never_fail=acme.is_optional",
        SENSOR % ", soft_fail=True",
        SENSOR % ", default_args={'silent_fail': True}",
        "options = {}\noptions['silent_fail'] = True\n" + SENSOR % ", **options",
        "wait = " + SENSOR % "" + "wait.never_fail = True\n",
        "@task.sensor(silent_fail=True)\ndef wait():\n    work()\nwait()\n",
        "@task.sensor\ndef wait():\n    work()\nwait.override(never_fail=True)()\n",
        "class Wait(BaseSensorOperator):\n    def poke(self, context): work()\nWait(silent_fail=True)\n",
        STEP % (CATCHES % "super().execute(context)"),
        STEP % (CATCHES % "PythonOperator.execute(self, context)"),
        STEP % "with contextlib.suppress(KeyError): self.execute_callable()",
        "def quietly(f):\n    try: f()\n    except KeyError: pass\n" + STEP % "quietly(self.python_callable)",
        "class Step(PythonOperator):\n    def __init__(self): super().__init__(python_callable=work)\n"
        f"    def execute(self, context):\n        {CATCHES % 'super().execute(context)'}\nStep()\n",
        "acme.OptionalOperator(task_id='a', python_callable=work)\n",
        "BashOperator(task_id='a', bash_command='true', on_success_callback=work)\n",
        "BashOperator(task_id='a', bash_command='true', on_retry_callback=[lambda _: work()])\n",
        "DAG('other', default_args={'on_failure_callback': work})\n",
        "shared = {}\nshared['on_failure_callback'] = work\nDAG('other', default_args=shared)\n",
        "step = BashOperator(task_id='a', bash_command='true')\nstep.on_failure_callback = work\n",
        "from airflow.notifications.basenotifier import BaseNotifier\nclass Chat(BaseNotifier):\n"
        "    def notify(self, context): work()\nDAG('other', on_failure_callback=Chat())\n",
    ],
)
def test_a_look_up_stays_if_its_task_may_swallow_the_error(task):
    assert verdict(ZONE + WORK + task) == "error-is-handled"
    assert verdict("ZONE = Variable.get('zone', 'a')\n" + WORK + task) == "fixed"


@pytest.mark.parametrize(
    "task",
    [
        SENSOR % "",
        SENSOR % ", silent_fail=False",
        SENSOR % "" + "PythonSensor(task_id='b', python_callable=bool, silent_fail=True)\n",
        STEP % "return super().execute(context)",
        STEP % "try: super().execute(context)\n        except Exception: raise",
        "BashOperator(task_id='a', bash_command='true', post_execute=work)\n",
    ],
)
def test_a_look_up_moves_if_its_error_gets_through_to_airflow(task):
    assert verdict(ZONE + WORK + task) == "fixed"


def test_soft_fail_lets_an_error_through_from_airflow_2_10():
    assert verdict(ZONE + WORK + SENSOR % ", soft_fail=True", airflow=(Version(2, 10),)) == "fixed"


@pytest.mark.parametrize(
    ("method", "expected"),
    [("poke", "fixed"), ("execute_complete", "error-is-handled"), ("resume", "error-is-handled")],
)
def test_soft_fail_always_skips_for_an_error_after_a_deferral(method, expected):
    code = (
        "DB = BaseHook.get_connection('db')\nclass Wait(BaseSensorOperator):\n"
        "    def execute(self, context): self.defer(trigger=None, method_name='resume')\n"
        f"    def {method}(self, context): print(DB.host)\nWait(task_id='a', soft_fail=True)\n"
    )
    assert verdict(code, airflow=(Version(2, 10),)) == expected


@pytest.mark.parametrize(
    "code",
    [
        operator(CATCHES % "print(self.zone)"),
        operator(CATCHES % "self.label()"),
        operator(CATCHES % "print(self.zone.host)", "BaseHook.get_connection('db')"),
        operator("with contextlib.suppress(KeyError): self.label()"),
        operator("self.label()", base="BaseSensorOperator", method="poke", options=", silent_fail=True"),
    ],
)
def test_no_property_is_first_read_under_a_handler(code):
    assert not run(code).changes


@pytest.mark.parametrize(
    "code",
    [
        operator("self.label()"),
        operator(CATCHES % "self.label()", "Variable.get('zone', 'a')"),
        operator("zone = self.zone\n        " + CATCHES % "print(self.zone)"),
    ],
)
def test_a_property_whose_first_read_fails_the_task_is_made(code):
    assert verdict(code) == "fixed"


@pytest.mark.parametrize(
    ("first", "others"),
    [
        ("subprocess.run(['make', 'load'])", SETTER),
        ("runpy.run_path('scripts/load.py')", SETTER),
        ("BashOperator(task_id='b', bash_command='python scripts/load.py').run_it()", SETTER),
        ("subprocess.run(['scripts/load.sh'])", {"scripts/load.sh": "airflow variables set zone b\n"}),
    ],
)
def test_a_variable_is_fetched_before_a_script_that_sets_it(first, others):
    code = f"{ZONE}{WORK}@task\ndef refresh():\n    {first}\n    work()\nrefresh()\n"
    assert "before the work starts" in run(code, others).changes["dags/flow.py"]
    assert "before the work starts" not in run(code).changes["dags/flow.py"]
    in_operator = operator(f"{first}\n        self.label()")
    assert (bool(run(in_operator, others).changes), bool(run(in_operator).changes)) == (False, True)


def test_a_connection_stays_if_a_script_may_replace_it():
    code = operator(
        "subprocess.run(['make'])\n        print(self.zone.host)", "BaseHook.get_connection('db')"
    )
    assert verdict(code, {"rotate.sh": "airflow connections add db --conn-uri $URI\n"}) == "variable-is-set"
    assert verdict(code, {"rotate.sh": "airflow connections add api --conn-uri $URI\n"}) == "fixed"


def test_a_callback_does_not_fetch_what_its_task_s_script_sets():
    task = "BashOperator(task_id='a', bash_command='python scripts/load.py', on_success_callback=work)\n"
    assert verdict("ZONE = Variable.get('zone', 'a')\n" + WORK + task, SETTER) == "variable-is-set"


def test_a_task_does_not_fetch_what_a_script_sets_in_a_hook_before_it():
    hook = "def load(context):\n    subprocess.run(['python', 'scripts/load.py'])\n"
    task = "PythonOperator(task_id='a', python_callable=work, pre_execute=load)\n"
    assert verdict(ZONE + WORK + hook + task, SETTER) == "input-changes"


@pytest.mark.parametrize(
    ("task", "is_unsafe"),
    [
        ("PythonOperator(task_id='a', python_callable=work, execution_timeout=timedelta(seconds=5))", True),
        ("PythonOperator(task_id='a', python_callable=work, execution_timeout=timedelta(minutes=1))", False),
        (SENSOR % ", timeout=5", True),
        (SENSOR % ", timeout=600", False),
    ],
)
def test_a_request_under_a_short_timeout_moves_only_on_request(task, is_unsafe):
    code = f"ZONE = requests.get('https://zones.invalid').text\n{WORK}{task}"
    assert bool(run(code).changes) != is_unsafe
    assert run(code, unsafe_fixes=True).changes


def test_a_connection_under_a_short_timeout_becomes_a_property_only_on_request():
    options = ", execution_timeout=timedelta(seconds=5)"
    code = "import psycopg2\n" + operator("self.zone.close()", "psycopg2.connect('')", options=options)
    assert (bool(run(code).changes), bool(run(code, unsafe_fixes=True).changes)) == (False, True)
