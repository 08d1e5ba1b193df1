"""A fix never lets a secret reach XCom or a rendered field."""

import pytest

from tests.support.one_task import (
    HEAD,
    SECRET,
    ZONE,
    assert_fixed,
    assert_left_alone,
    causes,
    outcome,
)

LEFT = {
    **{
        f"secret-logged-to-{name}": (
            f"import io, logging, sys\n{SECRET}",
            f"{first}\nlogging.info(KEY)",
            "secret-to-xcom",
        )
        for name, first in {
            "a-file": "logging.getLogger().addHandler(logging.FileHandler('a'))",
            "a-buffer": "logging.basicConfig(stream=io.StringIO())",
            "another-stdout": "sys.stdout = io.StringIO()",
            "a-stdout-set-by-name": "setattr(sys, 'stdout', io.StringIO())",
            "another-write": "sys.stdout.write = [].append",
            "another-descriptor": "import os\nos.dup2(9, 1)",
            "an-appended-handler": "import vendor\nlogging.getLogger().handlers.append(vendor.Handler())",
            "assigned-handlers": "import vendor\nlogging.root.handlers = [vendor.Handler()]",
            "a-filter": "logging.getLogger().addFilter([].append)",
            "a-package-that-is-handed-the-logger": "import vendor\nvendor.attach(logging.getLogger())",
            "a-helper's-handler": "def tee(to, h):\n    to.handlers += [h]\ntee(logging.getLogger(), 1)",
            "a-stream-set-later": "logging.StreamHandler().setStream(io.StringIO())",
            "a-factory-of-records": "logging.setLogRecordFactory(print)",
            "the-task's-own-logger": "import vendor\nvendor.context()['ti'].log.addHandler(vendor.Handler())",
        }.items()
    },
    "secret-in-a-link-to-the-next-page": (
        f"import requests\n{SECRET}",
        "return requests.get('u', params={'key': KEY}).json()['next']",
        "secret-to-xcom",
    ),
    "secret-in-the-error-of-a-header": (
        f"import requests\n{SECRET}",
        "try:\n    requests.get('u', headers={'k': KEY})\nexcept OSError as e:\n    return str(e)",
        "secret-to-xcom",
    ),
    "secret-in-an-error-that-a-helper-catches": (
        f"import requests\n{SECRET}\ndef check(answer):\n    try:\n        answer.raise_for_status()\n"
        "    except OSError as error:\n        return str(error)",
        "return check(requests.get('u', params={'key': KEY}))",
        "secret-to-xcom",
    ),
    "secret-kept-by-an-object-that-looks-like-a-session": (
        f"{SECRET}\nclass Outbox:\n    def put(self, topic, headers):\n        self.last = headers\n"
        "def send(box):\n    box.put('a', headers={'k': KEY})",
        "box = Outbox()\nsend(box)\nreturn box.last",
        "secret-to-xcom",
    ),
    "section-put-into-text": (
        "CONFIG = Variable.get('config', deserialize_json=True)",
        "return '--settings=%s' % CONFIG['env']",
        "secret-to-xcom",
    ),
    "secret-through-the-standard-library": (
        f"import re\n{SECRET}",
        "return re.sub('K', KEY, 'K')",
        "secret-to-xcom",
    ),
    "secret-in-a-response's-url": (
        f"import requests\n{SECRET}",
        "return requests.get('u', params={'key': KEY}).url",
        "secret-to-xcom",
    ),
    "secret-printed-into-a-buffer": (
        f"import io\n{SECRET}",
        "text = io.StringIO()\nprint(KEY, file=text)\nreturn text.getvalue()",
        "secret-to-xcom",
    ),
    "secret-from-a-hook": (
        "from airflow.providers.http.hooks.http import HttpHook\nlink = HttpHook().get_connection('a')",
        "return link.password",
        "secret-to-xcom",
    ),
    "uri-from-a-hook": (
        "from airflow.providers.postgres.hooks.postgres import PostgresHook\nURI = PostgresHook().get_uri()",
        "return {'target': URI}",
        "secret-to-xcom",
    ),
    "secret-in-a-new-connection": (
        f"from airflow.models import Connection\n{SECRET}",
        "return Connection(password=KEY).get_uri()",
        "secret-to-xcom",
    ),
    "secret-in-a-database-url": (
        f"from sqlalchemy.engine import URL\n{SECRET}",
        "return str(URL.create('a', 'b', KEY))",
        "secret-to-xcom",
    ),
    "secret-in-a-nested-dict": (
        SECRET,
        "job = {}\njob.setdefault('env', {})['k'] = KEY\nreturn job",
        "secret-to-xcom",
    ),
    "secret-pushed-by-another-name": (SECRET, "push = context().xcom_push\npush('k', KEY)", "secret-to-xcom"),
    "secret-in-an-error": (
        f"import requests\n{SECRET}",
        "try:\n    requests.get(f'u?{KEY}')\nexcept OSError as error:\n    return str(error)",
        "secret-to-xcom",
    ),
    "section-that-is-formatted-into-a-uri": (
        "CONFIG = Variable.get('config', deserialize_json=True)",
        "return '{user}:{password}'.format(**CONFIG['prod'])",
        "secret-to-xcom",
    ),
    "section-whose-password-the-next-task-takes": (
        "CONFIG = Variable.get('config', deserialize_json=True)\ndef load(source):\n    source['password']",
        "return CONFIG['sources']",
        "secret-to-xcom",
    ),
    "section-whose-items-hold-a-password": (
        "CONFIG = Variable.get('config', deserialize_json=True)\n"
        "def load(sources):\n    return [source['password'] for source in sources]",
        "return CONFIG['sources']",
        "secret-to-xcom",
    ),
    "section-that-is-unpacked-into-a-password": (
        "CONFIG = Variable.get('config', deserialize_json=True)\ndef dsn(password):\n    return password",
        "return dsn(**CONFIG['prod'])",
        "secret-to-xcom",
    ),
    "section-of-credentials": (
        "CONFIG = Variable.get('config', deserialize_json=True)",
        "return CONFIG['postgres']",
        "secret-to-xcom",
    ),
}


@pytest.mark.parametrize("name", LEFT)
def test_left_alone(name):
    assert_left_alone(*LEFT[name])


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (f"import requests\n{SECRET}", "return requests.get('u', headers={'key': KEY}).json()"),
        (f"import logging\n{SECRET}", "logging.getLogger().addHandler(logging.StreamHandler())\nprint(KEY)"),
        (
            f"import requests\n{SECRET}",
            "try:\n    requests.get('u', auth=('a', KEY))\nexcept OSError as e:\n    return str(e)",
        ),
    ],
)
def test_fixed(top, body):
    assert_fixed(top, body)


@pytest.mark.parametrize(("section", "is_fixed"), [('{"host": "h"}', True), ('{"password": "p"}', False)])
@pytest.mark.parametrize(
    ("use", "body"),
    [
        ("", "return CONFIG['prod']"),
        ("BashOperator(task_id='a', bash_command=f'echo {CONFIG[\"prod\"]} .')", "pass"),
    ],
)
def test_the_export_shows_a_secret_in_a_section(use, body, section, is_fixed):
    top = "from airflow.operators.bash import BashOperator\n"
    top += f"CONFIG = Variable.get('c', deserialize_json=True)\n{use}"
    assert bool(outcome(top, body, variables={"c": f'{{"prod": {section}}}'}).changes) == is_fixed


def test_a_secret_is_followed_into_an_attribute_and_out_in_another_file():
    store = "class Store:\n    def __init__(self, key):\n"
    store += "        self.dsn = f'db://{key}'\n        self.name = 'a'\n"
    top = f"from store import Store\n{SECRET}"
    assert outcome(top, "return Store(KEY).name", {"dags/store.py": store}).changes
    assert not outcome(top, "return Store(KEY).dsn", {"dags/store.py": store}).changes


def test_a_section_with_a_password_is_followed_from_a_settings_module():
    settings = {"dags/settings.py": f"{HEAD}CONFIG = Variable.get('c', deserialize_json=True)\n"}
    top = "from settings import CONFIG"
    assert outcome(top, "return CONFIG['sources']['host']", settings).changes
    assert not outcome(top, "return CONFIG['sources']", settings).changes


@pytest.mark.parametrize(("other", "keeps_import"), [("api_token", True), ("owner", False)])
def test_a_file_goes_on_importing_settings_that_mask_a_secret(other, keeps_import):
    settings = f"from airflow.models import Variable\nOTHER = Variable.get('{other}')\n{ZONE}\n"
    shell = (
        "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
        "from settings import ZONE\n"
        "with DAG('shell'):\n    BashOperator(task_id='show', bash_command=f'env; echo {ZONE} done')\n"
    )
    others = {"dags/settings.py": settings, "dags/shell.py": shell}
    changes = outcome("from settings import ZONE", "return ZONE", others).changes
    assert ("from settings import" in changes["dags/shell.py"]) == keeps_import


@pytest.mark.parametrize(("use", "is_fixed"), [("assert", True), ("return", False)])
def test_a_look_up_stays_if_it_masks_what_another_task_passes_on(use, is_fixed):
    top = f"{SECRET}\n@task\ndef other():\n    {use} Variable.get('api_key')"
    assert bool(outcome(top, "print(KEY)").changes) is is_fixed


@pytest.mark.parametrize(
    "setup",
    [
        "log = logging.getLogger(__name__).getChild('a')\nlog.setLevel(logging.INFO)\nlog.propagate = False",
        "log = logging.getLogger()\nif not log.handlers:\n    out = logging.StreamHandler(sys.stdout)\n"
        "    out.setFormatter(logging.Formatter('%(message)s'))\n    log.addHandler(out)",
        "def say(log: logging.Logger):\n    log.info('a')\nsay(logging.getLogger())",
        "logging.basicConfig(level=logging.INFO, handlers=[logging.StreamHandler()])",
    ],
)
def test_a_log_that_is_only_tuned_stays_the_task_s_own(setup):
    assert_fixed(f"import logging, sys\n{SECRET}", f"{setup}\nlogging.info(KEY)")


VAULT = """import contextlib, psycopg2, vendor
from airflow.models import Variable
def read(key):
    return Variable.get(key)
def publish(key):
    vendor.publish(Variable.get(key))
class Source:
    def __init__(self, key):
        self.key = key
    def publish(self):
        vendor.publish(Variable.get(self.key))
class Database:
    def __enter__(self):
        self.link = psycopg2.connect(password=Variable.get("api_key"))
        return self.link
"""


@pytest.mark.parametrize(
    ("other", "is_fixed"),
    [
        ("open('a', 'w').write(Variable.get('api_key'))", False),
        ("context['push']('a', Variable.get('api_key'))", False),
        ("yield Variable.get('api_key')", False),
        ("return vault.read('api_key')", False),
        ("vault.publish('api_key')", False),
        ("vault.publish(context['params']['key'])", False),
        ("vault.Source('api_key').publish()", False),
        ("with vault.Database() as link:\n        return link.dsn", False),
        ("print(Variable.get('api_key'))", True),
        ("print(vault.read('api_key'))\n    return vault.read('zone')", True),
        ("vault.publish('other_key')", True),
        ("vault.Source('other_key').publish()", True),
        ("with vault.Database() as link:\n        return link.cursor().fetchall()", True),
    ],
)
def test_a_look_up_stays_if_another_task_may_pass_its_own_copy_on(other, is_fixed):
    top = f"import vault\n{SECRET}\n@task\ndef other(**context):\n    {other}\nother()"
    result = outcome(top, "print(KEY)", {"dags/vault.py": VAULT}, rules=frozenset({"top-level-variable"}))
    assert (bool(result.changes), causes(result)) == (is_fixed, set() if is_fixed else {"masks-secret"})


@pytest.mark.parametrize(("body", "is_fixed"), [("print(login())", True), ("return login()", False)])
def test_a_helper_keeps_masking_what_a_task_takes_from_it(body, is_fixed):
    top = "from airflow.operators.bash import BashOperator\n"
    top += "def login():\n    return {'KEY': Variable.get('api_key')}\n"
    top += "BashOperator(task_id='a', bash_command='true', do_xcom_push=False, env=login())"
    assert bool(outcome(top, body).changes) == is_fixed
