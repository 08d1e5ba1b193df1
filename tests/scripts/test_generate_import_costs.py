import generate_import_costs
import pytest

from dagfix_codemods.libraries.import_costs import held_by_airflow, measured_parts
from tests.support.airflow_envs import MAJORS, airflow_python


def traced(major, modules, held=()):
    empty = {"packages": [], "submodules": {}, "functions": {}, "hooks": {}}
    return {"airflow": f"{major}.0.0", "held": list(held), "modules": modules, **empty}


def test_each_module_is_counted_once_in_the_smallest_row_that_loads_it():
    modules = {
        "arrays": [10, ["arrays.core", "free"]],
        "arrays.core": [30, []],
        "frames": [100, ["arrays", "tiny"]],
        "frames.plots": [20, []],
        "charts": [2, ["frames.plots", "arrays"]],
        "tiny": [0, []],
        "free": [50, []],
    }
    table = generate_import_costs.build([traced(2, modules, ["free", "arrays"]), traced(3, {}, ["free"])])
    assert table["rows"] == {
        "arrays": "60",
        "frames": "150 arrays",
        "frames.plots": "30 frames",
        "charts": "3 frames.plots",
    }
    assert table["held"] == {"2": "arrays", "3": ""}


@pytest.mark.parametrize("major", MAJORS)
def test_the_table_agrees_with_real_airflow(major, tmp_path):
    trace = generate_import_costs.trace(airflow_python(major), tmp_path / "trace.json")
    graph = generate_import_costs.Graph([trace], set())
    assert "numpy" in graph.loaded("pandas") & measured_parts("pandas")
    for package in ("requests", "httpx", "pandas", "aiohttp"):
        assert (package in trace["held"]) == (package in held_by_airflow(frozenset({major})))


def test_a_cheap_submodule_lists_the_smallest_rows_that_load_it():
    modules = {
        "cloud": [5, []],
        "cloud.errors": [0, []],
        "cloud.stub": [0, []],
        "cloud.http": [20, ["cloud.errors"]],
        "cloud.client": [20, ["cloud.http"]],
    }
    traces = [traced(2, modules) | {"submodules": {"cloud": ["client", "errors", "http", "stub"]}}]
    table = generate_import_costs.build(traces)
    assert generate_import_costs.submodule_loaders(traces, table) == {"cloud.errors": "cloud.http"}
