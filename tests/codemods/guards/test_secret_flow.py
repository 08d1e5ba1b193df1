"""A secret's look-up stays unless each way from it, and from each other fetch of it, is known to end."""

import pytest

from tests.support.one_task import SECRET, causes, outcome

LOOK_UPS = frozenset({"top-level-variable", "top-level-io"})
STORE = 'import operator\nDW = Variable.get("warehouse", deserialize_json=True)'
CONNECTION = 'from airflow.hooks.base import BaseHook\nKEY = BaseHook.get_connection("db").password'
IMPORTS = """import functools, os
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator, get_current_context
from airflow.providers.http.hooks.http import HttpHook
"""


def verdict(top, body, others=None):
    result = outcome(top, body, others, rules=LOOK_UPS)
    return "fixed" if result.changes else " ".join(causes(result))


@pytest.mark.parametrize(
    "body",
    [
        "return [k + '=' + v for k, v in DW.items()]",
        "return ['-' + v for v in DW.values()]",
        "return [v.strip() for v in DW['primary'].values()]",
        "return ['-' + DW[k] for k in DW]",
        "return ['-' + DW.get(k) for k in ('host', 'password')]",
        "return '-' + DW[input()]",
        "return '-' + DW['primary'].pop('password')",
        "return '-' + DW['primary'].popitem()[1]",
        "return '-' + DW['primary'].setdefault('password', '')",
        "return ['-' + text for text in map(str, DW['replicas'])]",
        "def option(name):\n    return '-' + DW[name]\nreturn option('host') + option('password')",
        "word = DW['password']\nreturn '{word}'.format(**locals())",
    ],
)
def test_a_part_of_json_may_be_the_secret_unless_its_key_is_known(body):
    assert verdict(STORE, body) == "secret-to-xcom"


@pytest.mark.parametrize(
    "body",
    [
        "return '-' + DW['mode']",
        "return ['-' + DW[k] for k in ('mode', 'level')]",
        "return [section['host'] for section in DW.values()]",
        "return ['-' + name for name in DW['tables']]",
        "return ['-' + name for _, name in enumerate(DW['tables'][1:])]",
        "return '-' + DW['tables'][-1] + DW['tables'][0]",
    ],
)
def test_text_under_a_plain_key_is_no_secret(body):
    assert verdict(STORE, body) == "fixed"


AUDITED = "def audited(fn):\n    return functools.wraps(fn)(lambda *a, **k: (a, k, fn(*a, **k)))\n"
BY_DICT = "PythonOperator(task_id='a', python_callable=use, templates_dict={'key': KEY})"
BY_KEYWORD = "PythonOperator(task_id='a', python_callable=use, op_kwargs={'key': KEY})"


@pytest.mark.parametrize(
    ("code", "is_fixed"),
    [
        ("@task\ndef use(key):\n    print(key)\nuse(KEY)", True),
        (f"def use(key):\n    print(key)\n    return get_current_context()['ds']\n{BY_KEYWORD}", True),
        (f"def use():\n    print(get_current_context()['templates_dict'])\n{BY_DICT}", True),
        (f"{AUDITED}@task\n@audited\ndef use(key):\n    print(key)\nuse(KEY)", False),
        (f"{AUDITED}@audited\ndef use(key):\n    print(key)\n{BY_KEYWORD}", False),
        (
            f"{AUDITED}@audited\ndef say(a):\n    print(a)\ndef use(key):\n    return say(key)\n{BY_KEYWORD}",
            False,
        ),
        (
            f"def use(key): ...\ndef after(c, _):\n    return str(c)\n{BY_KEYWORD[:-1]}, post_execute=after)",
            False,
        ),
        (f"def use(key):\n    return locals()\n{BY_KEYWORD}", False),
        (f"def use(key):\n    return get_current_context()['key']\n{BY_KEYWORD}", False),
        (f"def use():\n    return get_current_context()['templates_dict']['key']\n{BY_DICT}", False),
        (f"def use():\n    context = get_current_context()\n    return str(context)\n{BY_DICT}", False),
        (f"def use(): ...\ndef after(c):\n    open('a', 'w').write(c['templates_dict'])\n{BY_DICT}", False),
    ],
)
def test_a_template_s_secret_is_followed_through_decorators_and_the_context(code, is_fixed):
    assert (verdict(f"{IMPORTS}{SECRET}\n{code}", "pass") == "fixed") == is_fixed


def bash(command):
    return f"BashOperator(task_id='a', bash_command={command})"


def other_task(body, parameters="**context"):
    return f"@task\ndef other({parameters}):\n    {body}\nother()"


@pytest.mark.parametrize(
    ("look_up", "other"),
    [
        (SECRET, bash("'echo {{ var.value.api_key }}'")),
        (SECRET, bash("""'echo {{ var.value.get("api_key", "") }}'""")),
        (SECRET, bash("""'echo {{ var["value"]["api_key"] | trim }}'""")),
        (SECRET, bash("'echo {{ var.value.get(params.key) }}'")),
        (SECRET, "for name in ['api_key']:\n    " + bash("f'echo {{{{ var.value.{name} }}}}'")),
        (SECRET, "for name in ['api_key']:\n    " + bash("'echo {{ var.value.' + name + ' }}'")),
        (SECRET, bash("'echo {{ var.value.%s }}' % 'api_key'")),
        (SECRET, bash("'echo $AIRFLOW_VAR_API_KEY'")),
        (SECRET, bash("'airflow variables get api_key'")),
        (SECRET, bash("'login.sh'")),
        (SECRET, other_task("return context['var']['value'].get('api_key')")),
        (SECRET, other_task("return var['value'].api_key", "var=None")),
        (SECRET, other_task("return Variable.setdefault('api_key', '')")),
        (SECRET, other_task("return list(map(Variable.get, ['api_key']))")),
        (SECRET, other_task("return [row.val for row in context['session'].query(Variable)]")),
        (SECRET, other_task("print(os.environ['AIRFLOW_VAR_API_KEY'])")),
        (STORE + "\nKEY = DW['host']", bash("'echo {{ var.json.warehouse.password }}'")),
        (STORE + "\nKEY = DW['host']", bash("'echo {{ var.value.warehouse }}'")),
        (CONNECTION, bash("'echo {{ conn.db.get_uri() }}'")),
        (CONNECTION, bash("""'echo {{ conn.get("db").extra_dejson.token }}'""")),
        (CONNECTION, other_task("return HttpHook(http_conn_id='db').get_conn().auth.password")),
        (CONNECTION, other_task("return HttpHook(http_conn_id=context['params']['id']).get_uri()")),
        (CONNECTION, "api = HttpHook(http_conn_id='db')\n" + other_task("return api.get_uri()")),
        (CONNECTION, other_task("return HttpHook('GET', 'db').get_uri()")),
        (CONNECTION, other_task("return BaseHook.get_hook('db').get_uri()")),
        (CONNECTION, other_task("return context['task'].hook.get_connection('db').password")),
        (CONNECTION, other_task("return context['conn'].db.password")),
    ],
)
def test_any_other_fetch_that_may_pass_the_secret_on_keeps_the_look_up(look_up, other):
    script = {"dags/login.sh": "echo {{ var.value.api_key }}"}
    assert verdict(f"{IMPORTS}{look_up}\n{other}", "print(KEY)", script) == "masks-secret"


@pytest.mark.parametrize(
    ("look_up", "other"),
    [
        (SECRET, bash("'echo {{ var.value.other_key }}'")),
        (SECRET, bash("'curl -u me:{{var.value.api_key}} https://h'")),
        (SECRET, other_task("Variable.set('zone', Variable.get('zone'))")),
        (STORE + "\nKEY = DW['host']", bash("'echo {{ var.json.warehouse.host }}'")),
        (CONNECTION, bash("'echo {{ conn.db.host }} {{ conn.other.password }}'")),
        (CONNECTION, other_task("return HttpHook(http_conn_id='other').get_uri()")),
        (CONNECTION, other_task("return HttpHook(http_conn_id='db').get_records('select 1')")),
    ],
)
def test_a_fetch_that_keeps_the_secret_is_no_obstacle(look_up, other):
    assert verdict(f"{IMPORTS}{look_up}\n{other}", "print(KEY)") == "fixed"


WAREHOUSE = STORE + "\nKEY = DW['host']"
ISOLATED = "@task.virtualenv\ndef other():\n    from airflow.models import Variable\n    {}\nother()"
SCRIPTS = {
    "dags/jobs/shows.py": "from jobs.login import key\nprint(key())",
    "dags/jobs/login.py": "from airflow.models import Variable as V\ndef key(): return V.get('api_key')",
    "dags/jobs/quiet.py": "from airflow.models import Variable\nprint(len(Variable.get('api_key')))",
    "dags/debug.sh": "date\nprintenv | sort\n",
}


@pytest.mark.parametrize(
    ("look_up", "other", "is_shown"),
    [
        (WAREHOUSE, other_task("print(Variable.get('warehouse'))"), True),
        (WAREHOUSE, other_task("print(Variable.get(context['params']['key']))"), True),
        (WAREHOUSE, other_task("raise ValueError(Variable.get('warehouse'))"), True),
        (WAREHOUSE, bash("'psql {{ var.value.warehouse }}', do_xcom_push=False"), True),
        (WAREHOUSE, other_task("print(Variable.get('warehouse', deserialize_json=True))"), False),
        (SECRET, ISOLATED.format("print(Variable.get('api_key'))"), True),
        (
            SECRET,
            ISOLATED.format("import requests; requests.get('https://h?' + Variable.get('api_key'))"),
            True,
        ),
        (SECRET, ISOLATED.format("print(Variable.get('other_key'))"), False),
        (SECRET, ISOLATED.format("assert len(Variable.get('api_key'))"), False),
        (SECRET, bash("'python jobs/shows.py'"), True),
        (SECRET, bash("'python -m jobs.shows'"), True),
        (SECRET, bash("'python jobs/quiet.py'"), False),
        (SECRET, "# see jobs/shows.py", False),
        (SECRET, bash("'env'"), True),
        (SECRET, bash("'cd /tmp && env | sort'"), True),
        (SECRET, bash("'debug.sh'"), True),
        (SECRET, bash("'env A=b date', params={'env': 'set'}"), False),
        (CONNECTION, other_task("print(sorted(os.environ.items()))"), True),
        (CONNECTION, other_task("print(os.environ['HOME'], os.environ.get('A'), 'B' in os.environ)"), False),
        (
            CONNECTION,
            other_task("import subprocess; subprocess.run('ls', env={**os.environ, 'A': 'b'})"),
            False,
        ),
    ],
)
def test_a_copy_that_nothing_masks_may_not_reach_even_its_own_log(look_up, other, is_shown):
    found = verdict(f"{IMPORTS}{look_up}\n{other}", "print(KEY)", SCRIPTS)
    assert found == ("masks-secret" if is_shown else "fixed")


def caught(code):
    return f"names = ['a']\ntry:\n    {code}\nexcept Exception as error:\n    return repr(error)"


@pytest.mark.parametrize(
    ("top", "code"),
    [
        (SECRET, "[1].index(KEY)"),
        (SECRET, "names.remove(KEY)"),
        (SECRET, "names.pop(KEY)"),
        (SECRET, "KEY.encode('ascii')"),
        (SECRET, "KEY.format()"),
        (SECRET, "import pandas; pandas.DataFrame().drop(KEY)"),
        (STORE, "names.index(DW['primary'])"),
        (STORE, "names.remove(DW)"),
    ],
)
def test_the_error_of_a_method_may_quote_the_secret(top, code):
    assert verdict(top, caught(code)) == "secret-to-xcom"


@pytest.mark.parametrize(
    ("top", "code"),
    [
        (SECRET, "names.append(KEY)"),
        (SECRET, "print('{}'.format(KEY), ','.join([KEY]), KEY.strip().encode())"),
        (STORE, "int(DW['primary'])"),
    ],
)
def test_other_errors_do_not(top, code):
    assert verdict(top, caught(code)) == "fixed"


CLIENTS = f"import acme, boto3, httpx, joblib, pickle, psycopg2, requests\n{SECRET}"
SESSION = "session = requests.Session()\n"
IN_HEADER = f"{SESSION}session.headers['Authorization'] = KEY\n"
IN_URLS = f"{SESSION}session.params = {{'key': KEY}}\n"
GET = "session.get('https://api.invalid')"
ERROR = "try: %s\nexcept Exception as error: return str(error)"


@pytest.mark.parametrize(
    "body",
    [
        f"{IN_URLS}return {GET}.json()['next']",
        f"{SESSION}session.params.update(key=KEY)\nreturn {GET}.text",
        f"{SESSION}session.params['key'] = KEY\nreturn {GET}.text",
        f"{IN_URLS}{ERROR % (GET + '.raise_for_status()')}",
        f"{IN_URLS}{ERROR % GET}",
        f"{IN_URLS}def page(session):\n    return {GET}.json()\nreturn page(session)",
        f"session = httpx.Client(params={{'key': KEY}})\nreturn {GET}.json()",
        f"with httpx.Client(base_url='https://api.invalid/' + KEY) as session:\n    return {GET}.json()",
        f"{IN_URLS}return session.prepare_request(acme.request).url",
        f"{IN_HEADER}return session.prepare_request(acme.request).headers",
        f"{IN_HEADER}{ERROR % GET}",
        f"{IN_HEADER}pickle.dump(session, open('saved', 'wb'))",
        f"{IN_HEADER}joblib.dump(session, 'saved')",
        f"{IN_HEADER}acme.save(session)",
        f"{IN_HEADER}return acme.Api(session=session).describe()",
        "return psycopg2.connect(password=KEY).get_dsn_parameters()",
        ERROR % "acme.Bot(token=KEY).greet()",
    ],
)
def test_a_client_still_holds_the_secret(body):
    assert verdict(CLIENTS, body) == "secret-to-xcom"


@pytest.mark.parametrize(
    "body",
    [
        f"{IN_HEADER}return {GET}.json()",
        f"{SESSION}session.auth = ('me', KEY)\nreturn {GET}.json()",
        f"with httpx.Client(headers={{'Authorization': KEY}}) as session:\n    return {GET}.json()",
        f"{IN_URLS}session.post('https://api.invalid')\nsession.close()",
        f"{IN_URLS}print({GET}.json())",
        f"{IN_HEADER}acme.Api(session=session).sync()",
        "return boto3.client('s3', aws_secret_access_key=KEY).put_object(Key='a')",
        "acme.frame.to_sql('rows', psycopg2.connect(password=KEY))",
        "def rows(**given):\n    given.get('db').commit()\n    return given['size']\n"
        "return rows(db=psycopg2.connect(password=KEY), size=1)",
    ],
)
def test_a_login_and_a_plain_request_keep_the_secret_in_the_task(body):
    assert verdict(CLIENTS, body) == "fixed"


BACKENDS = """import boto3, requests, vendor
from airflow.configuration import ensure_secrets_loaded
from airflow.secrets.environment_variables import EnvironmentVariablesBackend
from airflow.utils.log.secrets_masker import mask_secret
NAME = "api_key"
"""


@pytest.mark.parametrize(
    ("look_up", "body", "is_shown"),
    [
        (SECRET, "for each in ensure_secrets_loaded(): print(each.get_variable('api_key'))", True),
        (SECRET, "print(EnvironmentVariablesBackend().get_variable(input()))", True),
        (CONNECTION, "print(ensure_secrets_loaded()[0].get_conn_value('db'))", True),
        (SECRET, "print(vendor.store().fetch(NAME))", True),
        (SECRET, "print(boto3.client('ssm').get_parameter(Name='/airflow/variables/api_key'))", True),
        (SECRET, "print(requests.get(f'{vendor.URL}/api/v1/variables/api_key').text)", True),
        (SECRET, "print(len(ensure_secrets_loaded()))", False),
        (SECRET, "print(vendor.store().fetch('zone'), NAME)", False),
        (SECRET, "print(bool(vendor.store().fetch(NAME)))", False),
        (SECRET, "mask_secret('abc')", False),
    ],
)
def test_a_secrets_backend_masks_nothing_that_it_gives(look_up, body, is_shown):
    found = verdict(f"{BACKENDS}{look_up}\n{other_task(body)}", "print(KEY)")
    assert found == ("masks-secret" if is_shown else "fixed")
