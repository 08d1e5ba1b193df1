"""What calls do, what is free of effects, and what changes an object. Unknown is never harmless."""

import pytest

from dagfix_codemods.analysis.effects.changes import changes_to
from dagfix_codemods.analysis.effects.purity import effect_in
from tests.support.snippet import module_of

IMPORTS = "import boto3, io, json, os, pandas as pd, requests, sqlite3, subprocess, urllib.request, vendor\n"
IMPORTS += "from pathlib import Path\n"


def acts(code):
    module = module_of(IMPORTS + code)
    return effect_in(module, module.tree.body[-1]) is not None


@pytest.mark.parametrize(
    "code",
    [
        "x = requests.get('u').json()['a'].strip()",
        "x = requests.request('GET', 'u')",
        "x = sqlite3.connect('file:a?mode=ro', uri=True)",
        "import duckdb\nx = duckdb.connect(), duckdb.connect('a', read_only=True)",
        "x = pd.read_csv('a').dropna().to_json()",
        "x = pd.read_sql('select count(*) from t', link)",
        "x = sqlite3.connect(':memory:').execute('select 1').fetchall()",
        "x = boto3.client('s3').get_object(Bucket='b')['Body'].read()",
        "x = subprocess.check_output(['git', 'rev-parse', 'HEAD'])",
        "with open('a') as f:\n    x = json.load(f)",
        "x = sorted(map(str.upper, os.listdir('.')))",
        "def f():\n    rows = []\n    rows.append(1)\n    return rows\nx = f()",
        "class A:\n    def __init__(self):\n        self.a = {}\n        self.a['b'] = 1\nx = A()",
    ],
)
def test_only_computes(code):
    assert not acts(code)


@pytest.mark.parametrize(
    "code",
    [
        "x = vendor.anything()",
        "x = requests.post('https://h/auth/token')",
        "x = requests.request(verb, 'u')",
        "x = urllib.request.urlopen('u', b'body')",
        "x = urllib.request.urlopen(urllib.request.Request('u', method='DELETE'))",
        "x = pd.read_csv('a').to_json('b')",
        "x = pd.read_csv('a').plot()",
        "x = pd.read_sql('delete from t returning *', link)",
        "x = pd.read_sql(query, link)",
        "x = sqlite3.connect(':memory:').execute('select refresh_all()')",
        "x = sqlite3.connect(':memory:').execute('select * from t for update')",
        "x = boto3.client('sqs').receive_message()",
        "x = subprocess.check_output(['alembic', 'downgrade'])",
        "x = subprocess.check_output('echo a > b', shell=True)",
        "x = subprocess.check_output(['printenv'])",
        "x = open('a', mode)",
        "x = sqlite3.connect('a')",
        "x = sqlite3.connect(path)",
        "x = sqlite3.connect('file:a?mode=rwc', uri=True)",
        "x = sqlite3.connect('file:a?mode=ro')",
        "import duckdb\nx = duckdb.connect('a', read_only=False)",
        "x = Path('a').replace('b')",
        "x = print(1, file=log)",
        "x = list(map(os.remove, names))",
        "def send(row):\n    vendor.send(row)\nx = list(map(send, rows))",
        "class A:\n    @property\n    def b(self):\n        vendor.act()\nx = A().b",
        "class A:\n    def __enter__(self):\n        vendor.act()\nwith A():\n    x = 1",
        "client = vendor.make()\nx = client.get('a')",
        "rows = io.StringIO('a')\nx = next(rows)",
        "SEEN = {}\ndef f():\n    SEEN.get('a').append(1)\nx = f()",
        "SEEN = []\ndef f():\n    mine = SEEN\n    mine += [1]\nx = f()",
        "@vendor.register\ndef f(): ...",
    ],
)
def test_may_act(code):
    assert acts(code)


@pytest.mark.parametrize(
    ("made", "is_shared"),
    [
        ("{key: value for key, value in BASE.items()}", True),
        ("{**BASE}", True),
        ("BASE | {'b': 1}", True),
        ("collections.OrderedDict(BASE)", True),
        ("dict(zip(BASE, BASE.values()))", True),
        ("wrapped()", True),
        ("Holder()", True),
        ("(same := BASE)", True),
        ("{}\n    mine.update(BASE)", True),
        ("{}\n    mine['a'] = BASE['a']", True),
        ("{}\n    mine |= BASE", True),
        ("{key: [] for key in BASE}", False),
        ("{'a': []} | {'b': [1]}", False),
        ("copy.deepcopy(BASE)", False),
        ("json.loads(text)", False),
        ("requests.get(text).json()", False),
        ("collections.defaultdict(list)", False),
        ("empty()", False),
    ],
)
def test_a_part_of_a_new_object_may_be_an_old_one(made, is_shared):
    top = "import collections, copy\nBASE = {'a': []}\nclass Holder(dict):\n    a = BASE['a']\n"
    top += (
        "def wrapped():\n    return {'a': BASE['a']}\ndef empty():\n    made = {'a': []}\n    return made\n"
    )
    assert acts(f"{top}def f(text):\n    mine = {made}\n    mine['a'].append(1)\nx = f('')") == is_shared


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ("len(x), json.dumps(x), x.get('a'), {**x}", None),
        ("y = dict(x)\ny['b'] = 1", None),
        ("DAG('d', default_args=x)", None),
        ("x['b'] = 1", "sure"),
        ("y = x['a']\ny.append(1)", "sure"),
        ("y = dict(x)\ny['a'].append(1)", "sure"),
        ("for _, y in x.items():\n    y.clear()", "sure"),
        ("def f(y):\n    del y['a']\nf(x)", "sure"),
        ("def f():\n    return [x]\nf()[0].clear()", "sure"),
        ("vendor.fill(x)", "maybe"),
        ("x.refresh()", "maybe"),
        ("holder.part = x", "maybe"),
    ],
)
def test_what_changes_an_object(use, verdict):
    module = module_of(f"{IMPORTS}x = {{'a': []}}\n{use}")
    found = {
        "sure" if change.is_sure else "maybe" for change in changes_to(module, module.scopes.top.symbols["x"])
    }
    assert found == ({verdict} if verdict else set())
