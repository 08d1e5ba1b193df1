import subprocess

import pytest

from dagfix_codemods.airflow.dag_arguments import dag_arguments
from tests.support.airflow_envs import MAJORS, airflow_python


@pytest.mark.parametrize("major", MAJORS)
def test_the_table_is_what_real_airflow_takes(major, tmp_path):
    code = "import inspect; from airflow import DAG; print(*inspect.signature(DAG).parameters)"
    done = subprocess.run(
        [airflow_python(major), "-c", code],
        env={"AIRFLOW_HOME": tmp_path},
        capture_output=True,
        text=True,
        check=True,
    )
    assert set(done.stdout.splitlines()[-1].split()) == dag_arguments(major)
