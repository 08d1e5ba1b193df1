"""When the import of one of the project's own modules may move into the tasks that use it."""

import pytest

from tests.support.one_task import outcome
from tests.support.snippet import find, module_of

#: pandas cannot leave this helper.
STUCK = "import pandas\nclass Fares(pandas.Series):\n    pass\ndef mean():\n    return Fares([1]).mean()\n"
IMPORT = "from fares import mean"
KINDS = """KINDS = {}
def sometimes(name):
    if name:
        def register(function):
            KINDS[name] = function
            return function
        return register
    return lambda function: function
def reader():
    return sometimes('reader')
"""
LEFT = {
    "writes-a-file": ("open('seen', 'w').close()", IMPORT, {}),
    "sets-the-environment": ("import os\nos.environ['A'] = 'b'", IMPORT, {}),
    "calls-something-unknown": ("import tracing\ntracing.start()", IMPORT, {}),
    "reads-a-file": ("RATES = open('rates').read()", IMPORT, {}),
    "fetches-a-secret": ("from airflow.models import Variable\nprint(Variable.get('api_key'))", IMPORT, {}),
    **{
        f"registers-{name}": (f"from kinds import *\n{use}", IMPORT, {"dags/kinds.py": KINDS})
        for name, use in {
            "under-a-condition": "@sometimes('a')\ndef read(): ...",
            "through-another-factory": "@reader()\ndef read(): ...",
            "each-member": "import enum\nclass Form(enum.Enum):\n    A = 1\n"
            "    def __init__(self, n):\n        KINDS[n] = self",
        }.items()
    },
    "checks-something": ("assert Fares", IMPORT, {}),
    "imports-for-effect": ("import db_dtypes", IMPORT, {}),
    "declares-a-table": (
        "from db import Base\nclass Fare(Base):\n    pass",
        IMPORT,
        {"dags/db.py": "from sqlalchemy.orm import DeclarativeBase\nclass Base(DeclarativeBase): pass\n"},
    ),
    "fills-a-registry": (
        "from kinds import KINDS\nKINDS['fares'] = Fares",
        IMPORT,
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "reads-what-the-dag-file-changes": (
        "from kinds import KINDS\nCOUNT = len(KINDS)",
        f"{IMPORT}\nfrom kinds import KINDS\nKINDS['a'] = 1",
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "takes-a-name-that-is-replaced": (
        "from kinds import KIND",
        f"{IMPORT}\nimport kinds\nkinds.KIND = 2",
        {"dags/kinds.py": "KIND = 1\n"},
    ),
    "reads-an-environment-that-changes": (
        "import os\nSTAGE = os.getenv('STAGE')",
        f"import os\n{IMPORT}\nos.environ['STAGE'] = 'b'",
        {},
    ),
    "fills-what-its-own-object-holds": (
        "from kinds import KINDS\nALL = {'kinds': KINDS}\nALL['kinds']['fares'] = 1",
        IMPORT,
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "fills-a-registry-by-another-name": (
        "from kinds import KINDS\nALL = KINDS\nALL['fares'] = 1",
        IMPORT,
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "adds-to-another-file-s-class": (
        "from kinds import Kind\nsetattr(Kind, 'mean', staticmethod(mean))",
        IMPORT,
        {"dags/kinds.py": "class Kind: ...\n"},
    ),
    "fills-what-its-class-holds": (
        "from kinds import KINDS\nclass Box:\n    kinds = KINDS\nsetattr(Box, 'a', 1)\nBox.kinds['a'] = 1",
        IMPORT,
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "sets-up-the-logging-of-a-script": (
        "import logging\nlogging.basicConfig()",
        f"{IMPORT}\nif __name__ == '__main__':\n    pass",
        {},
    ),
    "replaces-the-logging": ("import logging\nlogging.basicConfig(force=True)", IMPORT, {}),
    "decorator-does-more-than-retry": (
        "import tenacity\nfrom kinds import KINDS\n"
        "def patient():\n    KINDS['a'] = 1\n    return tenacity.retry()\n@patient()\ndef fetch(): ...",
        IMPORT,
        {"dags/kinds.py": "KINDS = {}\n"},
    ),
    "is-in-a-cycle-beyond-its-package": (
        "import lib.a",
        IMPORT,
        {"dags/lib/__init__.py": "from lib import a\n", "dags/lib/a.py": "import lib\nimport fares\n"},
    ),
    "is-in-a-cycle-that-its-package-does-not-start": (
        "import lib.a",
        IMPORT,
        {"dags/lib/__init__.py": "", "dags/lib/a.py": "import lib.b\n", "dags/lib/b.py": "import lib.a\n"},
    ),
    "is-in-a-cycle": ("import rates", IMPORT, {"dags/rates.py": "import fares\n"}),
    "clock-would-be-read-after-the-work": (
        "import time\nSTARTED = time.time()",
        f"{IMPORT}\ndef report(context):\n    mean()\nDAG('other', on_success_callback=report)",
        {},
    ),
    "namesake-would-hide-it": (
        "",
        f"import sys\n{IMPORT}\nsys.path.insert(0, 'old')",
        {"old/fares.py": "def mean():\n    return 0\n"},
    ),
    "loads-a-submodule-for-another-task": (
        "from botocore.config import Config\nclass Ours(dict):\n    kind = Config",
        f"import botocore\n{IMPORT}\ndef other():\n    return botocore.config.Config()",
        {},
    ),
}


def has_moved(more, top, others):
    result = outcome(top, "return mean()", {"dags/fares.py": f"{STUCK}{more}\n", **others})
    return f"    {IMPORT}" in result.changes.get("dags/flow.py", "")


@pytest.mark.parametrize("case", LEFT.values(), ids=LEFT)
def test_left_alone(case):
    assert not has_moved(*case)


@pytest.mark.parametrize(
    "more",
    [
        "",
        "import logging, os, re\nLOG = logging.getLogger(__name__)\nSTAGE = re.compile(os.getenv('A', ''))",
        "class Box: ...\nfor name in 'ab':\n    setattr(Box, name, staticmethod(mean))",
        "import requests\nWEB = requests.Session()\nWEB.headers.update({'Accept': 'text/csv'})",
        "import datetime\nTODAY = datetime.date.today()",
        "if __name__ == '__main__':\n    open('seen', 'w')",
    ],
)
def test_a_helper_that_only_defines_names_moves(more):
    assert has_moved(more, IMPORT, {})


def test_set_up_that_the_dag_file_runs_anyway_is_no_obstacle():
    boot = {"dags/boot.py": "import tracing\ntracing.start()\nOWNER = 'a'\n"}
    assert has_moved("import boot", f"from boot import OWNER\n{IMPORT}\nassert OWNER", boot)
    assert not has_moved("import boot", IMPORT, boot)
    only_late = "def owner():\n    return OWNER"
    assert has_moved("import boot", f"from boot import OWNER\n{IMPORT}\n{only_late}", boot)
    assert not has_moved("import boot", f"{IMPORT}\nimport json\nfrom boot import OWNER\n{only_late}", boot)
    optional = f"import os\nif os.getenv('A'):\n    from boot import OWNER\n{IMPORT}\n{only_late}"
    assert not has_moved("import boot", optional, boot)


def test_a_module_that_is_read_through_its_package_stays():
    files = {"dags/lib/__init__.py": "", "dags/lib/fares.py": STUCK}
    files["dags/uses.py"] = "import lib\ndef other():\n    return lib.fares.mean()\n"
    top = "from lib.fares import mean\nfrom uses import other\nassert other"
    assert outcome(top, "return mean()", files).changes == {}


def test_a_file_that_is_named_after_its_package_imports_the_package():
    for text, meant in (("from furl import furl\n", "furl.furl"), ("def furl(): ...\n", "")):
        module = module_of("from furl import furl\nfurl", {"dags/lib/furl.py": text})
        assert module.qualified(find(module, "furl")) == meant


@pytest.mark.parametrize(
    ("top", "result", "body", "moves"),
    [
        ("", "str(pandas.Series([1]))", "return mean()", True),
        ("", "pandas.Series([1])", "mean()", True),
        ("", "pandas.Series([1])", "return mean()", False),
        ("import pickle\n", "pandas.Series([1]).to_pickle('a')", "mean()", False),
    ],
)
def test_a_helper_s_option_stays_if_another_task_may_get_its_objects(top, result, body, moves):
    helper = f"import pandas\npandas.set_option('display.precision', 1)\ndef mean():\n    return {result}\n"
    assert bool(outcome(top + IMPORT, body, {"dags/fares.py": helper}).changes) == moves


CAPTURES = "import contextlib, io\ndef other():\n    with contextlib.redirect_stdout(io.StringIO()): work()"


@pytest.mark.parametrize(
    ("more", "top", "is_moved"),
    [
        ("print('ready')", CAPTURES, False),
        ("def greet(): print('ready')\ngreet()", CAPTURES, False),
        (
            "import logging\nlogging.info('ready')",
            "import logging\ndef other(): logging.FileHandler('a')",
            False,
        ),
        ("print('ready')", "if __name__ == '__main__':\n    pass", False),
        ("print('ready')", "", True),
        ("def greet(): print('ready')", CAPTURES, True),
    ],
)
def test_what_a_helper_prints_on_import_may_be_kept(more, top, is_moved):
    assert has_moved(more, f"{IMPORT}\n{top}", {}) is is_moved
