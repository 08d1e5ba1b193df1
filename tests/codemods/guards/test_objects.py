"""An object takes its methods and its attributes along, to each base class, helper or pool that gets it."""

import pytest

from tests.support.one_task import SECRET, ZONE, causes, outcome

LOOK_UPS = frozenset({"top-level-variable", "top-level-io"})
HELPER = """
class Base:
    def link(self):
        return "?key=" + self.key

    def attempt(self):
        try:
            return self.fetch()
        except Exception:
            return None


def link(holder):
    return "?key=" + holder.key


def attempt(job):
    try:
        return job.fetch()
    except Exception:
        return None


def attempt_by_name(job, step):
    try:
        return getattr(job, step)()
    except Exception:
        return None


def attempt_call(job):
    try:
        return job()
    except Exception:
        return None


def attempt_all(jobs):
    try:
        return [job.fetch() for job in jobs]
    except Exception:
        return None
"""
IMPORTS = """import copy, dataclasses, functools, json, operator, pickle, helper, pydantic, runner
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime, timedelta
"""
HOLDS = "\n    def __init__(self):\n        self.key = KEY\n        self.url = 'u'\n"
FETCHES = "\n    def fetch(self):\n        return ZONE\n"


def verdict(top, body, helper=HELPER):
    result = outcome(IMPORTS + top, body, {"dags/helper.py": helper}, rules=LOOK_UPS)
    if not result.changes:
        return " ".join(causes(result))
    return "early" if "before the work starts" in result.changes["dags/flow.py"] else "fixed"


@pytest.mark.parametrize(
    ("classes", "body"),
    [
        (f"class Job(helper.Base):{FETCHES}", "return Job().attempt()"),
        (f"class Part:{FETCHES}class Job(helper.Base, Part): ...", "return Job().attempt()"),
        (f"class Job:{FETCHES}", "return helper.attempt(Job())"),
        ("class Job:\n    def __call__(self):\n        return ZONE", "return helper.attempt_call(Job())"),
        (f"class Job:{FETCHES}", "return helper.attempt_all([Job()])"),
        (f"class Job:{FETCHES}", "return helper.attempt_by_name(Job(), 'fetch')"),
        (f"class Job:{FETCHES}    def go(self):\n        return helper.attempt(self)", "return Job().go()"),
    ],
)
def test_a_helper_that_gets_the_object_may_call_its_method(classes, body):
    assert verdict(f"{ZONE}\n{classes}", body) == "early"


def test_a_helper_that_never_gets_the_object_calls_none_of_its_methods():
    body = "helper.attempt(runner.Job())\nreturn Job().fetch()"
    assert verdict(f"{ZONE}\nclass Job:{FETCHES}", body) == "fixed"


def test_what_a_package_made_is_no_object_of_the_project():
    helper = HELPER.partition("def link(holder)")[0] + (
        "import runner\ndef attempt(job):\n    try:\n        job.fetch()\n"
        "    except Exception:\n        pass\n"
        "def ping():\n    attempt(runner.Job())\n"
    )
    body = "helper.ping()\nreturn [job.fetch() for job in [Job()]]"
    assert verdict(f"{ZONE}\nclass Job:{FETCHES}", body, helper) == "fixed"


@pytest.mark.parametrize(
    ("classes", "body"),
    [
        (f"class Api(helper.Base):{HOLDS}", "return Api().link()"),
        (f"class Api:{HOLDS}", "return helper.link(Api())"),
        (f"class Api:{HOLDS}", "return Api()"),
        (f"class Api:{HOLDS}", "return vars(Api())"),
        (f"class Api:{HOLDS}", "api = Api()\nreturn api.__dict__"),
        (f"class Api:{HOLDS}", "return getattr(Api(), input())"),
        (f"class Api:{HOLDS}", "return pickle.dumps(Api())"),
        (f"class Api:{HOLDS}", "return vars(copy.copy(Api()))"),
        (f"class Api:{HOLDS}", "return [vars(each) for each in [Api()]]"),
        (f"class Api:{HOLDS}", "return [vars(each) for each in {1: Api()}.values()]"),
        (f"class Api:{HOLDS}", "apis = []\napis.append(Api())\nreturn vars(apis[0])"),
        (f"class Api:{HOLDS}", "runner.save(Api())"),
        (f"class Api:{HOLDS}", "return vars(type(Api())())"),
        ("class Api:\n    def __init__(self):\n        self.__dict__.update(a=KEY)", "return Api().a"),
        (f"class Api:{HOLDS}", "make = Api\nreturn vars(make())"),
        (
            f"class Api:{HOLDS}    def __enter__(self):\n        return self",
            "with Api() as a:\n    return vars(a)",
        ),
        (
            f"class Api:{HOLDS}    @classmethod\n    def make(cls):\n        return cls()",
            "return vars(Api.make())",
        ),
        (
            f"class Api:{HOLDS}class Big(Api):\n    def all(self):\n        return vars(self)",
            "return Big().all()",
        ),
        (f"class Api:{HOLDS}class Box:\n    def __init__(self):\n        self.api = Api()", "return Box()"),
        (f"class Api(pydantic.BaseModel):{HOLDS}", "return Api().model_dump()"),
        (f"@dataclasses.dataclass\nclass Api:\n    key: str = ''{HOLDS}", "return f'{Api()}'"),
        ("", "options = runner.Options()\noptions.key = KEY\nreturn options.to_dict()"),
        ("def fill(options):\n    options.key = KEY", "o = runner.Options()\nfill(o)\nreturn vars(o)"),
    ],
)
def test_a_secret_leaves_with_its_object(classes, body):
    assert verdict(f"{SECRET}\n{classes}", body) == "secret-to-xcom"


@pytest.mark.parametrize(
    "body",
    [
        "return Api().url",
        "return Api().__class__.__name__",
        "api = Api()\nprint(api)\nreturn bool(api.key)",
        "return [api.url for api in (Api(), Api())]",
        "def where(api):\n    return api.url\nreturn where(Api())",
    ],
)
def test_the_other_attributes_of_its_object_are_no_secret(body):
    assert verdict(f"{SECRET}\nclass Api:{HOLDS}", body, helper="") == "fixed"


@pytest.mark.parametrize(
    "code", ["int(KEY)", "float(KEY)", "open(KEY)", "{'a': 1}[KEY]", "datetime.fromisoformat(KEY)"]
)
def test_the_error_of_a_computation_may_quote_the_secret(code):
    caught = f"try:\n    {code}\nexcept Exception as error:\n    "
    assert verdict(SECRET, caught + "return str(error)") == "secret-to-xcom"
    assert verdict(SECRET, caught + "print(error)") == "fixed"


@pytest.mark.parametrize(
    ("method", "use"),
    [
        ("__call__", "pool.map(Job(), 'ab')"),
        ("__call__", "job = Job(); pool.submit(job)"),
        ("__call__", "pool.submit(functools.partial(Job(), 1))"),
        ("__call__", "[pool.submit(job) for job in [Job(), Job()]]"),
        ("__iter__", "pool.submit(list, Job())"),
        ("fetch", "pool.map(operator.methodcaller('fetch'), [Job()])"),
        ("fetch", "runner.run_all(jobs=[Job()])"),
    ],
)
def test_an_instance_may_go_to_another_process(method, use):
    top = f"{ZONE}\nclass Job:\n    def {method}(self, *_):\n        return ZONE"
    assert verdict(top, f"with ProcessPoolExecutor() as pool:\n    {use}", helper="") == "other-process"


AIRFLOW_BASES = "from airflow.hooks.base import BaseHook\nfrom airflow.models import BaseOperator\n"


@pytest.mark.parametrize("use", ["pool.submit(Api())", "pool.map(operator.methodcaller('fetch'), [Api()])"])
def test_so_may_a_hook(use):
    top = f"{AIRFLOW_BASES}{ZONE}\nclass Api(BaseHook):{FETCHES}    def __call__(self):\n        self.fetch()"
    assert verdict(top, f"with ProcessPoolExecutor() as pool:\n    {use}", helper="") == "other-process"


@pytest.mark.parametrize(
    ("use", "is_fixed"),
    [
        ("ProcessPoolExecutor().submit(run, self)", False),
        ("runner.run_all(jobs=[self])", False),
        ("ProcessPoolExecutor().submit(run, context['task'])", False),
        ("run(self)", True),
        ("self.log.info('%s', self)", True),
        ("self.render_template(self, context)", True),
        ("TaskInstance(task=self)", True),
    ],
)
def test_so_may_an_operator_unless_airflow_is_given_it(use, is_fixed):
    top = (
        f"{AIRFLOW_BASES}from airflow.models import TaskInstance\n{ZONE}\ndef run(job):\n    job.fetch()\n"
        f"class Job(BaseOperator):{FETCHES}    def execute(self, context):\n        {use}\nJob(task_id='a')"
    )
    assert verdict(top, "pass", helper="") in (("fixed", "early") if is_fixed else ("other-process",))


def test_a_helper_may_call_an_operator_s_method_under_a_handler():
    top = f"{AIRFLOW_BASES}{ZONE}\nclass Job(BaseOperator):{FETCHES}"
    top += "    def execute(self, context):\n        return helper.attempt(self)\nJob(task_id='a')"
    result = outcome(IMPORTS + top, "pass", {"dags/helper.py": HELPER}, rules=LOOK_UPS)
    assert "before the work starts" in result.changes["dags/flow.py"].partition("def execute")[2]


def test_an_instance_in_threads_is_served_before_they_start():
    top = f"{ZONE}\nclass Job:\n    def __call__(self, _):\n        return ZONE"
    assert verdict(top, "with ThreadPoolExecutor() as pool:\n    pool.map(Job(), 'ab')", helper="") == "early"


@pytest.mark.parametrize(
    ("bases", "is_fixed"), [("Saves, Load", False), ("runner.Saves, Load", False), ("Load", True)]
)
def test_the_execute_of_a_mixin_comes_first(bases, is_fixed):
    top = (
        "from airflow.models import BaseOperator\nfrom pathlib import Path\nfrom helper import Saves\n"
        "LAST = Path('/state').read_text()\n"
        f"class Load(BaseOperator):\n    def execute(self, context):\n        return LAST\n"
        f"class Daily({bases}): ...\nDaily(task_id='daily')"
    )
    helper = (
        "class Saves:\n    def execute(self, context):\n"
        "        open('/state', 'w').write('2')\n        return super().execute(context)\n"
    )
    assert verdict(top, "pass", helper) == ("fixed" if is_fixed else "")  # a small read is not reported


START = "START = datetime.now() - timedelta(days=int(Variable.get('days')))"


@pytest.mark.parametrize(
    "other",
    [
        "END = datetime.now()",
        "END = {'at': datetime.now()}['at']",
        "def clock():\n    return datetime.now()\nEND = clock()",
        "END = datetime.now() + timedelta(days=int(Variable.get('ahead')))",
        "ARGS = {'start_date': datetime.now()}\nEND = ARGS['start_date']",
    ],
)
def test_two_reads_of_the_clock_keep_their_order(other):
    assert verdict(f"{START}\n{other}", "return (END - START).days") == "input-changes"


@pytest.mark.parametrize(
    "other",
    [
        "",
        "DAG('other', start_date=datetime.now() - timedelta(days=1))",
        "ARGS = {'start_date': datetime.now()}\nDAG('other', default_args=ARGS)",
        "print(datetime.now())",
    ],
)
def test_the_only_time_that_a_task_sees_may_move(other):
    assert verdict(f"{START}\n{other}", "return (datetime.now() - START).days") == "fixed"
