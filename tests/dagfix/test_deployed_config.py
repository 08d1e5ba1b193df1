"""Airflow's settings in the files that deploy it make fixes more cautious, and never less."""

import pytest

from dagfix import api

UNCALLED = """from datetime import datetime
from airflow.sdk import dag


@dag(schedule="@daily", start_date=datetime(2024, 1, 1))
def spare():
    pass
"""
PASSES_ON = """from airflow.sdk import DAG, Variable, task

HOOK = Variable.get("teams_hook")


@task
def url():
    return HOOK


with DAG("etl"):
    url()
"""
PAUSED = "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION"
CATCHUP = "AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT"
NAMES = "AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES"


def is_fixed(root, dag, files, version="3.1.0"):
    files = {"dags/a.py": dag, "requirements.txt": f"apache-airflow=={version}\n", **files}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return bool(api.fix(root).patch)


@pytest.mark.parametrize(
    "files",
    [
        {"docker-compose.yaml": f"environment:\n  {PAUSED}: 'false'\n"},
        {"compose.yml": f"environment:\n  - {CATCHUP}=True\n"},
        {"compose.yml": f"environment:\n  - {CATCHUP}\n"},
        {"compose.yml": f"environment:\n  {PAUSED}: ${{PAUSE}}\n"},
        {"compose.yml": f"environment:\n  {PAUSED}: ${{PAUSE:-true}}\n", ".env": "PAUSE=false\n"},
        {".env.production": f"export {CATCHUP}=1\r\n", ".env": f"{CATCHUP}=0\n"},
        {"Dockerfile": f"ENV {PAUSED} False\n"},
        {"Dockerfile": f"ENV A=1 \\\n  {CATCHUP}=true B=false\n"},
        {"values.yaml": "config:\n  core:\n    dags_are_paused_at_creation: 'False'\n"},
        {"infra/scheduler.yaml": f'env:\n  - name: "{CATCHUP}"\n    value: "true"\n'},
        {"values.yaml": f"env:\n  - name: {PAUSED}\n    valueFrom: {{}}\n"},
        {"airflow.cfg": "[core]\n", "prod/airflow.cfg": "[core]\nx = 1\n", ".env": f"{PAUSED}=f"},
        {
            "airflow.cfg": "[scheduler]\ncatchup_by_default = False\n",
            "prod/airflow.cfg": "[scheduler]\ncatchup_by_default = True\n",
        },
    ],
)
def test_no_dag_appears_if_a_file_may_let_it_run(tmp_path, files):
    assert not is_fixed(tmp_path, UNCALLED, files)


@pytest.mark.parametrize(
    "files",
    [
        {"compose.yml": f"environment:\n  {PAUSED}: 'true'  # as usual\n  # {CATCHUP}: 'true'\n"},
        {"compose.yml": f'environment:\n  - "{PAUSED}=${{{PAUSED}:-true}}"\n'},
        {"Dockerfile": f'ENV {CATCHUP}="False" {PAUSED}=True \\\n  A=1\n'},
        {"values.yaml": f"env:\n  - name: {PAUSED}\n    value: 'True'\n"},
        {"tests/compose.yml": f"environment:\n  {PAUSED}: 'false'\n"},
    ],
)
def test_settings_that_keep_it_still_block_nothing(tmp_path, files):
    assert is_fixed(tmp_path, UNCALLED, files)


def test_a_file_that_may_not_be_deployed_does_not_turn_catchup_off(tmp_path):
    dag = UNCALLED.replace("airflow.sdk", "airflow.decorators")
    assert not is_fixed(tmp_path, dag, {".env": f"{CATCHUP}=False\n"}, "2.11.0")


@pytest.mark.parametrize(
    ("files", "moves"),
    [
        ({"compose.yml": f"environment:\n  {NAMES}: pin\n"}, True),
        ({"compose.yml": f'environment:\n  {NAMES}: "pin, teams_hook"\n', ".env": f"{NAMES}=pin\n"}, False),
        ({"compose.yml": f"environment:\n  {NAMES}: pin,${{MORE}}\n", ".env": "MORE=hook\n"}, False),
        (
            {"values.yaml": "config:\n  core:\n    sensitive_var_conn_names: >-\n      pin,\n      hook\n"},
            False,
        ),
    ],
)
def test_every_file_s_sensitive_names_count(tmp_path, files, moves):
    assert is_fixed(tmp_path, PASSES_ON, files) is moves
