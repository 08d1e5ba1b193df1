"""A name that code reaches by a path, or by a name in a string or a data file, is in use."""

import pytest

from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.settings import Settings

TARGET = "dags/team/prices.py"
TEXT = "import pandas as pd\nRATE = 1\n"
HEAD = "import importlib, os, pkgutil, runpy\nfrom pathlib import Path\n"
BY_NAME = "from airflow.utils.module_loading import import_string\ndef make(row):\n    import_string(row)()"


def hidden(name, loader, others=None):
    files = {TARGET: TEXT, "dags/loader.py": f'"""Airflow DAGs."""\n{HEAD}{loader}\n', **(others or {})}
    module = Project(files, Settings()).module(TARGET)
    found = uses(module, module.scopes.top.symbols[name]).hidden
    return found and found.cause


@pytest.mark.parametrize(
    "loader",
    [
        "from importlib.machinery import SourceFileLoader as L\n"
        "it = L('x', os.path.join(os.path.dirname(__file__), 'team', 'prices.py')).load_module()",
        "at = Path(__file__).parent / 'team/prices.py'\nimportlib.util.spec_from_file_location('x', at)",
        "values = runpy.run_path(path_name='team/prices.py')",
        "exec(open('team/prices.py').read())",
        "it = importlib.import_module('team.' + os.environ['NAME'])",
        "def load(name):\n    return importlib.import_module(name)\nload(os.environ['NAME']).RATE",
        "for each in pkgutil.iter_modules(['team']):\n    vars(importlib.import_module(each.name))",
        "from flask import Config\nit = Config('.')\nit.from_pyfile('prices.py')\nit['RATE']",
        "importlib.import_module(os.environ['SETTINGS'])",
        "import sys, team.prices\nsys.modules['team.prices'].RATE",
        "import team.prices\n'{it.RATE}'.format(it=importlib.import_module(os.environ['NAME']))",
        "import team.prices\nrunpy.run_path(Path(os.environ['NAME']).with_suffix('.py'))['RATE']",
        "from flask import Config\nit = Config('.')\nit.from_object('team.prices')\nit['RATE']",
        "import outside\noutside.find('team.prices.RATE')",
        f"{BY_NAME}\nmake('team.prices.RATE')",
    ],
)
def test_a_loaded_module_s_own_names_are_in_use(loader):
    assert hidden("RATE", loader) == "dynamic-access"


@pytest.mark.parametrize(
    "data",
    ["- use: team.prices.RATE", "use: 'prices:RATE'", "file: /opt/dags/team/prices.py\nname: RATE"],
)
def test_a_name_in_configuration_is_in_use(data):
    assert hidden("RATE", "", {"dags/jobs.yaml": data}) == "dynamic-access"


@pytest.mark.parametrize(
    ("loader", "others"),
    [
        ("it = importlib.import_module('other.' + os.environ['NAME'])\nit.RATE", {}),
        ("runpy.run_path('team/costs.py')['RATE']", {}),
        ("import team.prices\nimportlib.import_module(os.environ['DRIVER'])", {}),
        ("command = 'python team/prices.py'", {}),
        ("", {"dags/jobs.yaml": "name: RATE"}),
    ],
)
def test_loading_something_else_hides_nothing(loader, others):
    assert hidden("RATE", loader, others) is None


@pytest.mark.parametrize(("use", "cause"), [("it.RATE", None), ("it.pd", "dynamic-access")])
def test_an_import_of_a_loaded_module_is_in_use_only_if_it_is_spelt(use, cause):
    assert hidden("pd", f"it = importlib.import_module('team.prices')\n{use}") == cause


FIND = "import sys\ndef find(name):\n    return sys.modules[name]\nprint('RATE')\n"


@pytest.mark.parametrize(
    ("calls", "others", "may_load"),
    [
        ("find('numpy')\nfind(name='yaml')", {}, False),
        ("for each in ('numpy', 'yaml'):\n    find(each)", {}, False),
        ("find('numpy')", {"tests/test_find.py": "from loader import find\ndef test(): find('a')"}, False),
        ("find('numpy')\nfind('team.prices')", {}, True),
        ("find('numpy')\nfind(os.environ['NAME'])", {}, True),
        ("find('numpy')\nmap(find, os.environ)", {}, True),
        ("find('numpy')\nglobals()['find']('team.prices')", {}, True),
        ("find('numpy')", {"dags/other.py": "from loader import find\nfind('team.prices')"}, True),
        ("find('numpy')", {"dags/flows.yaml": "callable: loader.find"}, True),
        ("", {}, True),
    ],
)
def test_a_helper_loads_only_what_its_callers_name(calls, others, may_load):
    assert hidden("RATE", FIND + calls, others) == ("dynamic-access" if may_load else None)
