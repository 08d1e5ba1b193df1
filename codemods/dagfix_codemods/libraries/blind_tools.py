"""What a test can use without learning how much work the code under test does, or what that code prints.

Any other name may be an instrument: a timer, a profiler, a listener, or a reader of output.
"""

from __future__ import annotations

from functools import cache

from dagfix_codemods.libraries.calls import Kind, function_does
from dagfix_codemods.libraries.import_costs import enclosing
from dagfix_codemods.libraries.packages import is_well_known
from dagfix_codemods.settings import Settings


def _names(text: str, under: str = "") -> frozenset[str]:
    return frozenset(under + name for name in text.split())


#: All that is in these is blind, but for the clocks that the table of calls knows.
_BLIND_PACKAGES = _names("""
    __future__ __main__ abc argparse ast base64 binascii builtins bz2 calendar codecs collections configparser
    copy csv dataclasses datetime decimal difflib doctest email enum errno filecmp fnmatch fractions ftplib
    functools glob gzip hashlib hmac html http importlib inspect io ipaddress itertools json locale math
    mimetypes numbers operator pathlib pickle pkgutil platform posixpath pprint py_compile random re runpy
    secrets shlex shutil smtplib socket sqlite3 ssl stat statistics string struct subprocess tarfile tempfile
    textwrap tomllib traceback types typing unicodedata unittest urllib uuid warnings xml zipfile zlib
    zoneinfo

    absl allure assertpy ddt factory faker flaky mock parameterized pytest_asyncio pytest_check pytest_mock
    freezegun time_machine pyfakefs moto responses requests_mock respx httpretty vcr pook aioresponses
    testcontainers mongomock fakeredis pytest_postgresql pytest_docker

    arrow attr attrs botocore bs4 bson cosmos croniter dateutil dotenv google httpx jinja2 jsonlines
    jsonschema kubernetes lxml packaging pendulum PIL psycopg psycopg2 pydantic pytz requests six
    tenacity toml typing_extensions urllib3 xlrd yaml
""")
#: The blind parts of other packages.
_BLIND_PARTS = (
    _names("time.sleep time.mktime time.strptime time.tzset sqlalchemy.exc sqlalchemy.orm")
    | _names("run sleep gather", "asyncio.")
    | _names("suppress contextmanager asynccontextmanager nullcontext ExitStack chdir", "contextlib.")
    | _names("DEBUG INFO WARNING WARN ERROR CRITICAL NOTSET disable", "logging.")
    | _names("path modules argv exit executable platform version version_info maxsize", "sys.")
    | _names(
        """
        environ path sep pathsep linesep name curdir pardir devnull PathLike access chmod close fdopen getuid
        getgid link makedirs mkdir remove rename replace rmdir symlink unlink utime R_OK W_OK X_OK
        """,
        "os.",
    )
    | _names(
        """
        approx deprecated_call exit fail fixture hookimpl importorskip main param raises skip warns xfail
        helpers yield_fixture Config FixtureRequest Item Metafunc MonkeyPatch Parser Session TempPathFactory
        """,
        "pytest.",
    )
    | _names("monkeypatch fixtures config", "_pytest.")
    | _names(
        """
        __version__ configuration datasets decorators exceptions hooks macros models operators plugins_manager
        providers sdk secrets sensors serialization timetables version settings.configure_orm
        settings.initialize
        """,
        "airflow.",
    )
    | _names(
        """
        context dag_cycle_tester dates db edgemodifier email file.mkdirs helpers module_loading session state
        task_group timezone trigger_rule types weight_rule
        """,
        "airflow.utils.",
    )
)
#: Classes of Airflow's that report on, or drive, whatever else runs in the process.
_AIRFLOW_SERVICES = ("Stats", "Manager", "Processor", "Runner", "Handler", "Timeout")
BLIND_FIXTURES = _names("""
    monkeypatch request subtests tmp_path tmp_path_factory tmpdir tmpdir_factory recwarn pytestconfig metafunc
    cache record_property worker_id mocker session_mocker module_mocker class_mocker freezer time_machine fs
    faker snapshot datadir shared_datadir original_datadir lazy_datadir lazy_shared_datadir datafiles
    data_regression file_regression num_regression dataframe_regression requests_mock responses respx_mock
    httpx_mock httpserver socket_enabled postgresql
""")
#: pytest's fixtures, and unittest's methods, that give what was printed or logged.
OUTPUT_FIXTURES = ("capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys", "caplog")
OUTPUT_METHODS = ("assertLogs", "assertNoLogs")
#: The marks that pytest and its plugins act on without measuring the test.
BLIND_MARKS = _names("""
    parametrize skip skipif xfail usefixtures filterwarnings asyncio anyio flaky freeze_time vcr order
    raises dependency django_db enable_socket
""")


def is_blind(name: str, settings: Settings) -> bool:
    """Whether a dotted name from outside the project is known to be no instrument."""
    return _is_listed(name) or is_well_known(name, settings)


@cache
def _is_listed(name: str) -> bool:
    package, _, rest = name.partition(".")
    if package in _BLIND_PACKAGES or not _BLIND_PARTS.isdisjoint(enclosing(name)):
        return True
    if does := function_does(name):
        return does.gives is not Kind.THREADS
    first = rest.partition(".")[0]
    return package == "airflow" and first[:1].isupper() and not first.endswith(_AIRFLOW_SERVICES)
