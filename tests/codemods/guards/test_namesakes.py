"""Where an import may mean either of two modules, no fix rests on its meaning one of them."""

import pytest

from tests.support.one_task import SETTINGS, flow, outcome

LOOK_UPS = frozenset({"top-level-variable"})
OTHER = "ZONE = 'eu'\n"
OWN_FOLDER = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\n"
SHARED = "import sys\nfrom pathlib import Path\nWHERE = Path(__file__).parents[1] / 'shared'\n"
USES_IT = "from settings import ZONE"
CLIENT = "from airflow.models import Variable\nKEY = Variable.get('api_key')\ndef url():\n    return KEY\n"
LOADS_ALL = "from airflow.models import DagBag\ndef test_it():\n    assert not DagBag().import_errors\n"


def changed(files, top=USES_IT):
    return set(outcome(top, "print(ZONE.upper())", files, rules=LOOK_UPS).changes)


@pytest.mark.parametrize(
    ("others", "top", "is_fixed"),
    [
        ({"shared/settings.py": OTHER}, USES_IT, True),
        ({"shared/settings.py": OTHER}, f"{SHARED}sys.path.insert(0, str(WHERE))\n{USES_IT}", False),
        ({"shared/settings.py": OTHER}, f"{SHARED}sys.path.insert(0, '/opt/lib')\n{USES_IT}", True),
        ({"shared/settings.py": OTHER, "Dockerfile": "ENV PYTHONPATH=/opt/shared\n"}, USES_IT, False),
        ({"plugins/settings.py": OTHER}, USES_IT, False),
        (
            {"dags/sales/settings.py": OTHER, "dags/sales/export.py": f"{USES_IT}\nprint(ZONE)"},
            USES_IT,
            False,
        ),
    ],
)
def test_another_folder_may_come_first_on_the_path(others, top, is_fixed):
    assert bool(changed({"dags/settings.py": SETTINGS, **others}, top)) is is_fixed


@pytest.mark.parametrize(("test", "is_fixed"), [("", True), (LOADS_ALL, False)])
def test_dag_files_share_their_helpers_in_one_dag_bag(test, is_fixed):
    files = {"tests/test_dags.py": test}
    for team in "ab":
        files[f"dags/{team}/settings.py"] = SETTINGS
        files[f"dags/{team}/flow.py"] = flow(OWN_FOLDER + USES_IT, "print(ZONE.upper())")
    assert bool(changed(files, "ZONE = 'eu'")) is is_fixed


def test_a_file_is_not_ignored_if_either_helper_may_build_its_dag():
    files = {
        "dags/builder.py": "def build(name):\n    return name\n",
        "dags/sales/builder.py": "from airflow import DAG\ndef build(name):\n    return DAG(name)\n",
        "dags/sales/main.py": f"# An Airflow DAG\n{OWN_FOLDER}from builder import build\nit = build('a')\n",
    }
    changes = outcome("", "pass", files, rules=frozenset({"parsed-helper"})).changes
    assert "builder" in changes["dags/.airflowignore"] and "main" not in changes["dags/.airflowignore"]


@pytest.mark.parametrize(("folder", "is_moved"), [("src", False), ("plugins", False), ("docs/old", True)])
def test_a_package_of_the_project_may_have_a_known_one_s_name(folder, is_moved):
    files = {f"{folder}/datasets/client.py": CLIENT}
    assert bool(outcome("from datasets.client import url", "return url()", files).changes) is is_moved


@pytest.mark.parametrize(
    ("package", "is_fixed"),
    [
        ("from .prod import *", True),
        ("from .dev import *\nif PROD:\n    from .prod import *", False),
        ("if not PROD:\n    from .dev import *\nelse:\n    from .prod import *", False),
        ("ZONE = 'eu'\nif PROD:\n    from .prod import *", False),
        ("from .prod import *\ntry:\n    from .dev import *\nexcept ImportError:\n    pass", False),
    ],
)
def test_settings_may_be_chosen_by_a_star_import(package, is_fixed):
    start = "import os\nPROD = os.getenv('PROD')\n"
    files = {
        "dags/settings/__init__.py": f"{start}{package}\n",
        "dags/settings/dev.py": OTHER,
        "dags/settings/prod.py": SETTINGS,
    }
    top = f"{USES_IT}\nfrom airflow.operators.bash import BashOperator\n"
    top += "BashOperator(task_id='a', bash_command=f'echo {ZONE}')"
    assert bool(outcome(top, "pass", files, rules=LOOK_UPS).changes) is is_fixed


@pytest.mark.parametrize(("image", "is_moved"), [("ENV PYTHONPATH=/opt/airflow/src\n", False), ("", True)])
def test_a_bare_name_is_the_project_s_if_its_folder_is_put_on_the_path(image, is_moved):
    files = {"src/datasets/__init__.py": CLIENT, "Dockerfile": image}
    assert bool(outcome("from datasets import url", "return url()", files).changes) is is_moved
