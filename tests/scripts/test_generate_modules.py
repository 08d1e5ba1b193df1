import json

import generate_modules

from tests.support.airflow_envs import MAJORS, airflow_python


def test_the_table_is_what_real_airflow_has():
    found = generate_modules.table([airflow_python(major) for major in MAJORS])
    assert found == json.loads(generate_modules.TABLE.read_text())
