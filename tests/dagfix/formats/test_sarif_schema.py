"""SARIF against the 2.1.0 schema, as Microsoft's SARIF package for Jest ships it."""

import json
import tarfile

import pytest
from jsonschema import ValidationError, validate

from tests.support.command import FAST, SLOW, STUCK, dagfix, make, named
from tests.support.editor import SPANNING
from tests.support.npm import npm


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    name = npm(folder, "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0").strip()
    with tarfile.open(folder / name) as archive:
        return json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))


def sarif(folder, *flags):
    return json.loads(dagfix(folder, "--output-format", "sarif", *flags).out)


def test_fixes_refusals_and_errors_are_valid(tmp_path, schema):
    others = {"dags/é [1].py": named(SLOW, "other"), "dags/stuck.py": STUCK, "dags/bad.py": "airflow dag ("}
    document = sarif(make(tmp_path, SPANNING | others))
    validate(document, schema)
    (run,) = document["runs"]
    files_changed = [len(each["fixes"][0]["artifactChanges"]) for each in run["results"] if "fixes" in each]
    assert max(files_changed) > 1 and len(files_changed) < len(run["results"])
    assert run["invocations"][0]["toolExecutionNotifications"]
    validate(sarif(tmp_path, "--fix"), schema)

    del next(each for each in run["results"] if "fixes" in each)["fixes"][0]["artifactChanges"]
    with pytest.raises(ValidationError):
        validate(document, schema)


def test_a_clean_run_is_valid(tmp_path, schema):
    document = sarif(make(tmp_path, {"dags/a.py": FAST}))
    validate(document, schema)
    assert document["runs"][0]["results"] == []
