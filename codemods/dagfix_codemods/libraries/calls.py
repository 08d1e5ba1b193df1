"""The table of what library calls do, by resolved name. A call that is not here may do anything.

Functions are listed by their dotted name, and methods by the kind of object that they are called on.
A `*` stands for any text. To let dagfix move one more call, add it here, with what it gives.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from dagfix_codemods.regex import regex


class Effect(Enum):
    #: Its result depends on its arguments alone.
    PURE = auto()
    LOGS = auto()
    #: It reads the process's environment, working folder or configuration.
    ENVIRONMENT = auto()
    CLOCK = auto()
    RANDOM = auto()
    #: It makes a client or opens a connection, and changes nothing at the other end.
    CONNECTS = auto()
    #: It reads a file, a table or a service, and changes nothing there.
    READS = auto()
    #: It may change something outside.
    WRITES = auto()
    #: It changes the process's environment or working folder.
    CONFIGURES = auto()
    #: It adds a DAG, a task or an edge to the graph.
    DECLARES = auto()


#: What a call may do and still be made later than it was, or not at all.
HARMLESS = frozenset(
    {Effect.PURE, Effect.LOGS, Effect.ENVIRONMENT, Effect.CLOCK, Effect.CONNECTS, Effect.READS}
)


class Kind(Enum):
    """What an object is, which decides what its methods do."""

    #: A string, a number, a date, or another value that cannot change.
    TEXT = auto()
    #: A dict, a list or their like.
    DATA = auto()
    #: Something that is used up as it is read: a file, a generator, a query's rows.
    STREAM = auto()
    PATH = auto()
    #: A data frame or an array.
    FRAME = auto()
    LOGGER = auto()
    #: It runs the functions that it is given in threads of this process.
    THREADS = auto()
    RESPONSE = auto()
    HTTP = auto()
    DATABASE = auto()
    CURSOR = auto()
    HOOK = auto()
    #: A client of AWS, Google Cloud or Azure, whose guidelines keep `get`, `list` and `describe` for reads.
    CLOUD = auto()
    #: Any other client of a service.
    CLIENT = auto()
    #: A mail that can send itself.
    MAIL = auto()
    #: One of Airflow's `Connection`s.
    CONNECTION = auto()
    #: A DAG, a task group, a task or its output.
    GRAPH = auto()
    #: The builder of a Spark session.
    SPARK = auto()
    #: An object of another package, none of whose methods is known.
    FOREIGN = auto()


CLIENTS = frozenset({Kind.HTTP, Kind.DATABASE, Kind.CURSOR, Kind.HOOK, Kind.CLOUD, Kind.CLIENT})


class Needs(Enum):
    """What the arguments must show for a row to hold. Otherwise the call writes."""

    READ_MODE = auto()
    READING_SQL = auto()
    READING_COMMAND = auto()
    READING_VERB = auto()
    #: Nothing is passed that could be a destination or a request's body.
    NO_TARGET = auto()
    #: The database is in memory or opened for reading. Otherwise connecting may create its file.
    NO_NEW_FILE = auto()
    #: `str.replace`, and not `Path.replace`.
    TWO_ARGUMENTS = auto()
    #: It is no text that may be "now". Otherwise the call reads the clock.
    FIXED_DATE = auto()


class Does(NamedTuple):
    effect: Effect
    #: None: a part of its object or of an argument, which may be anything.
    gives: Kind | None = Kind.DATA
    #: Completes "this ... on every parse". Empty for work that is not worth a finding.
    what: str = ""
    #: Reported even if it cannot move.
    costly: bool = True
    needs: Needs | None = None
    #: A method that changes its own object.
    changes: bool = False
    #: Only its name suggests this, so a fix that rests on it is unsafe.
    is_guess: bool = False
    #: Its result holds the credentials of its object.
    is_secret: bool = False
    #: Its result may share memory with its object or argument.
    is_view: bool = False
    #: Its result holds no mutable part of its object or arguments.
    is_deep: bool = False
    #: What to do about it, where "do it in a task" would not fit.
    advice: str = ""


_CONNECT_LIKE = regex(
    r"(?:^|_)(?:connect|conn|connection|client|session|engine|db|database)$|^connect_"
    r"|(?:^|[a-z])(?:Client|Connection|Hook)$"
)


def _under(package: str, names: str) -> str:
    return " ".join(f"{package}.{name}" for name in names.split())


#: The values of `Does.what` that the analysis asks about.
FILE_READ, SUBPROCESS_RUN = "file is read", "subprocess is run"
_PURE, _PART = Does(Effect.PURE), Does(Effect.PURE, None)
_TEXT, _PARSED = Does(Effect.PURE, Kind.TEXT), Does(Effect.PURE, is_deep=True)
DECLARES = Does(Effect.DECLARES, Kind.GRAPH)
_CHANGES = Does(Effect.PURE, None, changes=True)
_ADVANCES = Does(Effect.PURE, changes=True)
_FRAME, _PATH, _STREAM, _OBJECT = (
    Does(Effect.PURE, kind) for kind in (Kind.FRAME, Kind.PATH, Kind.STREAM, Kind.FOREIGN)
)
_REQUEST = Does(Effect.READS, Kind.RESPONSE, "HTTP request is made")
_POST = _REQUEST._replace(effect=Effect.WRITES)
_FILE = Does(Effect.READS, Kind.DATA, FILE_READ, costly=False)
_OPEN = _FILE._replace(gives=Kind.STREAM, needs=Needs.READ_MODE)
_QUERY = Does(Effect.READS, Kind.DATA, "query is run", needs=Needs.READING_SQL)
_FETCH = Does(Effect.READS, Kind.DATA, "call does I/O")
_COMMAND = Does(Effect.READS, Kind.DATA, SUBPROCESS_RUN, needs=Needs.READING_COMMAND)
_LISTING = Does(Effect.READS)
#: What a client's other methods may do.
UNKNOWN_REQUEST = Does(Effect.WRITES, Kind.FOREIGN, "call does I/O")


def _opens(kind: Kind, costly: bool = True) -> Does:
    return Does(Effect.CONNECTS, kind, "connection is opened", costly)


def _slow(what: str, advice: str) -> Does:
    return Does(Effect.WRITES, Kind.FOREIGN, what, advice=advice)


def _client(kind: Kind) -> Does:
    return Does(Effect.CONNECTS, kind, "client is made", costly=False)


_Rows = Iterable[tuple[Does, str]]

#: An exact name comes before a pattern, and an earlier pattern before a later one.
_FUNCTIONS: _Rows = (
    (_TEXT, _under("builtins", """
        str int float bool bytes complex len abs round any all isinstance issubclass callable repr format
        hasattr chr ord pow hex str.* int.* bytes.*
    """)),
    (_PURE, _under("builtins", """
        list tuple dict set frozenset sum sorted range divmod slice object bytearray *Error Exception
        dict.fromkeys classmethod staticmethod
    """)),
    (_PART, "builtins.getattr builtins.min builtins.max builtins.type builtins.super builtins.next copy.*"),
    (_PART._replace(is_deep=True), "copy.deepcopy"),
    (_PART, "typing.cast contextlib.closing functools.reduce dataclasses.replace"),
    (_STREAM, _under("builtins", "map filter zip enumerate reversed iter") + " itertools.* io.StringIO"),
    (_STREAM, "io.BytesIO io.TextIOWrapper csv.reader csv.DictReader"),
    (_TEXT._replace(needs=Needs.FIXED_DATE), "pendulum.parse dateutil.parser.parse"),
    (_FRAME._replace(needs=Needs.FIXED_DATE), "pandas.Timestamp pandas.to_datetime pandas.date_range"),
    (_FRAME._replace(is_view=True), "numpy.asarray"),
    (Does(Effect.CLOCK, Kind.TEXT), """
        datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today datetime.date.today time.time
        time.time_ns time.monotonic time.perf_counter time.localtime time.gmtime time.strftime time.ctime
        time.asctime time.monotonic_ns time.perf_counter_ns pendulum.now pendulum.today pendulum.yesterday
        pendulum.tomorrow pendulum.*.now pendulum.*.utcnow pendulum.*.today arrow.now arrow.utcnow
        airflow.*utcnow airflow.*days_ago pandas.Timestamp.now pandas.Timestamp.today pandas.Timestamp.utcnow
    """),
    (Does(Effect.WRITES), "random.seed random.setstate random.shuffle numpy.*.seed numpy.*.shuffle"),
    (Does(Effect.RANDOM), "random.* secrets.* uuid.uuid1 uuid.uuid4 os.urandom os.getpid numpy.random.*"),
    (Does(Effect.ENVIRONMENT), "os.environ.copy os.environ.items os.environ.keys"),
    (Does(Effect.ENVIRONMENT, Kind.TEXT), """
        os.getenv os.environ.get os.getcwd os.path.abspath os.path.expanduser os.path.expandvars
        os.path.realpath os.path.relpath os.cpu_count socket.gethostname airflow.configuration.conf.get*
        airflow.configuration.conf.has_option tempfile.gettempdir decimal.Decimal
    """),
    (Does(Effect.ENVIRONMENT, Kind.PATH), "pathlib.Path.home pathlib.Path.cwd"),
    (Does(Effect.CONFIGURES), """
        dotenv.load_dotenv os.chdir os.putenv os.unsetenv os.environ.update os.environ.setdefault
        os.environ.pop os.environ.clear boto3.setup_default_session decimal.getcontext decimal.setcontext
        decimal.localcontext locale.setlocale time.tzset contextlib.chdir
    """),
    (_LISTING, "os.listdir os.scandir os.walk os.stat glob.glob glob.iglob os.path.exists os.path.is*"),
    (_LISTING, "os.path.get* shutil.which"),
    (_PARSED, """
        re.findall re.split urllib.parse.parse_* ast.literal_eval json.load json.loads tomllib.* toml.load*
        yaml.*load yaml.*load_all pickle.load pickle.loads
    """),
    (_TEXT, """
        os.path.* os.sep.* os.sep os.linesep os.fspath posixpath.* datetime.* calendar.month* dateutil.*
        zoneinfo.* pytz.* re.* base64.* binascii.* urllib.parse.* math.* statistics.* fractions.* textwrap.*
        string.* html.* distutils.util.strtobool unicodedata.* uuid.UUID uuid.uuid3 uuid.uuid5 json.dumps
        pickle.dumps shlex.quote airflow.utils.timezone.datetime sqlalchemy.text sqlalchemy.*URL
        sqlalchemy.*URL.create sqlalchemy.*make_url numpy.nan numpy.inf
    """),
    (_TEXT, _under("pendulum", "datetime date duration timezone instance from_* tz.* UTC.* DateTime")),
    (_PURE, """
        hashlib.* hmac.* collections.* types.* typing.* typing_extensions.* enum.* dataclasses.* abc.* shlex.*
        fnmatch.* operator.itemgetter operator.attrgetter jinja2.Template airflow.*Exception airflow.*Error
        pydantic.*BaseModel pydantic.*validator attrs.* attr.* functools.wraps functools.total_ordering
        os.environ
    """),
    (DECLARES, """
        airflow.DAG airflow.dag airflow.task airflow.task.* airflow.task_group airflow.setup airflow.teardown
        airflow.TaskGroup airflow.Label airflow.XComArg airflow.*.chain airflow.*.chain_linear
        airflow.*.cross_downstream cosmos.*DbtDag cosmos.*DbtTaskGroup
    """),
    (Does(Effect.PURE, needs=Needs.NO_TARGET), "yaml.dump yaml.safe_dump"),
    (_PATH, "pathlib.*Path"),
    (Does(Effect.PURE, Kind.LOGGER), "logging.getLogger structlog.get_logger structlog.getLogger"),
    (Does(Effect.LOGS), _under("logging", "debug info warn warning error exception critical log")),
    (Does(Effect.LOGS), "pprint.pprint"),
    (Does(Effect.LOGS), _under("loguru.logger", "debug info warning error exception critical")),
    (Does(Effect.LOGS, needs=Needs.NO_TARGET), "builtins.print"),
    (Does(Effect.WRITES, Kind.THREADS), """
        threading.Thread threading.Timer concurrent.futures.*ThreadPoolExecutor multiprocessing.dummy.Pool
        multiprocessing.pool.ThreadPool asyncio.to_thread tqdm.contrib.concurrent.thread_map
    """),
    # Objects that only hold their arguments.
    (_OBJECT, """
        functools.partial aiohttp.BasicAuth requests_ntlm.*Auth requests_oauthlib.OAuth1 httpx.BasicAuth
        requests.auth.* urllib.request.Request urllib3.*Retry requests.adapters.* botocore.*.Config
        boto3.s3.transfer.TransferConfig kubernetes.client.*V1* docker.types.* pydantic.Field airflow.Dataset
        airflow.Asset airflow.Param airflow.Secret httpx.Timeout sqlalchemy.orm.sessionmaker
        sqlalchemy.types.* google.cloud.*.SchemaField google.cloud.*Config google.cloud.*.TimePartitioning
        google.cloud.*Reference google.cloud.*QueryParameter google.api_core.retry.Retry azure.*Credential
        google.oauth2.*.Credentials google.oauth2.*.from_service_account_info openpyxl.styles.*
        pyspark.sql.types.* shapely.[A-Z]* shapely.geometry.* pyproj.CRS* pyproj.Transformer.from_crs
        sklearn.*.[A-Z]* torch.nn.[A-Z]* torch.device faker.Faker tenacity.stop_* tenacity.wait_*
        tenacity.retry_* tenacity.before_* tenacity.after_* tenacity.retry workalendar.*.[A-Z]*
    """),
    (_OBJECT, _under("pyarrow", """
        schema field struct list_ string bool_ int* float* date* timestamp decimal*
    """)),
    (Does(Effect.PURE, Kind.CONNECTION), "airflow.Connection"),
    (_FRAME, _under("pandas", """
        DataFrame DataFrame.from_* Series Index Timedelta DateOffset *Dtype concat merge to_numeric
        to_timedelta json_normalize isna notna isnull notnull tseries.offsets.*
    """)),
    (_FRAME, _under("numpy", """
        array zeros ones full eye arange linspace concatenate stack vstack hstack where unique mean sum min
        max std median percentile sqrt log exp abs round dot isnan dtype int32 int64 float32 float64
    """)),
    (_FRAME, "polars.DataFrame polars.Series polars.col polars.lit"),
    # Files, requests and commands.
    (_OPEN, "builtins.open io.open codecs.open gzip.open"),
    (_QUERY._replace(gives=Kind.FRAME, what="data is fetched"), """
        pandas.read_sql pandas.read_sql_query pandas.read_gbq polars.read_database* geopandas.read_postgis
    """),
    (Does(Effect.READS, Kind.FRAME, "data is fetched"), "pandas.read_sql_table"),
    (_FILE._replace(gives=Kind.FRAME), """
        pandas.read_* polars.read_* geopandas.read_* pyarrow.*.read_* numpy.load numpy.loadtxt
        numpy.genfromtxt
    """),
    (_FILE._replace(gives=Kind.FOREIGN), """
        joblib.load torch.load openpyxl.load_workbook xarray.open_* dask.dataframe.read_* spacy.load
        google.oauth2.*.from_service_account_file tiktoken.get_encoding tiktoken.encoding_for_model
        sentence_transformers.SentenceTransformer transformers.pipeline transformers.*.from_pretrained
    """),
    (_REQUEST, "requests.get requests.head requests.options requests.api.get httpx.get httpx.head"),
    (_REQUEST, "feedparser.parse socket.gethostbyname"),
    (_REQUEST._replace(needs=Needs.READING_VERB), "requests.request httpx.request urllib3.request"),
    (_REQUEST._replace(needs=Needs.NO_TARGET), "urllib.request.urlopen"),
    (_POST, _under("requests", "post put patch delete api.*") + " urllib.request.urlretrieve"),
    (_POST, _under("httpx", "post put patch delete")),
    (_COMMAND, "subprocess.run subprocess.check_output subprocess.getoutput"),
    (_COMMAND._replace(gives=Kind.STREAM), "os.popen"),
    (Does(Effect.WRITES, Kind.FOREIGN, SUBPROCESS_RUN), """
        subprocess.call subprocess.check_call subprocess.Popen os.system
    """),
    # Clients.
    (_opens(Kind.DATABASE)._replace(needs=Needs.NO_NEW_FILE), "sqlite3.connect duckdb.connect"),
    (_opens(Kind.DATABASE), " ".join(f"{driver}.connect" for driver in """
        psycopg psycopg2 pymysql MySQLdb mysql.connector pyodbc pymssql cx_Oracle oracledb
        pg8000 ibm_db snowflake.connector trino.dbapi prestodb.dbapi redshift_connector vertica_python
        pyathena databricks.sql jaydebeapi teradatasql impala.dbapi
    """.split()) + " clickhouse_connect.get_client"),
    (_opens(Kind.CLIENT), """
        pymongo.MongoClient ftplib.FTP* smtplib.SMTP smtplib.SMTP_SSL imaplib.IMAP4* socket.create_connection
        weaviate.connect*
    """),
    (Does(Effect.CONNECTS, Kind.CLOUD, "cloud client is made"), """
        boto3.client boto3.resource boto3.Session boto3.session.Session google.cloud.*Client
        google.cloud.*Client.from_* azure.*Client azure.*Client.from_*
    """),
    (Does(Effect.CONNECTS, Kind.CLIENT, "cloud client is made"), """
        googleapiclient.discovery.build google.auth.default gspread.authorize gspread.service_account*
    """),
    (_client(Kind.HTTP), "requests.Session requests.session httpx.Client urllib3.PoolManager"),
    (_client(Kind.DATABASE), "sqlalchemy.*create_engine clickhouse_driver.Client"),
    (_client(Kind.CLIENT), """
        redis.*Redis redis.*from_url minio.Minio openai.*OpenAI anthropic.Anthropic
        elasticsearch.Elasticsearch opensearchpy.OpenSearch docker.from_env s3fs.S3FileSystem
        gcsfs.GCSFileSystem slack_sdk.*WebClient slack.WebClient github.Github mlflow.*MlflowClient
        paramiko.SSHClient qdrant_client.QdrantClient weaviate.Client pinecone.Pinecone cohere.Client
        groq.Groq geopy.geocoders.* langchain_openai.[A-Z]* neo4j.GraphDatabase.driver
        influxdb_client.InfluxDBClient simple_salesforce.Salesforce twilio.rest.Client
        sendgrid.SendGridAPIClient google.genai.Client datagouv.Client
    """),
    (Does(Effect.CONNECTS, Kind.MAIL), "emails.html emails.Message"),
    (_client(Kind.HOOK), "airflow.*Hook"),
    (Does(Effect.READS, Kind.CONNECTION), """
        airflow.*Hook.get_connection airflow.Connection.get airflow.Connection.get_connection_from_secrets
    """),
    (Does(Effect.READS), "airflow.Variable.get"),
    (Does(Effect.READS, Kind.FOREIGN, "query of Airflow's database is run"), """
        airflow.DagRun.find airflow.XCom.get_* airflow.Pool.get_* airflow.DagModel.get_*
    """),
    (Does(Effect.CONNECTS, Kind.CLIENT, "pool of connections is opened"), """
        psycopg2.pool.*ConnectionPool psycopg_pool.ConnectionPool mysql.connector.pooling.MySQLConnectionPool
        oracledb.create_pool cx_Oracle.SessionPool
    """),
    # Slow in themselves.
    (_slow("pause is made", "wait in a sensor, or remove it"), "time.sleep"),
    (_slow("call loads every app", "call it at the top of each task that uses Django"), "django.setup"),
    (_slow("call loads every integration", "pass `auto_enabling_integrations=False`"), """
        sentry_sdk.init
    """),
    (_slow("call checks for a download", "put the data in the image"), "nltk.download"),
    # These are shared with code that is not handed them: Airflow's own, or the rest of the process.
    (Does(Effect.WRITES, Kind.DATABASE, "client is made", costly=False), "airflow.Session"),
    (_QUERY._replace(gives=Kind.CURSOR), "duckdb.sql duckdb.execute duckdb.query"),
    (Does(Effect.WRITES, Kind.FOREIGN, "connection is opened"), """
        mongoengine.connect pymilvus.connections.connect elasticsearch_dsl.connections.create_connection
    """),
)  # fmt: skip

#: The methods by which Python's own containers change.
MUTATORS = frozenset("""
    append extend insert remove pop popitem clear update setdefault add discard sort reverse
""".split())  # fmt: skip

_OF_DATA: _Rows = (
    (_TEXT, """
        strip lstrip rstrip lower upper title capitalize casefold startswith endswith removeprefix
        removesuffix format format_map join encode decode zfill ljust rjust center isdigit isalpha isalnum
        isnumeric islower isupper translate index strftime isoformat weekday total_seconds timestamp
        astimezone date hexdigest digest group substitute safe_substitute geturl
    """),
    (_PURE, """
        split rsplit splitlines partition rpartition groups groupdict union intersection difference issubset
        keys items values
    """),
    (_PART, "get"),
    (Does(Effect.PURE, needs=Needs.NO_TARGET), "copy json"),
    (_TEXT._replace(needs=Needs.TWO_ARGUMENTS), "replace"),
    (_CHANGES, " ".join(sorted(MUTATORS))),
)  # fmt: skip
_OF_CLIENTS: _Rows = (
    (_CHANGES, "close dispose mount cwd quit starttls"),
    (Does(Effect.CONNECTS, None, changes=True), "login"),
)
#: A session keeps the cookies that each answer sets.
_OF_HTTP: _Rows = (
    (_REQUEST._replace(changes=True), "get head options"),
    (_REQUEST._replace(needs=Needs.READING_VERB, changes=True), "request"),
    (_POST._replace(changes=True), "post put patch delete"),
)
_OF_TEXT: _Rows = (
    (
        _TEXT,
        """
        replace count find rfind match search fullmatch sub localize subtract in_timezone in_tz start_of
        end_of to_*_string time render quantize
    """,
    ),
    (_PURE, "findall most_common check_returncode"),
)
_LOGS = (Does(Effect.LOGS), "debug info warning warn error exception critical")
_METHODS: dict[Kind | None, _Rows] = {
    # Of an object whose kind source does not show, only names that the standard library's own types have.
    None: (*_OF_DATA, _LOGS, (_ADVANCES, "read readline readlines"), (_FILE, "read_text read_bytes")),
    Kind.TEXT: (*_OF_TEXT, (_TEXT, "add"), *_OF_DATA),
    Kind.DATA: (*_OF_TEXT, *_OF_DATA),
    Kind.GRAPH: ((DECLARES, """
        expand expand_kwargs partial override set_upstream set_downstream as_setup as_teardown map zip concat
        task add_task add_tasks add get_task
    """),),
    # Columns, windows and models find the session by themselves, so other code may rely on it unseen.
    Kind.SPARK: (
        (Does(Effect.PURE, Kind.SPARK), "appName master config enableHiveSupport remote"),
        (Does(Effect.CONNECTS, Kind.FOREIGN, "Spark session is started", is_guess=True), "getOrCreate"),
    ),
    Kind.STREAM: ((_ADVANCES, "read readline readlines seek close"), (_PURE, "getvalue")),
    Kind.PATH: (
        (_PATH, "joinpath with_name with_suffix with_stem relative_to"),
        (Does(Effect.ENVIRONMENT, Kind.PATH), "resolve absolute expanduser"),
        (_PURE, "as_posix as_uri"),
        (_FILE, "read_text read_bytes"),
        (_OPEN, "open"),
        (_LISTING, "exists is_file is_dir stat"),
        (Does(Effect.READS, Kind.STREAM), "glob rglob iterdir"),
    ),
    Kind.FRAME: (
        (_FRAME._replace(is_view=True), "reshape transpose squeeze to_numpy to_frame head tail get"),
        (_FRAME, """
            set_index reset_index drop drop_duplicates dropna fillna rename astype assign merge join groupby
            agg sort_values sort_index query filter select with_columns pivot pivot_table melt explode flatten
            copy isin isna notna isnull notnull unique nunique value_counts count size sum mean min max median
            std quantile round abs cumsum first last all any where between replace map apply to_pandas to_crs
            strip lower upper contains split strftime idxmax idxmin dot
        """),
        (_PURE, "to_dict to_dicts to_list tolist to_records item items keys iterrows itertuples"),
        (Does(Effect.PURE, needs=Needs.NO_TARGET), "to_csv to_json to_string to_html to_markdown"),
        (_CHANGES, "insert pop update sort"),
    ),
    Kind.LOGGER: (
        _LOGS,
        (Does(Effect.LOGS), "log fatal success trace"),
        (Does(Effect.PURE, Kind.LOGGER), "getChild bind"),
    ),
    Kind.THREADS: ((Does(Effect.WRITES, Kind.THREADS), "*"),),
    Kind.RESPONSE: (
        (_PARSED, "json text raise_for_status getcode"),
        (_ADVANCES, "read close"),
        (_ADVANCES._replace(gives=Kind.STREAM), "iter_content iter_lines iter_bytes iter_text"),
    ),
    Kind.MAIL: ((UNKNOWN_REQUEST._replace(gives=Kind.RESPONSE), "send"),),
    Kind.CONNECTION: (
        (_TEXT._replace(is_secret=True), "get_uri get_password get_extra to_dict as_json"),
        (_client(Kind.HOOK), "get_hook"),
    ),
    Kind.HTTP: (*_OF_HTTP, *_OF_CLIENTS),
    Kind.DATABASE: (
        (_opens(Kind.DATABASE), "connect raw_connection"),
        (_opens(Kind.CURSOR, costly=False), "cursor"),
        (_QUERY._replace(gives=Kind.CURSOR), "execute query sql"),
        *_OF_CLIENTS,
    ),
    Kind.CURSOR: (
        (_QUERY._replace(gives=Kind.CURSOR, changes=True), "execute"),
        (_FETCH._replace(costly=False, changes=True), "fetchone fetchall fetchmany scalar first all one"),
        (_FETCH._replace(gives=Kind.FRAME, costly=False, changes=True), "df fetchdf fetch_pandas_all"),
        (Does(Effect.PURE, Kind.CURSOR), "filter filter_by order_by limit scalars mappings"),
        *_OF_CLIENTS,
    ),
    Kind.HOOK: (
        (Does(Effect.READS, Kind.CONNECTION, "call does I/O"), "get_connection"),
        (_opens(Kind.DATABASE), "get_conn get_cursor get_sqlalchemy_engine"),
        (_opens(Kind.CLOUD), "get_client get_session get_bucket"),
        (_QUERY, "get_records get_first run"),
        (_QUERY._replace(gives=Kind.FRAME), "get_pandas_df get_df"),
        (_FETCH._replace(is_secret=True), "get_uri get_credentials"),
        (_FETCH, """
            list list_* read_key check_for_* exists *_exists get_values get_size
        """),
    ),
    Kind.CLOUD: (
        (_opens(Kind.CLOUD, costly=False), """
            client resource bucket blob dataset table collection Bucket Table
        """),
        (_opens(Kind.CLOUD), "get_bucket get_*_client"),
        (_QUERY._replace(gives=Kind.CLOUD), "query"),
        (_FETCH._replace(gives=Kind.FRAME), "to_dataframe"),
        (_FETCH._replace(is_secret=True), "get_credentials generate_presigned_* generate_signed_url"),
        (_FETCH, """
            get_* list_* describe_* head_* exists scan result download_as_* access_secret_version
        """),
        *_OF_CLIENTS,
    ),
    Kind.CLIENT: (
        (_opens(Kind.CLIENT), "get_database get_collection open open_by_key open_by_url worksheet"),
        (UNKNOWN_REQUEST._replace(gives=Kind.RESPONSE), "sendmail"),
        (_FETCH, """
            get mget hget hgetall smembers lrange exists find find_one count_documents distinct search nlst ls
            list_* get_all_records get_all_values
        """),
        *_OF_CLIENTS,
    ),
}  # fmt: skip


#: Methods that a client has no row for, but whose names say that they give the service's answer.
_ASKS = regex(
    r"(?:list|download|upload|put|post|send|publish|insert|update|delete|remove|load|read|write|execute|run"
    r"|query|search|fetch|invoke|paginate|commit|rollback|copy_|(?:get|head)_object|get_\w+_list$|create$|chat_)"
)
#: And those that give a live connection through it.
_OPENS_ANOTHER = ("begin", "getconn", "open_sftp", "get_paginator")


def unlisted_method_gives(name: str) -> Kind:
    """What a client's method gives if the table has no row for it. A foreign object may hold its login."""
    return Kind.DATABASE if name in _OPENS_ANOTHER else Kind.DATA if _ASKS.match(name) else Kind.FOREIGN


@cache
def function_does(name: str) -> Does | None:
    """What calling a dotted name does, in its canonical spelling."""
    return _lookup(name.partition(".")[0], name) if name else None


def names_with(effect: Effect) -> list[str]:
    return [name for does, names in _FUNCTIONS if does.effect is effect for name in names.split()]


@cache
def guess(name: str, *, is_heavy: bool) -> Does | None:
    """For a function that is not in the table: what its name suggests, which is enough for an unsafe fix."""
    last = name.rpartition(".")[2]
    if not name.startswith(("airflow.", "builtins.")) and _CONNECT_LIKE.search(last):
        return _opens(Kind.FOREIGN, costly=False)._replace(is_guess=True)
    return _OBJECT._replace(is_guess=True) if is_heavy and last[:1].isupper() else None


def method_does(receiver: Kind | None, name: str) -> Does | None:
    return _lookup(receiver, name) or (UNKNOWN_REQUEST if receiver in CLIENTS else None)


@cache
def _lookup(group: str | Kind | None, name: str) -> Does | None:
    rows = _functions().get(group, {}) if isinstance(group, str) else _methods(group)
    return rows.get(name) or next((does for each, does in rows.items() if _matches(name, each)), None)


def _matches(name: str, pattern: str) -> bool:
    """Whether a name matches a pattern of the table. The first test spares compiling most patterns."""
    if "*" not in pattern:
        return False
    pieces = (piece.partition("[")[0] for piece in pattern.replace("]", "*").split("*"))
    return all(piece in name for piece in pieces) and fnmatchcase(name, pattern)


@cache
def _methods(receiver: Kind | None) -> dict[str, Does]:
    return _by_name(_METHODS.get(receiver, ()))


def _by_name(rows: _Rows) -> dict[str, Does]:
    found: dict[str, Does] = {}
    for does, names in rows:
        for name in names.split():
            found.setdefault(name, does)
    return found


@cache
def _functions() -> dict[str, dict[str, Does]]:
    by_package: dict[str, dict[str, Does]] = {}
    for name, does in _by_name(_FUNCTIONS).items():
        by_package.setdefault(name.partition(".")[0], {})[name] = does
    return by_package
