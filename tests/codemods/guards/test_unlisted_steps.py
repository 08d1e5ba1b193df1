"""A guard that follows an object passes only the steps that it knows to be harmless."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import ZONE, causes, outcome

JOB = f"""from concurrent.futures import ProcessPoolExecutor
import acme
{ZONE}
class Job:
    def __call__(self):
        return ZONE
"""
DAG = """from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None, default_args={"email": ["a@example.org"]}) as flow:
    BashOperator(task_id="load", bash_command="true")
"""
SEND = "ProcessPoolExecutor().submit"
NESTED = "[" * 9 + "%s" + "]" * 9
UNNESTED = "[0]" * 9


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", f"for job in {{Job()}}:\n    {SEND}(job)"),
        ("", f"for job in {{Job(): 'a'}}:\n    {SEND}(job)"),
        ("", f"for job in [Job()] * 3:\n    {SEND}(job)"),
        ("", f"jobs = []\njobs += [Job()]\n{SEND}(jobs[0])"),
        ("", f"jobs = [Job()]\n{SEND}(jobs.pop())"),
        ("", f"first, *rest = [Job(), Job()]\n{SEND}(first)"),
        ("", f"for n, job in enumerate([Job()]):\n    {SEND}(job)"),
        ("", f"for pair in enumerate([Job()]):\n    {SEND}(pair[1])"),
        ("", f"plan = {{'jobs': []}}\nplan['jobs'].append(Job())\n{SEND}(plan['jobs'][0])"),
        ("def fill(jobs):\n    jobs['a'] = Job()", f"jobs = {{}}\nfill(jobs)\n{SEND}(jobs['a'])"),
        ("", f"class Plan:\n    job = Job()\n{SEND}(Plan.job)"),
        ("", "worker = acme.Worker()\nworker.target = Job()\nworker.start()"),
        ("def make(n):\n    return Job()", f"for job in map(make, [1]):\n    {SEND}(job)"),
        ("    def clone(self):\n        return type(self)()", f"{SEND}(Job().clone())"),
        ("", "(acme.source | Job()).run()"),
        ("", f"{SEND}({NESTED % 'Job()'}{UNNESTED})"),
    ],
)
def test_an_instance_may_go_to_another_process(top, body):
    result = outcome(JOB + top, body)
    assert (result.changes, causes(result)) == ({}, {"other-process"})


@pytest.mark.parametrize(
    "body",
    [
        "job = Job()\njob.name = 'a'\nif job:\n    print(f'{job}', job.name, job())",
        "for n, job in enumerate([Job()]):\n    job()",
        "jobs = [Job()]\nacme.send(jobs.pop()())",
    ],
)
def test_an_instance_stays_in_sight(body):
    assert outcome(JOB, body).changes


def with_callback(body, given="alert"):
    head = "import functools, threading\nimport pager\ndef tell(**given):\n    pager.notify(given['task'])\n"
    alert = f"def alert(context):\n{textwrap.indent(body, '    ')}\n"
    task = f"BashOperator(task_id='b', bash_command='true', dag=flow, on_retry_callback={given})\n"
    return golden.fix({"dags/flow.py": head + DAG + alert + task}, Settings())


@pytest.mark.parametrize(
    "body",
    [
        "pager.notify(context.copy())",
        "pager.notify(dict(context))",
        "pager.notify({**context, 'team': 'data'})",
        "pager.notify(context | {'team': 'data'})",
        "for key, each in context.items():\n    pager.notify(each)",
        "event = pager.Event()\nevent.details['context'] = context\nevent.send()",
        "event = pager.Event()\nevent.context = context\nevent.send()",
        "for send in (pager.notify, pager.record):\n    send(context)",
        "threading.Thread(target=pager.notify, args=(context,)).start()",
        "functools.partial(pager.notify, context)()",
        "tell(**context)",
        f"pager.notify({NESTED % 'context'}{UNNESTED})",
    ],
)
def test_a_callback_may_hand_email_to_a_package(body):
    result = with_callback(body)
    assert (result.changes, causes(result)) == ({}, {"read-elsewhere"})


@pytest.mark.parametrize(
    "body",
    [
        "pager.notify(context['ti'].log_url, context['dag'].dag_id, context.get('exception'))",
        "pager.notify(f\"{context['ti']} failed\", 'in %s' % context['dag'], str(context['task']))",
        "for each in context['dag_run'].get_task_instances():\n    pager.notify(each.task_id)",
        "print(context)\nreturn context['ti'].set_state('failed')",
    ],
)
def test_a_callback_hands_on_no_task(body):
    assert with_callback(body).changes


@pytest.mark.parametrize(("sent", "is_fixed"), [("given", False), ("context, given['ds']", True)])
def test_a_factory_gives_the_callback(sent, is_fixed):
    result = with_callback(f"return lambda given: pager.notify({sent})", "alert('team')")
    assert bool(result.changes) is is_fixed


def with_test(body):
    head = (
        "import pytest\nfrom unittest import mock\nfrom airflow.models import TaskInstance\n"
        "from airflow.operators.bash import BashOperator\nfrom flow import flow\n"
    )
    body = body.replace("MADE", "BashOperator(task_id='load', bash_command='true', email=['a@example.org'])")
    return golden.fix({"dags/flow.py": DAG, "tests/test_flow.py": f"{head}{body}\n"}, Settings())


FIXTURE = "@pytest.fixture\ndef made():\n    %s MADE\ndef test_it(made):\n    "
TEST = "def test_it():\n    "


@pytest.mark.parametrize(
    "body",
    [
        FIXTURE % "return" + "assert made == flow.get_task('load')",
        "class TestIt:\n    def setup_method(self):\n        self.made = MADE\n"
        "    def test_it(self):\n        assert self.made == flow.get_task('load')",
        TEST + "assert {MADE} == {flow.get_task('load')}",
        TEST + "assert {MADE: 1}[flow.get_task('load')]",
        TEST + "assert [flow.get_task('load')].count(MADE)",
        TEST + "assert [MADE].count(flow.get_task('load'))",
        TEST + f"assert {NESTED % 'MADE'}{UNNESTED} == flow.get_task('load')",
    ],
)
def test_a_test_may_compare_tasks(body):
    result = with_test(body)
    assert (result.changes, causes(result)) == ({}, {"read-elsewhere"})


@pytest.mark.parametrize(
    "body",
    [
        FIXTURE % "return" + "assert made.task_id in flow.task_ids",
        FIXTURE % "yield" + "assert made.task_id in flow.task_ids",
        TEST + "made = MADE\n    TaskInstance(task=made)\n    assert isinstance(made, BashOperator)",
        TEST + "with mock.patch.object(MADE, 'execute'):\n        MADE >> MADE",
    ],
)
def test_a_test_compares_no_task(body):
    assert with_test(body).changes
