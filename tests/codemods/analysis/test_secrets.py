"""A secret must come to a known end."""

import textwrap

import pytest

from dagfix_codemods.airflow.secrets import is_sensitive
from dagfix_codemods.analysis.effects.secrecy import Secrecy
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.project import Site
from dagfix_codemods.libraries.languages import keeps_secrets
from dagfix_codemods.settings import Settings
from tests.support.snippet import find, module_of


def leaks(body, held=Secrecy.WHOLE):
    head = "import boto3, io, json, logging, os, pandas, psycopg2, requests, sqlalchemy, subprocess, vendor\n"
    module = module_of(f"{head}@task\ndef work(ti):\n{textwrap.indent(body, '    ')}")
    return leak([Site(module, find(module, "x"))], held) is not None


@pytest.mark.parametrize(
    "body",
    [
        "return len(x)",
        "logging.getLogger().info('key %s', x)",
        "return requests.post('u', json={'key': x}).status_code",
        "return requests.post('u', auth=('me', x)).json()",
        "t = requests.post('u', data={'k': x}).json()['token']\nreturn requests.get('v', auth=(1, t)).text",
        "web = requests.Session()\nweb.headers['Key'] = x\nreturn web.get('u').text",
        "with psycopg2.connect(password=x) as link, link.cursor() as rows:\n    return rows.fetchall()",
        "return pandas.read_sql('select 1', sqlalchemy.create_engine(f'db://{x}')).to_json()",
        "return boto3.client('s3', aws_secret_access_key=x).list_buckets()",
        "vendor.Client(api_key=x).send()",
        "return list(ti.session.get('u', headers={'Key': x}).iter_lines())",
        "ti.link.request('POST', '/login', x)",
        "import emails\nreturn emails.html(mail_from=x).send(smtp={'password': x}).status_code",
        "import smtplib\nsmtplib.SMTP().sendmail(x, 'to', 'text')",
    ],
)
def test_a_known_end(body):
    assert not leaks(body)


@pytest.mark.parametrize(
    "body",
    [
        "return pandas.DataFrame().assign(url='k=' + x)['url'].tolist()",
        "pandas.DataFrame({'key': [x]}).to_csv('a')",
        "with io.StringIO(x) as text:\n    return text.read()",
        "with open('a', 'w') as file:\n    file.write(x)",
        "json.dump({'key': x}, open('a', 'w'))",
        "match x:\n    case key:\n        return key",
        "Variable.set('copy', x)",
        "os.environ['KEY'] = x",
        "subprocess.run(['dump', x])",
        "boto3.client('s3').put_object(Body=x)",
        "vendor.store(x)",
        "return requests.post('u', data={'refresh_token': x}).json()",
        "return requests.Session().put('u', json={'password': x}).text",
        "return ti.settings.get('key', x)",
        "ti.queue.put('key', x)",
        "ti.queue.request('store', x)",
        "return ti.session.get('u', headers={'Key': x}).request.headers",
        "try:\n    ti.link.request('GET', f'/?{x}')\nexcept OSError as e:\n    return str(e)",
        "import emails\nreturn emails.html(html=x).as_string()",
        "return vendor.Client(api_key=x).url()",
        "return str(sqlalchemy.create_engine(x).url)",
        "ti.xcom_push('k', x)",
        "r = requests.get(f'u?{x}')\ntry:\n    r.raise_for_status()\nexcept OSError as e:\n    return str(e)",
        "import traceback\ntry:\n    requests.get(f'u?{x}')\nexcept OSError:\n    "
        "return traceback.format_exc()",
        "def failed(context):\n    ti.xcom_push('e', str(context['exception']))\nrequests.get(f'u?{x}')",
        "def put(into):\n    into['k'] = x",
    ],
)
def test_no_known_end(body):
    assert leaks(body)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return x['db']['host']", False),
        ("return int(x['top']) * 2", False),
        ("return f\"s3://{x['bucket']}\"", False),
        ("return x['bucket']", True),
        ("return f\"{x['source']}\"", True),
        ("return str(x['source'])", True),
        ("return x['db']", True),
        ("return x['db']['password']", True),
        ("return [row for row in x['sources']]", True),
    ],
)
def test_a_part_of_json_may_be_a_section_with_a_password(body, expected):
    assert leaks(body, Secrecy.JSON) == expected


@pytest.mark.parametrize("key", ["mail-api-key", "Mail.API.Key", "gcp_service_key"])
def test_punctuation_does_not_hide_a_sensitive_name(key):
    assert is_sensitive(key, Settings())


@pytest.mark.parametrize(
    ("command", "when_pushed", "otherwise"),
    [
        ("cd /app && PGPASSWORD=$PW psql -c 'vacuum'", True, True),
        ("python3 dsn.py", False, False),
        ("sed -i s/PW/$PW/ profile", False, False),
        ("curl -sf -u me:$PW https://h", True, True),
        ("curl -w %{url_effective} https://h?k=$PW", False, False),
        ("curl -s 'https://h?k=$PW&page=1'", False, True),
        ("curl -s -d key=$PW https://h", False, True),
        ("curl -so page.json https://h?k=$PW", False, False),
        ("curl -s https://h?k=$PW | tee page.json", False, False),
        ("curl -s -H 'Key: $PW' https://h | sed s/KEY/$PW/", False, False),
        ("curl -s -H 'Key: $PW' https://h | jq .rows", True, True),
        ("wget -q https://h?k=$PW", False, False),
        ("psql postgres://me:$PW@h/db -f load.sql", True, True),
        ("psql -c \"select '$PW'\"", False, True),
        ("dbt run --vars 'key: $PW'", False, False),
        ("mkdir /tmp/$PW", False, False),
        ("echo $PW", False, True),
        ("echo $PW > ~/.pgpass", False, False),
        ("run.sh", False, False),
    ],
)
def test_a_shell_command(command, when_pushed, otherwise):
    assert [keeps_secrets(command, output_is_kept=kept) for kept in (True, False)] == [when_pushed, otherwise]
