"""The JSON messages between the host and the probe. Both sides import this module."""

from __future__ import annotations

from typing import Any, List, Literal, Tuple, TypedDict, Union

#: Starts each line of the probe's, since a wrapper may print lines of its own.
MARK = "dagfix-probe "
#: The file that `dagfix preload` writes.
PRELOAD_PLUGIN = "dagfix_preload.py"
#: Paths in the project with their line numbers, outermost first.
Trace = List[Tuple[str, int]]


# From the host


class Setup(TypedDict):
    """The host's first message, which sets the probe up."""

    #: The project's settings, as AIRFLOW__* variables.
    config: dict[str, str]
    #: Be the DAG processor's parent, with no more loaded than it has, and measure sweeps.
    measuring: bool


class Blob(TypedDict):
    """A file's content, in base64. It is sent once, however many versions of a project hold it."""

    type: Literal["blob"]
    name: str
    content: str


class Placement(TypedDict):
    """Where a project stands in Airflow. Folders are relative to its root."""

    #: The entries of sys.path before a file's DAG folder, and after it.
    first: list[str]
    last: list[str]
    plugins: str
    #: None: an empty folder.
    working_folder: str | None


class Project(TypedDict):
    """One version of a project. `live.session.Tree` explains the keys."""

    name: str
    origin: str
    #: The name of the blob at each path.
    files: dict[str, str]
    dag_folders: list[str]
    variables: dict[str, str]
    connections: dict[str, str]
    only: list[str] | None
    absent: dict[str, list[str]]
    describe: bool
    placement: Placement
    store: bool
    diagnose: bool
    repeat: bool
    survey: bool


class Request(TypedDict):
    """Asks for these projects to be loaded. `live.session.Options` explains the keys."""

    type: Literal["observe"]
    projects: list[Project]
    #: `Tree.hold`, which is the same for all of them.
    hold: list[str]
    timeout: float
    jobs: int
    allow: list[str]
    memory: int
    seed: int | None


# What a file did. The classes of `live.observation` explain the keys.


class Event(TypedDict, total=False):
    kind: str
    subject: str
    trace: Trace
    seconds: float
    waited: float
    packages: list[str]
    called: list[str]
    refused: bool


class Lookup(TypedDict, total=False):
    supplied: bool
    default: bool
    placeholder: bool
    missing: bool
    rendered: bool


class Failure(TypedDict, total=False):
    kind: str
    message: str
    trace: Trace
    #: Text from installed code or from the probe, by which the host tells which parts of the message to show.
    phrases: list[str]
    #: How long a process lived that gave no result.
    seconds: float


class Inputs(TypedDict):
    #: The project's files that were opened. False: it is a module, and running it raised.
    files: dict[str, bool]
    #: The project's files that were opened in the checkout itself, which both sides share.
    originals: dict[str, None]
    #: By "kind:key", what was read from outside the project, with its value where that is known.
    private: dict[str, str]
    #: The names of the attributes, classes and functions that were described.
    names: dict[str, None]


class Survey(TypedDict):
    #: Each outside module that the parse asked for and had to load, with its file.
    imports: list[tuple[str, str | None]]
    #: By module: the project's line that set something which its import may have seen.
    set_first: dict[str, str]


class Refused(TypedDict):
    module: str
    reason: str


class Trial(TypedDict):
    """The modules that the processor's parent can hold, and those that it must not."""

    modules: list[str]
    refused: list[Refused]


class Collection(TypedDict):
    """A full garbage collection in a fork: its CPU, and the objects that it walks."""

    seconds: float
    objects: int
    #: Of those, the ones that Airflow has frozen, and that only a look-up makes up for.
    frozen: int


class Parent(TypedDict, total=False):
    """The process that a measured sweep's files were forked from."""

    modules: list[str]
    #: Its resident memory.
    bytes: int
    #: For a few files, the CPU of each of several parses.
    repeats: dict[str, list[float]]
    collection: Collection
    trial: Trial


class FileResult(TypedDict, total=False):
    error: Failure
    seconds: float
    waited: float
    task_seconds: float
    modules: int
    task_modules: int
    survivors: int
    control: float
    packages: list[str]
    survey: Survey
    #: Only in the result of the plugins.
    parent: Parent
    events: list[Event]
    #: By "variable:key" or "connection:id".
    asked: dict[str, Lookup]
    inputs: Inputs
    dags: dict[str, dict[str, Any]]
    unresolved: dict[str, int]
    keys: dict[str, dict[str, str]]
    forms: dict[str, list[str]]
    stored: list[str]
    fingerprints: dict[str, dict[str, dict[str, str]]]
    roles: dict[str, list[str]]
    not_json: list[str]
    caught: list[Failure]


# From the probe. `project` is an index into the request's projects.


class Ready(TypedDict):
    """The reply that Airflow is imported."""

    type: Literal["ready"]
    airflow: str
    #: From AIRFLOW_VAR_* and AIRFLOW_CONN_* in the interpreter's environment.
    variables: dict[str, str]
    connections: dict[str, str]


class Scanned(TypedDict):
    """The files that Airflow would import, and how many of them will be loaded."""

    type: Literal["scanned"]
    project: int
    paths: list[str]
    wanted: int


class FileDone(TypedDict):
    type: Literal["file"]
    project: int
    path: str
    result: FileResult


class ProjectDone(TypedDict):
    """What loading the plugins did, or else how the project's process failed."""

    type: Literal["project"]
    project: int
    plugins: FileResult | None
    failure: Failure | None


class Done(TypedDict):
    """The reply that ends the answer to a request."""

    type: Literal["done"]


class Fatal(TypedDict):
    """The reply that the probe cannot go on."""

    type: Literal["fatal"]
    failure: Failure


Reply = Union[Ready, Scanned, FileDone, ProjectDone, Done, Fatal]
