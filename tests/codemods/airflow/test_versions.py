import pytest

from dagfix_codemods.airflow.versions import detect, parse, provider_pins

LOCK = """\
[[package]]
name = "apache-airflow"
version = "2.9.3"

[package.dependencies]
apache-airflow = ">=2.2"
"""
OLD = "from airflow.operators.bash import BashOperator\nwith DAG('a', schedule_interval=None): pass\n"
NEW = "from airflow.sdk import dag\n"


def test_parse():
    assert parse("3, 2.10.5") == ((2, 10), (3, None))


@pytest.mark.parametrize("text", ["", "4", "two", "2.x", "2,"])
def test_parse_refuses(text):
    with pytest.raises(ValueError, match="not an Airflow version"):
        parse(text)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("requirements.txt", "apache-airflow[celery,s3]==2.10.5 ; python_version > '3.9'\r\n", "2.10"),
        ("requirements/base.in", "Apache_Airflow ~= 3.1", "3.1"),
        ("requirements.txt", "apache-airflow>=2.8,<3.0.0", "2.8"),
        ("requirements.txt", "apache-airflow<3.1,>=2.8", "2.8,3"),
        ("requirements.txt", "apache-airflow>=2.8", "2.8,3"),
        ("requirements.txt", "apache-airflow<3", "2"),
        ("requirements.txt", "apache-airflow==3.*", "3"),
        (
            "requirements.txt",
            "-c https://example.org/apache/airflow/constraints-2.7.3/constraints-3.9.txt",
            "2.7",
        ),
        ("pyproject.toml", 'dependencies = ["apache-airflow (>=3.0.2,<4.0.0)"]', "3.0"),
        ("pyproject.toml", 'apache-airflow = {extras = ["s3"], version = "^2.9"}', "2.9"),
        ("Pipfile", 'apache-airflow = "==3.2.0"', "3.2"),
        ("poetry.lock", LOCK, "2.9"),
        ("docker/Dockerfile.prod", "FROM apache/airflow:slim-2.8.1-python3.11", "2.8"),
        ("Dockerfile", "ARG V=3.0.6\nFROM apache/airflow:${V}-python3.12", "3.0"),
        ("docker-compose.yaml", "image: ${IMAGE:-apache/airflow:2.9.2}", "2.9"),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:11.3.0", "2.9"),
        ("Dockerfile", "FROM astrocrpublic.azurecr.io/runtime:3.1-4", "3.1"),
        ("dags/a.py", NEW, "3"),
        ("dags/a.py", OLD, "2"),
    ],
)
def test_what_shows_a_version(path, text, expected):
    assert detect({path: text}) == parse(expected)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements.txt", "apache-airflow\napache-airflow-providers-http==3.0.0\n# apache-airflow==2.1.0"),
        ("requirements.txt", "apache-airflow==4.0.0"),
        ("Dockerfile", "FROM apache/airflow:latest"),
        ("Dockerfile", "ARG V\nFROM apache/airflow:${V}-python3.12"),
        ("README.md", "apache-airflow==2.1.0"),
        ("dags/a.py", f"try:\n    {NEW}except ImportError:\n    from airflow.decorators import dag"),
        ("dags/a.py", f'"""\n{NEW}"""'),
        ("dags/a.py", "from airflow.decorators import dag\nours(schedule_interval=1)"),
        ("dags/a.py", "from airflow.operators.bash_operator import BashOperator"),
        ("dags/a.py", NEW + OLD),
        ("dags/a.py", NEW + "def ("),
    ],
)
def test_what_does_not(path, text):
    assert detect({path: text}) is None


BACKPORTED = "from airflow.providers.mysql.hooks.mysql import MySqlHook\n"
AIRFLOW_1 = "from airflow.contrib.operators.ssh_operator import SSHOperator\n"


@pytest.mark.parametrize(
    ("count", "other", "expected"),
    [(3, "", "1.10,2"), (3, BACKPORTED, "1.10,2"), (2, "", None), (3, OLD, "2"), (3, NEW, None)],
)
def test_code_that_is_all_spelt_for_airflow_1_may_run_on_it(count, other, expected):
    files = {f"dags/{number}.py": AIRFLOW_1 for number in range(count)} | {"dags/other.py": other}
    assert detect(files) == (expected and parse(expected))


@pytest.mark.parametrize(
    ("path", "text", "code", "expected"),
    [
        (".github/workflows/ci.yml", "run: pip install apache-airflow[aws]==1.10.14", "", "1.10,2,3"),
        ("Makefile", "AIRFLOW_VERSION:=2.2.1", OLD, "2,2.2"),
        ("infra/mwaa.tf", 'airflow_version = "2.2.2"', OLD, "2,2.2"),
        ("helm/values.yaml", 'airflowVersion: "2.5.1"', OLD, "2,2.5"),
        ("bin/run.sh", "pip install apache-airflow-providers-http==2.0.1  # airflow==2.1.0", OLD, "2"),
        ("Makefile", "\tpip install apache-airflow==2.2.1", NEW, "3"),
        ("Makefile", "\tpip install apache-airflow==2.10.5", "", None),
        ("Makefile", "\tpip install 'apache-airflow>=2.2'", "", None),
        ("README.md", "pip install apache-airflow==2.2.1", "", None),
    ],
)
def test_what_a_script_installs_only_adds_an_old_version(path, text, code, expected):
    assert detect({"dags/a.py": code}, {path: text}) == (expected and parse(expected))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("environment.yml", "  - airflow=2.3.4"),
        ("Dockerfile", "FROM quay.io/astronomer/ap-airflow:2.3.4-onbuild"),
    ],
)
def test_a_version_that_is_only_mentioned_adds_an_old_one(path, text):
    assert detect({path: text, "dags/a.py": OLD}) == parse("2,2.3")


def test_a_pin_outweighs_a_script():
    assert detect({"uv.lock": LOCK}, {"Makefile": "\tpip install apache-airflow==2.2.1"}) == parse("2.9")


def test_an_exact_pin_settles_a_range():
    assert detect({"pyproject.toml": '"apache-airflow>=2.4"', "uv.lock": LOCK}) == parse("2.9")


def test_pins_that_disagree_all_count():
    assert detect({"Dockerfile": "FROM apache/airflow:3.0.1", "uv.lock": LOCK}) == parse("2.9,3.0")


def test_code_that_cannot_run_on_the_pin_adds_the_other_major():
    assert detect({"uv.lock": LOCK, "dags/a.py": NEW}) == parse("2.9,3")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("apache-airflow-providers-cncf-kubernetes==7.4.2", (7, 4, 2)),
        ("apache_airflow_providers_cncf_kubernetes[extra] ~= 7.4", (7, 4, 0)),
        ("apache-airflow-providers-cncf-kubernetes>=7,<9", (7, 0, 0)),
        ('apache-airflow-providers-cncf-kubernetes = { version = "^7.4" }', (7, 4, 0)),
        ('name = "apache-airflow-providers-cncf-kubernetes"\nversion = "7.4.2"', (7, 4, 2)),
        ("apache-airflow-providers-cncf-kubernetes>=7", None),
        ("# apache-airflow-providers-cncf-kubernetes==7.4.2", None),
    ],
)
def test_provider_pins(text, expected):
    assert dict(provider_pins({"requirements.txt": text})).get("cncf-kubernetes") == expected
