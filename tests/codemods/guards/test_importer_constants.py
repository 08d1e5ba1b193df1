"""A look-up goes to the modules that import its name only if each of them can make it as before."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import RULES, SETTINGS, flow

TAKES_ZONE = "from settings import ZONE"
EVAL = "def rule(text):\n    return eval(text)\n"
FAKE_SETTINGS = (
    "import sys\nfrom unittest import mock\nfake = sys.modules['settings'] = mock.Mock()\nfake.ZONE = 'a'\n"
)
TEST_OF_SETTINGS = "from settings import OWNER\ndef test_it():\n    assert OWNER\n"
TRIGGER = "from airflow.operators.trigger_dagrun import TriggerDagRunOperator\n"


def fixed(**changes):
    """The changes to a project in which one of two DAG files needs `ZONE` as a global, for `eval`."""
    files = {
        "dags/settings.py": SETTINGS,
        "dags/rules.py": f"{TAKES_ZONE}\n\n\n{EVAL}",
        "dags/flow.py": flow("from rules import rule", "return rule('ZONE')"),
        "dags/other.py": flow("from settings import OWNER", "return OWNER").replace('"flow"', '"other"'),
    }
    files |= {f"{name.replace('__', '/')}.py": text for name, text in changes.items()}
    result = golden.fix(files, Settings(rules=RULES))
    assert not any(found.refusal and found.refusal.cause == "dagfix-bug" for found in result.findings)
    return result.changes


def test_the_importer_keeps_its_global():
    assert "import get_zone\n\nZONE = get_zone()\n\n\ndef rule" in fixed()["dags/rules.py"]


def test_the_importer_keeps_its_own_name_for_it():
    changes = fixed(dags__rules=f"{TAKES_ZONE} as AREA\n\n\n{EVAL}")
    assert "import get_zone\n\nAREA = get_zone()\n" in changes["dags/rules.py"]


def test_the_global_goes_below_the_imports_for_types():
    block = "\nif TYPE_CHECKING:\n    import acme\n"
    changes = fixed(dags__rules=f"from typing import TYPE_CHECKING\n{TAKES_ZONE}\n{block}\n\n{EVAL}")
    assert f"import get_zone\n{block}\nZONE = get_zone()\n\n\ndef rule" in changes["dags/rules.py"]


def test_a_fake_that_no_importer_meets_blocks_nothing():
    assert "dags/rules.py" in fixed(tests__conftest=FAKE_SETTINGS, tests__test_owner=TEST_OF_SETTINGS)


LEFT_ALONE = {
    "every DAG file needs it": {"dags__other": flow("from rules import rule", "return rule('1')")},
    "the settings read it": {"dags__settings": f"{SETTINGS}def zone():\n    return ZONE\n"},
    "the settings may read it by name": {"dags__settings": f"{SETTINGS}{EVAL}"},
    "the importer lists its names": {
        "dags__rules": f"{TAKES_ZONE}\ndef rule(text):\n    return list(globals())\n"
    },
    "it is read as an attribute": {"dags__more": "import settings\nprint(settings.ZONE)\n"},
    "a star may take it": {"dags__more": f"from settings import *\n{EVAL}"},
    "an importer passes it on": {"dags__more": "from rules import ZONE\nprint(ZONE)\n"},
    "a function imports it": {"dags__more": f"import json\ndef zone():\n    {TAKES_ZONE}\n    return ZONE\n"},
    "an importer binds it again": {"dags__rules": f"{TAKES_ZONE}\nZONE = ZONE or 'a'\n{EVAL}"},
    "a star may replace it": {
        "dags__rules": f"{TAKES_ZONE}\nfrom local import *\n{EVAL}",
        "dags__local": "ZONE = 'b'\n",
    },
    "imports follow": {"dags__rules": f"{TAKES_ZONE}\nif ZONE:\n    pass\nimport json\n{EVAL}"},
    "code shares the import's line": {"dags__rules": f"{TAKES_ZONE}; print(ZONE)\n{EVAL}"},
    "a holder does not parse": {"dags__more": "import settings\nsettings.ZONE\ndef (\n"},
    "it goes into an unknown client": {
        "dags__settings": "import vendor\n"
        + SETTINGS.replace("Variable.get('zone')", "vendor.Client(Variable.get('zone'))")
    },
    "an importer does not parse": {"dags__more": f"{TAKES_ZONE}\ndef (\n"},
    "a task is the first to import it": {
        "dags__flow": flow("from settings import OWNER", "from rules import rule\nreturn rule('ZONE')")
    },
    "a task loads it by name": {
        "dags__flow": flow(
            "import importlib, settings", "return importlib.import_module('rules').rule('ZONE')"
        )
    },
    "a handler would swallow a missing key": {
        "dags__settings": SETTINGS.replace("'zone'", "'zone', 'a'"),
        "dags__flow": flow("import settings\ntry:\n    import rules\nexcept KeyError:\n    pass", "return 1"),
    },
    "a plugin holds the settings": {"plugins__menu": "from settings import OWNER\n"},
    "the environment changes in between": {
        "dags__settings": f"import os\n{SETTINGS}os.environ['AIRFLOW_VAR_ZONE'] = 'b'\n"
    },
    "a parse sets it": {"dags__settings": f"{SETTINGS}Variable.set('zone', 'b')\n"},
    "a test imports it": {"tests__test_zone": f"{TAKES_ZONE}\ndef test_it(): ...\n"},
    "a test fakes the settings for an importer": {
        "tests__conftest": FAKE_SETTINGS,
        "tests__test_rule": "from rules import rule\ndef test_it():\n    assert rule('ZONE') == 'a'\n",
    },
    "a test also reads it from the settings": {
        "tests__conftest": f"{FAKE_SETTINGS}before = getattr(real, 'ZONE')\n",
        "tests__test_owner": TEST_OF_SETTINGS,
    },
    "a test patches it": {
        "tests__test_zone": "from unittest import mock\nmock.patch('settings.ZONE', 'a')\n"
    },
    "a test supplies it while the settings load": {
        "tests__test_zone": "from unittest import mock\n"
        "with mock.patch.dict('os.environ', AIRFLOW_VAR_ZONE='a'):\n    import settings\n"
        "def test_it():\n    import rules\n"
    },
    "a secret may reach another task": {
        "dags__settings": SETTINGS.replace("'zone'", "'api_key'"),
        "dags__flow": flow(f"{TAKES_ZONE}\nfrom rules import rule", "return ZONE"),
    },
    "a secret is an operator's argument": {
        "dags__settings": SETTINGS.replace("'zone'", "'api_key'"),
        "dags__flow": flow(
            f"from airflow.operators.bash import BashOperator\n{TAKES_ZONE}\nfrom rules import rule", "pass"
        )
        + "    BashOperator(task_id='keep', bash_command=f'echo {ZONE} > /shared/key')\n",
    },
}


@pytest.mark.parametrize("why", LEFT_ALONE)
def test_it_stays_in_the_settings(why):
    assert "get_zone" not in fixed(**LEFT_ALONE[why]).get("dags/settings.py", "")


@pytest.mark.parametrize("options", ["", ", render_template_as_native_obj=True"])
def test_a_secret_for_another_dag_stays_masked_there(options):
    trigger = "    TriggerDagRunOperator(task_id='go', trigger_dag_id='other', conf={'key': ZONE})\n"
    assert not fixed(
        dags__settings=SETTINGS.replace("'zone'", "'api_key'"),
        dags__rules="",
        dags__flow=flow(TRIGGER + TAKES_ZONE, "pass").replace("=None", f"=None{options}") + trigger,
    )


@pytest.mark.parametrize(
    ("accessor", "helper", "expected"),
    [
        ("@cache\ndef get_zone():", "def label():\n    return ZONE", "return get_zone()\n"),
        ("def get_zone():", "def label():\n    return ZONE", "def fetch_zone():"),
        ("@cache\ndef get_zone():", "def label(get_zone=1):\n    return ZONE", "def fetch_zone():"),
        (
            "@cache\ndef get_zone():",
            "def label():\n    get_zone.cache_clear()\n    return ZONE",
            "def fetch_zone",
        ),
    ],
)
def test_an_accessor_gets_no_second_one_round_it(accessor, helper, expected):
    head = "from functools import cache\nfrom airflow.models import Variable\nOWNER = 'a'\n"
    text = fixed(
        dags__settings=f"{head}{accessor}\n    return Variable.get('zone') + Variable.get('stop')\n",
        dags__rules=f"from settings import get_zone\nZONE = get_zone()\n{helper}\n",
        dags__flow=flow("from rules import label", "return label()"),
    )["dags/rules.py"]
    assert expected in text and ("fetch_zone" in text) == ("fetch_zone" in expected)
