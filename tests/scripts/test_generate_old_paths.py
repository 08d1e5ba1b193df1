import json

import generate_old_paths

from tests.support.airflow_envs import airflow_python


def test_the_table_is_what_real_airflow_has():
    assert generate_old_paths.table(airflow_python(2)) == json.loads(generate_old_paths.TABLE.read_text())
