"""Code that depends on an import, a field or a global without naming it. Each has a harmless twin."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden

HELPER = (
    "import pandas as pd\nclass Ledger(pd.DataFrame): ...\n{}\ndef total({}):\n    return len(Ledger())\n"
)
FLOW = """import contextlib, operator, os, pickle, sys, warnings
from datetime import timedelta
from pathlib import Path
from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator, Variable
from airflow.models.baseoperator import chain
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
{top}
with DAG("flow", schedule=None{options}) as dag:
    step = {task}
{bottom}
"""
TEST = """import ast, pickle, pytest, sys, vendor, warnings
from pathlib import Path
from airflow.models import DagBag
def test(recwarn):
    bag = DagBag()
    {}
"""


def changes(rule, task, top="", bottom="", options="", test=None, others=None):
    flow = FLOW.format(top=top, task=task, bottom=bottom, options=options)
    files = {"dags/flow.py": flow, **({"tests/test_flow.py": TEST.format(test)} if test else {})}
    result = golden.fix(files | (others or {}), Settings(rules=frozenset({rule})))
    assert not result.problems
    return result.changes


def wraps(top="from helper import total", arguments="", others=None, **more):
    task = f"PythonOperator(task_id='a', python_callable=total, {arguments})"
    others = {"dags/helper.py": HELPER.format("", ""), **(others or {})}
    return bool(changes("heavy-import", task, top, others=others, **more))


def templates(**more):
    task = "BashOperator(task_id='a', bash_command='true', env={'ZONE': Variable.get('zone')})"
    return bool(changes("top-level-variable", task, **more))


@pytest.mark.parametrize(
    ("path", "text", "is_fixed"),
    [
        ("Makefile", "dist:\n\tcd dags && zip -r ../etl.zip .", False),
        ("build.sh", "cd dags\nzip etl.zip *.py", False),
        ("build.sh", "python -m zipfile -c etl.zip dags/*", False),
        ("deploy.yml", "run: git archive -o etl.zip HEAD:dags", False),
        ("deploy.yml", "run: git archive --format=zip HEAD:dags", False),
        ("Dockerfile", "RUN cd dags && zip -r /etl.zip .", False),
        ("tools/build.py", "import shutil\nshutil.make_archive('etl', 'zip', 'dags')", False),
        ("build.sh", "zip -r plugins.zip plugins\naws s3 sync dags s3://airflow/dags", True),
        ("build.sh", "apt-get install zip unzip\nunzip -o data.zip -d dags", True),
        ("build.sh", "# zip -r etl.zip dags", True),
    ],
)
def test_a_task_cannot_import_from_a_zip(path, text, is_fixed):
    assert wraps(others={path: text}) is is_fixed


@pytest.mark.parametrize(
    ("later", "is_fixed"),
    [
        ("sys.path.insert(0, str(Path(__file__).parent / 'stock'))", False),
        ("sys.path[:0] = [str(Path(__file__).parent / 'stock')]", False),
        ("sys.path.reverse()", False),
        ("sys.path.append(str(Path(__file__).parent / 'stock'))", True),
    ],
)
@pytest.mark.parametrize("is_apart", [False, True])
def test_a_later_folder_may_hide_what_a_helper_imports(later, is_fixed, is_apart):
    others = {
        "dags/sales/jobs.py": HELPER.format("import settings", ""),
        "dags/sales/settings.py": "TEAM = 'sales'",
        "dags/stock/settings.py": "TEAM = 'stock'",
        "dags/paths.py": f"import sys\nfrom pathlib import Path\n{later}\nNAME = 1"
        if is_apart
        else "NAME = 1",
    }
    top = "sys.path.insert(0, str(Path(__file__).parent / 'sales'))\nfrom jobs import total\n"
    top += "from paths import NAME\nprint(NAME)" if is_apart else later
    assert wraps(top, others=others) is is_fixed


@pytest.mark.parametrize(
    ("folder", "hook", "is_fixed"),
    [
        ("'scripts'", "os.chdir('/')", False),
        ("os.path.join('.', 'scripts')", "os.chdir('/')", False),
        ("os.getenv('JOBS', 'scripts')", "os.chdir('/')", False),
        ("'scripts'", "pass", True),
        ("'/opt/airflow/scripts'", "os.chdir('/')", True),
        ("str(Path(__file__).parents[1] / 'scripts')", "os.chdir('/')", True),
    ],
)
def test_a_relative_folder_needs_the_same_working_folder(folder, hook, is_fixed):
    top = f"sys.path.append({folder})\nfrom jobs import total\ndef enter(context):\n    {hook}"
    assert wraps(top, "on_execute_callback=enter", {"scripts/jobs.py": HELPER.format("", "")}) is is_fixed


@pytest.mark.parametrize(
    ("test", "is_fixed"),
    [
        ("assert sys.modules['helper'].pd", False),
        ("assert 'pandas' in sys.modules", False),
        ("assert sys.modules.get(vendor.NAME)", False),
        ("assert {'helper'} <= set(sys.modules)", False),
        ("assert 'json' in sys.modules", True),
        ("assert sys.modules[__name__]", True),
        ("assert 'def ' not in Path('dags/flow.py').read_text()", False),
        ("assert ast.FunctionDef not in map(type, ast.parse(Path('dags/flow.py').read_text()).body)", False),
        ("assert ast.parse(Path('dags/flow.py').read_text())", True),
    ],
)
def test_a_test_may_see_what_is_loaded_or_the_new_function(test, is_fixed):
    assert wraps(test=test) is is_fixed


def test_another_module_may_expect_a_helper_to_be_loaded():
    other = "import sys\ndef find():\n    return sys.modules['helper']\n"
    top = "from helper import total\nfrom other import find"
    assert not wraps(top, "on_success_callback=find", {"dags/other.py": other})


@pytest.mark.parametrize(
    ("body", "test", "is_fixed"),
    [
        ("warnings.simplefilter('error')", None, False),
        ("warnings.filterwarnings(action='error', category=FutureWarning)", None, False),
        ("warnings.simplefilter(os.environ['WARN'])", None, False),
        ("with warnings.catch_warnings(action='error'): frame()", None, False),
        ("with warnings.catch_warnings(record=True) as seen: frame()", None, False),
        ("warnings.simplefilter('ignore')", None, True),
        ("warnings.simplefilter('once')", None, True),
        ("pass", "import flow; flow.frame(); assert not recwarn", False),
        ("pass", "import flow; warnings.simplefilter('error'); flow.frame()", False),
        (
            "pass",
            "import flow\n    with pytest.warns() as seen: flow.frame()\n    assert len(seen) == 1",
            False,
        ),
        ("pass", "import flow; flow.frame()", True),
        ("pass", "assert not recwarn", True),
    ],
)
def test_an_import_may_warn(body, test, is_fixed):
    top = "import pandas\ndef frame():\n    return pandas.DataFrame()\n"
    top += f"@task\ndef work():\n    {body}\n    frame()"
    assert bool(changes("heavy-import", "work()", top, test=test)) is is_fixed


@pytest.mark.parametrize(
    ("arguments", "options", "is_fixed"),
    [
        ("execution_timeout=timedelta(seconds=1)", "", False),
        ("execution_timeout=timedelta(0, 2)", "", False),
        ("", ", default_args={'execution_timeout': timedelta(milliseconds=900)}", False),
        ("execution_timeout=timedelta(minutes=1)", "", True),
        ("execution_timeout=None", "", True),
    ],
)
def test_an_import_may_use_up_a_short_timeout(arguments, options, is_fixed):
    assert wraps(arguments=arguments, options=options) is is_fixed


@pytest.mark.parametrize(("seconds", "is_fixed"), [(30, False), (60, True)])
def test_an_unmeasured_import_needs_a_minute(seconds, is_fixed):
    top = "import torch\n@task\ndef work():\n    return torch.zeros(1)"
    task = f"work.override(execution_timeout=timedelta(seconds={seconds}))()"
    assert bool(changes("heavy-import", task, top)) is is_fixed


POKES = "import pandas\nfrom airflow.sensors.python import PythonSensor\ndef ready():\n    pandas.Series()\n"


@pytest.mark.parametrize(
    ("task", "options", "is_fixed"),
    [
        ("PythonSensor(task_id='a', python_callable=ready, timeout=2)", "", False),
        ("PythonSensor(task_id='a', python_callable=lambda: ready(), timeout=timedelta(0, 2))", "", False),
        ("task.sensor(timeout=2)(ready)()", "", False),
        ("PythonSensor(task_id='a', python_callable=ready)", ", default_args={'timeout': 2}", False),
        ("PythonSensor(task_id='a', python_callable=ready, timeout=600)", "", True),
        ("task(ready)() >> PythonSensor(task_id='a', python_callable=bool, timeout=2)", "", True),
        ("PythonSensor(task_id='a', python_callable=lambda: ready() and os.wait(timeout=2))", "", True),
    ],
)
def test_an_import_in_a_poke_may_use_up_the_sensor_s_timeout(task, options, is_fixed):
    assert bool(changes("heavy-import", task, POKES, options=options)) is is_fixed


@pytest.mark.parametrize(("key", "is_fixed"), [("op_args", False), ("op_kwargs", False), ("zone", True)])
def test_a_keyword_may_not_be_named_like_a_wrappers_parameter(key, is_fixed):
    others = {"dags/helper.py": HELPER.format("", "first, second, **more")}
    assert wraps(arguments=f"op_args=[1, 2], op_kwargs=dict({key}=1)", others=others) is is_fixed


def two_jobs(top, first, second):
    others = {
        "dags/jobs/orders.py": HELPER.format("", ""),
        "dags/jobs/users.py": HELPER.format("def count():\n    return len(Ledger())", ""),
    }
    task = "PythonOperator(task_id='{0}', python_callable={0})".format
    return changes("heavy-import", f"{task(first)} >> {task(second)}", top, others=others)


def test_a_wrapper_imports_only_its_own_module():
    after = two_jobs("import jobs.orders\nimport jobs.users", "jobs.orders.total", "jobs.users.count")
    assert [after["dags/flow.py"].count(f"    import jobs.{name}") for name in ("orders", "users")] == [1, 1]


def test_neither_of_two_callables_of_one_name_is_wrapped():
    assert not two_jobs("from jobs import orders, users", "orders.total", "users.total")


@pytest.mark.parametrize(
    ("taking", "later", "is_fixed"),
    [
        ("import config\nCORE = tuple(config.TABLES)", "enable(config)", False),
        ("from config import TABLES\nCORE = tuple(TABLES)", "enable(config)", False),
        ("from config import ZONE", "enable(config)", False),
        ("import config\nCORE = config.ZONE", "vars(config).update(ZONE='b')", False),
        ("import config\nCORE = tuple(config.TABLES)", "__import__('config').TABLES.append('b')", False),
        ("import config\nCORE = tuple(config.TABLES)", "print(config.ZONE)", True),
    ],
)
def test_a_global_may_change_through_its_module(taking, later, is_fixed):
    others = {
        "dags/helper.py": HELPER.format(taking, ""),
        "dags/config.py": "TABLES = ['a']\nZONE = 'a'",
        "dags/extras.py": "def enable(cfg):\n    cfg.TABLES.append('b')\n    cfg.ZONE = 'b'",
    }
    top = f"import config\nfrom helper import total\nfrom extras import enable\n{later}"
    assert wraps(top, others=others) is is_fixed


@pytest.mark.parametrize(
    ("bottom", "is_fixed"),
    [
        ("for t in dag.tasks: t.doc_md = str([getattr(t, f) for f in t.template_fields])", False),
        ("for t in dag.topological_sort(): t.doc_md = str(vars(t))", False),
        ("for t in dag.task_dict.values(): t.doc_md = str(t.__dict__)", False),
        ("dag.doc_md = str(dag.get_task('a').__getstate__())", False),
        ("dag.doc_md = str(list(map(vars, dag.leaves)))", False),
        ("dag.doc_md = str(pickle.dumps(dag.roots))", False),
        ("def first(of): return of.tasks[0]\ndag.doc_md = str(vars(first(dag)))", False),
        ("def show(op): op.doc_md = str([getattr(op, f) for f in op.template_fields])\nshow(step)", False),
        ("step.doc_md = str(vars(step))", False),
        ("step.doc_md = '{0.__dict__}'.format(step)", False),
        ("step.doc_md = str(pickle.dumps(step))", False),
        ("@task\ndef audit(task=None): return [vars(t) for t in task.upstream_list]\naudit()", False),
        ("for t in dag.tasks: t.doc_md = t.task_id", True),
        ("dag.doc_md = str(vars(dag)['task_dict']['a'].__dict__)", False),
        ("dag.doc_md = str(pickle.dumps(dag))", False),
        ("import vendor\nvendor.Notify(task_id='b', dag=dag)", True),
        ("import logging\nlogging.getLogger('a').info('%s', dag.tasks)", True),
        ("chain(*dag.tasks)", True),
        ("end = BashOperator(task_id='b', bash_command='true')\nfor t in dag.roots: t >> end", True),
        ("end = BashOperator(task_id='b', bash_command='true')\nend.set_upstream(dag.get_task('a'))", True),
        ("print(len(dag.tasks), getattr(step, 'task_id'))", True),
    ],
)
def test_code_may_see_every_field_of_a_task(bottom, is_fixed):
    assert templates(bottom=bottom) is is_fixed


@pytest.mark.parametrize(("body", "is_fixed"), [("str(vars(task))", False), ("task.owner", True)])
def test_a_policy_may_see_every_field_of_a_task(body, is_fixed):
    policy = f"def task_policy(task):\n    task.doc_md = {body}\n"
    assert templates(others={"config/airflow_local_settings.py": policy}) is is_fixed


@pytest.mark.parametrize(
    ("test", "is_fixed"),
    [
        ("assert b'north' in pickle.dumps(bag.dags['flow'])", False),
        ("assert 'north' in str(bag.get_dag('flow').__dict__['task_dict']['a'].__dict__)", False),
        ("for dag in bag.dags.values(): vendor.snapshot(vars(dag))", False),
        ("import flow; assert b'north' in pickle.dumps(flow.dag)", False),
        ("for dag in bag.dags.values(): pickle.dumps(dag)", True),
        ("for name, dag in bag.dags.items(): assert dag.tags and name == Path(dag.fileloc).stem", True),
    ],
)
def test_a_test_may_see_every_field_through_the_dag(test, is_fixed):
    assert templates(test=test) is is_fixed


OPERATOR = """class Login(BaseOperator):
    template_fields = ('password',)
    def __init__(self, password, **kwargs):
        super().__init__(**kwargs)
        self.password = password
    def execute(self, context):
        return {}
"""


@pytest.mark.parametrize(
    ("result", "is_fixed"),
    [
        ("str(vars(self))", False),
        ("str(self.__dict__)", False),
        ("[getattr(self, name) for name in self.template_fields]", False),
        ("str(vars(context['task']))", False),
        ("str(vars(context['ti'].task))", False),
        ("self.task_id, context['task'].owner, len(self.password)", True),
    ],
)
def test_a_task_may_pass_on_a_secret_among_its_own_fields(result, is_fixed):
    task = "Login(task_id='a', password=Variable.get('password'))"
    assert bool(changes("top-level-variable", task, OPERATOR.format(result))) is is_fixed


@pytest.mark.parametrize(
    ("command", "is_fixed"),
    [("write", False), ("lambda **given: write(**given)", False), ("partial(write)", False), ("'a'", True)],
)
def test_a_callable_in_a_field_may_write_what_a_task_reads(command, is_fixed):
    top = """from functools import partial
TEXT = Path('/data/a').read_text()
def write(context, jinja_env):
    Path('/data/a').write_text('new')
def work(**context):
    return TEXT"""
    task = f"PythonOperator(task_id='a', python_callable=work, templates_dict={command})"
    assert bool(changes("top-level-io", task, top)) is is_fixed


CONSTRUCTOR = "class Own(BaseOperator):\n    def __init__(self, {}**kwargs):\n        self.cc = {}"


@pytest.mark.parametrize(
    ("top", "is_fixed"),
    [
        (CONSTRUCTOR.format("", "list(kwargs['default_args'].values())"), False),
        (CONSTRUCTOR.format("", "len(kwargs.get('default_args', {})['email'])"), False),
        (CONSTRUCTOR.format("default_args, ", "list(default_args.items())"), False),
        (CONSTRUCTOR.format("", "kwargs['default_args']['owner']"), True),
        ("def count(ti): return len(operator.attrgetter('task.email')(ti))", False),
        ("def count(ti): return operator.attrgetter('a', 'b', 'task.email')(ti)", False),
        ("def lists(dag): return [v for t in dag.tasks for v in vars(t).values() if type(v) is list]", False),
        ("def count(ti): return operator.attrgetter('task.owner')(ti)", True),
    ],
)
def test_code_may_take_email_by_a_string(top, is_fixed):
    options = ", default_args={'owner': 'a', 'email': ['a@example.org', 'b@example.org']}"
    task = "BashOperator(task_id='a', bash_command='true')"
    assert bool(changes("mutable-default-args", task, top, options=options)) is is_fixed


@pytest.mark.parametrize(
    ("test", "is_fixed"),
    [
        ("assert len(bag.dagbag_stats) == 2", False),
        ("assert {each.file for each in bag.dagbag_stats} == vendor.FILES", False),
        ("assert len(bag.file_last_changed) == 2", False),
        ("from airflow.utils.file import list_py_file_paths as found; assert len(found('dags')) == 2", False),
        ("from airflow.cli.commands import dag_command; dag_command.dag_report(None)", False),
        ("import os; assert len(bag.dags) == len(os.listdir('dags'))", False),
        ("import os; assert [name for name in os.listdir('dags') if name.endswith('.py')]", True),
        ("for each in bag.dagbag_stats: assert each.duration < vendor.LIMIT, each.file", True),
        ("assert not bag.import_errors", True),
    ],
)
def test_a_test_may_count_the_parsed_files(test, is_fixed):
    others = {"dags/helper.py": '"""For Airflow DAGs."""\nNAME = "a"\n'}
    task = "BashOperator(task_id=NAME, bash_command='true')"
    assert (
        bool(changes("parsed-helper", task, "from helper import NAME", test=test, others=others)) is is_fixed
    )


def test_code_may_find_the_wrapper_among_a_tasks_attributes():
    assert not wraps(bottom="for t in dag.tasks: t.doc_md = str(vars(t))")


TREE = "ast.parse(Path('dags/{}.py').read_text())"


@pytest.mark.parametrize(("file", "is_fixed"), [("flow", False), ("other", True)])
def test_a_test_may_count_the_functions_that_an_accessor_joins(file, is_fixed):
    top = "ZONE = Variable.get('zone')\ndef zone():\n    return ZONE\n@task\ndef work():\n    zone(), zone()"
    test = f"assert list(map(type, ast.walk({TREE.format(file)}))).count(ast.FunctionDef) < 3"
    assert bool(changes("top-level-variable", "work()", top, test=test)) is is_fixed


@pytest.mark.parametrize(("file", "is_fixed"), [("flow", False), ("other", True)])
def test_a_test_may_forbid_an_import_in_a_function(file, is_fixed):
    top = "import pandas\n@task\ndef work():\n    pandas.DataFrame()"
    test = f"assert not any(n.col_offset for n in ast.walk({TREE.format(file)}) if type(n) is ast.Import)"
    assert bool(changes("heavy-import", "work()", top, test=test)) is is_fixed
