"""The project's real formatter and import sorter see what a fix changed, and nothing else."""

import subprocess
import sys

import pytest

from dagfix import api
from dagfix.workspace.conventions import Conventions, oldest_python
from dagfix.workspace.formatting.project_formatter import ProjectFormatter
from dagfix_codemods.source import Source

HOOK = """repos:
  - repo: local
    hooks:
      - id: {}
        args: [{}]
      - id: other
        args: [-l, '5']
"""
OLD = "result = compute(first, second)\n"
NEW = "result = compute(first, second, get_third())\n"
WRAPPED = "result = compute(\n    first, second, get_third()\n)\n"
NARROW = {"ruff.toml": "line-length = 40\n"}


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def formatted(root, files, old, new):
    write(root, files)
    return ProjectFormatter(root)([(Source("dags/a.py", old), Source("dags/a.py", new))])[0]


@pytest.mark.parametrize(
    "files",
    [
        NARROW,
        {"dags/.ruff.toml": "line-length = 40\n", "ruff.toml": "line-length = 100\n"},
        {"ruff.toml": 'line-length = 40\nrequired-version = "==0.0.1"\n'},
        {"pyproject.toml": "[tool.black]\nline-length = 40\n"},
        {".pre-commit-config.yaml": HOOK.format("black", '"--line-length=40"')},
        {".pre-commit-config.yaml": HOOK.format("ruff-format", "--line-length, '40'")},
    ],
)
def test_a_changed_line_is_wrapped_to_the_projects_width(tmp_path, files):
    by_hand = "x = { 'a':1 }\n"
    assert formatted(tmp_path, files, by_hand + OLD, by_hand + NEW) == by_hand + WRAPPED


def test_black_is_used_where_the_project_uses_it(tmp_path):
    """ruff would join the two strings."""
    old, new = 'x = f(A, "b" "c")\n', 'x = f(get_a(), "b" "c")\n'
    wide = new.replace("get_a", "get_a_long_name")
    expected = 'x = f(\n    get_a_long_name(), "b" "c"\n)\n'
    assert formatted(tmp_path, {"pyproject.toml": "[tool.black]\nline-length = 32\n"}, old, wide) == expected


def test_a_statement_that_now_fits_is_joined(tmp_path):
    assert formatted(tmp_path, NARROW, WRAPPED, WRAPPED.replace("get_third()", "z")) == NEW.replace(
        "get_third()", "z"
    )


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (lambda text: text.replace("\n", "\r\n"), None),
        (lambda text: text.removesuffix("\n"), None),
        (lambda text: text.replace("first", "'one'"), None),
        (lambda text: "if a:\n" + "".join(f"\t{n}\n" for n in text.replace("    ", "\t").splitlines()), None),
        (lambda text: "if a:\n" + "".join(f"  {n}\n" for n in text.replace("    ", "  ").splitlines()), None),
        (lambda text: f"# fmt: off\n{text}", NEW),
    ],
)
def test_the_files_own_form_is_kept(tmp_path, form, expected):
    assert formatted(tmp_path, NARROW, form(OLD), form(NEW)) == form(expected or WRAPPED)


def test_headers_and_decorators_are_wrapped_without_their_bodies(tmp_path):
    old = "@task(a=A)\ndef f(b: B):\n    if a:\n        x = ( 1 )\n    elif g(A):\n        pass\n"
    long = "get_a_very_long_name_indeed_it_is()"
    new = old.replace("A", long)
    expected = old.replace("a=A", f"\n    a={long}\n").replace("(A)", f"(\n        {long}\n    )")
    assert formatted(tmp_path, NARROW, old, new) == expected


def test_in_code_laid_out_by_hand_only_a_line_that_grew_too_long_is_split(tmp_path):
    old = "op = Op(\n    a = 1,\n    c=2,\n    b=compute(first, second),\n    d=4,\n    e = E,\n)\n"
    new = old.replace("second", "second, get_third()").replace("E", "get_e()")
    expected = new.replace("(first, second, get_third())", "(\n        first, second, get_third()\n    )")
    assert formatted(tmp_path, NARROW, old, new) == expected


def test_a_file_that_is_not_kept_to_a_width_is_not_wrapped(tmp_path):
    long = "other = compute(first, second, third, fourth)\n"
    assert formatted(tmp_path, NARROW, long + OLD, long + NEW) == long + NEW


def test_a_trailing_comma_is_added_where_the_linter_wants_one(tmp_path):
    files = {"ruff.toml": 'line-length = 40\nlint.select = ["COM"]\n'}
    expected = "result = compute(\n    first,\n    second,\n    get_third(),\n)\n"
    assert formatted(tmp_path, files, OLD, NEW) == expected


@pytest.mark.parametrize(
    ("files", "comment"),
    [
        ({".flake8": "[flake8]\nmax-line-length = 30\n"}, "  # noqa: E501"),
        ({"setup.cfg": "[flake8]\nmax-line-length = 30\nextend-ignore = E203, E501\n"}, ""),
        ({"ruff.toml": 'line-length = 30\nlint.select = ["E"]\n'}, "  # noqa: E501"),
        ({".pylintrc": "[FORMAT]\nmax-line-length=30\n"}, "  # pylint: disable=line-too-long"),
        ({".pylintrc": "[MAIN]\nmax-line-length=30\ndisable=W,\n  C0301\n"}, ""),
    ],
)
@pytest.mark.parametrize("form", ['x = "{}"', 'x = """\n{}\n"""'])
def test_a_line_that_cannot_be_split_is_excused_where_a_linter_would_object(tmp_path, files, comment, form):
    new = form.format("a long text that nothing can split")
    assert formatted(tmp_path, files, form.format("a") + "\n", new + "\n") == f"{new}{comment}\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "import abc\nimport re\nfrom copy import copy\n"),
        (
            {".isort.cfg": "[settings]\nforce_sort_within_sections = true\n"},
            "import abc\nfrom copy import copy\nimport re\n",
        ),
    ],
)
def test_new_imports_are_sorted_by_the_projects_sorter(tmp_path, files, expected):
    old = "import abc\nimport re\n"
    assert formatted(tmp_path, files, old, f"from copy import copy\n{old}") == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import re\nimport abc\n", "import re\nimport copy\nimport abc\n"),
        ("import zetup\n\nX = 1\nimport app\n", "import zetup\n\nimport app\n"),
        ("import zetup\nimport app\n", "def f():\n    import zetup\n    import app\n"),
    ],
    ids=["unsorted", "two-runs-become-one", "moved"],
)
def test_the_users_imports_keep_their_order(tmp_path, old, new):
    assert formatted(tmp_path, {}, old, new) == new


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.10,<3.13"\n'}, (3, 10)),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\n'}, (3, 11)),
        (
            {"docker/Dockerfile": "FROM apache/airflow:2.9.1-python3.8\n", ".python-version": "3.12.1\n"},
            (3, 8),
        ),
        ({"ruff.toml": 'target-version = "py39"\n'}, (3, 9)),
        ({"environment.yml": "dependencies:\n  - python=3.7\n"}, (3, 7)),
    ],
)
def test_the_projects_python_is_the_oldest_that_it_names(tmp_path, files, expected):
    write(tmp_path, files)
    assert oldest_python(tmp_path, files) == expected


@pytest.mark.parametrize(
    ("files", "enabled"),
    [
        ({}, False),
        ({"pylintrc": "[MAIN]\n"}, True),
        (
            {"pyproject.toml": '[tool.pylint."messages control"]\ndisable = ["import-outside-toplevel"]\n'},
            False,
        ),
        ({"setup.cfg": "[pylint.messages control]\ndisable = all\nenable = C0415\n"}, True),
        ({".pylintrc": "not an ini file"}, False),
    ],
)
def test_pylints_settings_say_whether_it_minds_an_import_in_a_function(tmp_path, files, enabled):
    write(tmp_path, files)
    assert Conventions(tmp_path, tmp_path).pylint_enables("import-outside-toplevel") == enabled


def test_moved_packages_that_register_nothing_are_sorted(tmp_path):
    moved = "def f():\n    import {}\n    import {}\n"
    old = "import pandas\nimport numpy\n"
    assert formatted(tmp_path, {}, old, moved.format("pandas", "numpy")) == moved.format("numpy", "pandas")


def test_a_noqa_that_ruff_may_find_unused_excuses_itself(tmp_path):
    files = {"ruff.toml": 'lint.select = ["F", "RUF"]\n'}
    assert (
        formatted(tmp_path, files, "", "import a.b  # noqa: F401\n") == "import a.b  # noqa: F401, RUF100\n"
    )


def test_pylints_older_name_for_a_missing_docstring_counts(tmp_path):
    write(tmp_path, {".pylintrc": "[MAIN]\ndisable = all\nenable = missing-docstring\n"})
    assert Conventions(tmp_path, tmp_path).pylint_enables("missing-function-docstring")


@pytest.mark.parametrize("disabled", ["", "R, unused-import"])
def test_pylint_is_told_what_a_fix_did_on_purpose(tmp_path, disabled):
    files = {".pylintrc": f"[MAIN]\nmax-locals = 1\ndisable = {disabled}\n"}
    old = "def f(a):\n    return a\n\n\ndef g(a, b):\n    return a\n"
    new = "import abc  # noqa: F401\n\n\n" + old.replace("    return a", "    c = 1\n    return a")
    expected = new.replace("F401", "F401  # pylint: disable=unused-import")
    expected = expected.replace("(a):\n", "(a):\n    # pylint: disable=too-many-locals\n")
    assert formatted(tmp_path, files, old, new) == (new if disabled else expected)


@pytest.mark.parametrize(
    ("selected", "comment"), [("E", ""), ("B", "  # noqa: B008"), ("ALL", "  # noqa: B008, RUF100")]
)
def test_ruff_is_told_of_an_accessor_in_a_default(tmp_path, selected, comment):
    old = "def f(a=A):\n    return a\n\n\ndef g(b=own()):\n    return b\n"
    new = old.replace("=A", "=get_a()")
    text = formatted(tmp_path, {"ruff.toml": f"lint.select = ['{selected}']\n"}, old, new)
    assert text == new.replace("get_a()):", f"get_a()):{comment}")


FLOW = """import pandas
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

NUMBER_OF_ROWS = int(Variable.get("number_of_rows_in_each_batch", default_var="100000"))


@task
def total():
    return pandas.Series([NUMBER_OF_ROWS]).size


with DAG("flow", schedule=None):
    total()
"""


def test_a_project_that_passed_its_checks_still_does(tmp_path):
    hook = "[MAIN]\ninit-hook=open('ran', 'w')\n"
    rules = 'lint.select = ["E", "F", "I", "N", "UP", "PLC0415"]\n'
    write(tmp_path, {"dags/flow.py": FLOW, "ruff.toml": rules, ".pylintrc": hook, "dagfix.toml": ""})

    def passes():
        commands = (
            [sys.executable, "-m", "ruff", *each, "--no-cache"] for each in (["check"], ["format", "--check"])
        )
        return [subprocess.run(command, cwd=tmp_path, check=False).returncode for command in commands] == [
            0,
            0,
        ]

    assert passes()
    assert {found.rule for found in api.fix(tmp_path, write=True).fixed} == {
        "heavy-import",
        "top-level-variable",
    }
    assert passes()
    assert (
        "    # pylint: disable=import-outside-toplevel\n    import pandas"
        in (tmp_path / "dags/flow.py").read_text()
    )
    assert not (tmp_path / "ran").exists()


def test_a_check_that_plans_fixes_loads_neither_libcst_nor_a_formatter(tmp_path):
    write(tmp_path, {"dags/flow.py": FLOW, "pyproject.toml": "[tool.black]\nline-length = 80\n"})
    code = "import sys; from dagfix import api; assert api.check().findings[0].fix; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert {"libcst", "black", "isort", "ruff"}.isdisjoint(done.stdout.split())


def test_a_module_that_an_earlier_round_made_is_still_first_party(tmp_path):
    formatter = ProjectFormatter(tmp_path)
    formatter([(Source("variable_cache.py", ""), Source("variable_cache.py", "cached_variable = 1\n"))])
    new = "from airflow import DAG\n\nfrom variable_cache import cached_variable\n"
    assert formatter([(Source("flow.py", "from airflow import DAG\n"), Source("flow.py", new))]) == [new]
