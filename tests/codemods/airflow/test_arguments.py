import generate_arguments
import generate_constructor_checks
import pytest

from dagfix_codemods.airflow.arguments import signature, surely_rejects, surely_takes
from dagfix_codemods.airflow.constructor_checks import checked_keywords
from dagfix_codemods.airflow.versions import parse
from tests.support.airflow_envs import MAJORS, airflow_python

BASH = "airflow.operators.bash.BashOperator"


@pytest.mark.parametrize("major", MAJORS)
def test_the_table_is_what_real_airflow_takes(major):
    text, found = generate_arguments.describe(airflow_python(major))
    [version] = parse(text)
    assert signature("airflow.DAG", version).possible == set(found["DAG"])
    assert signature("airflow.BaseOperator", version).possible == set(found["BaseOperator"])
    assert {word.rstrip("!") for word in found["BashOperator"]} < signature(BASH, version).taken


def test_the_table_of_checks_holds_those_of_real_airflow():
    _, found = generate_arguments.describe(airflow_python(3), generate_constructor_checks.__file__)
    rows = {
        name: checked_keywords(name) for name in ("BashOperator", "BranchDateTimeOperator", "PythonSensor")
    }
    assert "target_lower" in found["BranchDateTimeOperator"]
    assert all(row is not None and set(found[name]) <= set(row) for name, row in rows.items())


@pytest.mark.parametrize(
    ("callee", "keyword", "versions", "answer"),
    [
        ("airflow.DAG", "schedule", "2,3", "takes"),
        ("airflow.models.dag.DAG", "schedul", "2,3", "rejects"),
        ("airflow.DAG", "fail_fast", "2.11", "rejects"),
        ("airflow.DAG", "fail_fast", "2,3", "unsure"),
        ("airflow.sdk.dag", "schedule_interval", "3", "rejects"),
        ("airflow.DAG", "dag_display_name", "2.7", "rejects"),
        ("airflow.DAG", "dag_display_name", "2", "unsure"),
        ("airflow.DAG", "dag_display_name", "2.11", "takes"),
        ("airflow.DAG", "from_the_future", "3.99", "unsure"),
        (BASH, "retries", "2,3", "takes"),
        (BASH, "provide_context", "2,3", "rejects"),
        ("airflow.operators.python.PythonOperator", "provide_context", "2", "unsure"),
        ("airflow.operators.python.PythonOperator", "provide_context", "3", "rejects"),
        ("acme.BashOperator", "bash_command", "2,3", "unsure"),
    ],
)
def test_what_is_sure(callee, keyword, versions, answer):
    asked = callee, keyword, parse(versions)
    assert (surely_takes(*asked), surely_rejects(*asked)) == (answer == "takes", answer == "rejects")
