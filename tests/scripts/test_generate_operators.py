"""The shipped table against real Airflow and the providers installed beside it."""

import json

import pytest
from generate_operators import decode, write_report

from dagfix_codemods.airflow.operators import common_facts, operator_facts
from dagfix_codemods.settings import Settings, Version
from tests.support import airflow
from tests.support.airflow_envs import MAJORS, airflow_python

SQL = "airflow.providers.common.sql.operators.sql"
#: The class, the keyword under test, the call's arguments, and whether a template can stand for `VALUE`.
CALLS = [
    ("airflow.operators.bash.BashOperator", "bash_command", "bash_command='echo ' + VALUE + ' done'", True),
    ("airflow.operators.bash.BashOperator", "env", "bash_command='true', env={'A': VALUE}", True),
    ("airflow.operators.python.PythonOperator", "op_args", "python_callable=print, op_args=[VALUE]", True),
    ("airflow.providers.http.operators.http.HttpOperator", "endpoint", "endpoint=VALUE", True),
    (f"{SQL}.SQLExecuteQueryOperator", "conn_id", "sql='select 1', conn_id=VALUE", True),
    ("airflow.operators.bash.BashOperator", "pool", "bash_command='true', pool=VALUE", False),
    ("airflow.providers.http.operators.http.HttpOperator", "method", "method=VALUE", False),
    (
        "airflow.operators.trigger_dagrun.TriggerDagRunOperator",
        "trigger_dag_id",
        "trigger_dag_id=VALUE",
        False,
    ),
]


@pytest.mark.parametrize("major", MAJORS)
def test_the_table_promises_nothing_that_the_installed_operators_do_not_keep(major, tmp_path):
    write_report(airflow_python(major), tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert "airflow.providers.http.operators.http.HttpOperator" in report["public"]
    for name in report["public"]:
        shipped = operator_facts(name, Settings(airflow=(Version(major),)))
        assert shipped is not None, name
        assert common_facts([shipped, decode(report["facts"][name])]) == shipped, name


def dag_calling(name, arguments, value):
    module, _, operator = name.rpartition(".")
    call = f"{operator}(task_id='t', {arguments.replace('VALUE', repr(value))})"
    text = f"from airflow import DAG\nfrom {module} import {operator}\nwith DAG('d', schedule=None): {call}\n"
    return airflow.tree({"dags/d.py": text}, variables={"region": "north"}, run=False)


@pytest.mark.parametrize("major", MAJORS)
def test_a_template_gives_the_same_dag_exactly_where_the_table_says_so(major):
    pairs = [
        (dag_calling(name, arguments, "north"), dag_calling(name, arguments, "{{ var.value.region }}"))
        for name, _, arguments, _ in CALLS
    ]
    for (name, keyword, _, same), verdict in zip(CALLS, airflow.verdicts(major, pairs), strict=True):
        facts = operator_facts(name, Settings(airflow=(Version(major),)))
        assert verdict.before.files["dags/d.py"].dags, name
        assert (keyword in facts.template_fields & facts.stored) is same, (name, keyword)
        assert (not verdict.differences) is same, (name, keyword, verdict.differences)
