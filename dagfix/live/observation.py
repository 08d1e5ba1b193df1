"""What the probe saw, as plain values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dagfix.probe.messages import FileResult, Inputs, Lookup, Parent

LOOKUPS = ("variable", "connection")
IO = ("network", "subprocess", "database", "file")


class Place(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that a file did while it was parsed."""

    #: "import", "call" (the CPU of a line, if it is no import statement), or one of LOOKUPS or IO.
    kind: str
    #: The module, key, host, program or file.
    subject: str
    #: The project's lines that led to it, from the DAG file to the line that did it.
    trace: tuple[Place, ...]
    #: Of an import or a call: its CPU. Of an import: its waiting too, and every package that it loaded.
    seconds: float = 0.0
    waited: float = 0.0
    packages: tuple[str, ...] = ()
    #: The dotted names of the outside function that the last line called.
    called: tuple[str, ...] = ()
    refused: bool = False


@dataclass(frozen=True, slots=True)
class LoadError:
    #: "error" (an exception), "timeout", "exit", "crash", "memory", "flood", or "probe" (our own fault).
    #: Once the file is imported: "serialize" or "store".
    kind: str
    message: str
    trace: tuple[Place, ...] = ()
    #: For `Hider.error`, through which the message must pass before it is shown.
    phrases: tuple[str, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return f"{self.message} (at {self.trace[-1]})" if self.trace else self.message


class Asked(NamedTuple):
    """A Variable or connection that was asked for, while parsing, rendering or running."""

    kind: str
    key: str
    supplied: bool
    #: Some look-up of it gave a default.
    default: bool
    placeholder: bool = False
    #: Airflow was told that there is no such Variable.
    missing: bool = False
    #: A template asked for it.
    rendered: bool = False

    @property
    def title(self) -> str:
        return self.kind.replace("variable", "Variable")


class Private(NamedTuple):
    """A source of values that are not in the project's code, and so may be secret."""

    #: "environment", or one of LOOKUPS or IO.
    kind: str
    key: str

    def title(self, shown_key: str) -> str:
        titles = {"variable": "Variable", "environment": "environment variable"}
        return f"{titles.get(self.kind, self.kind)} {shown_key}"


@dataclass(frozen=True, slots=True)
class FileObservation:
    path: str
    error: LoadError | None = None
    #: The CPU of the parse.
    seconds: float = 0.0
    events: tuple[Event, ...] = ()
    asked: tuple[Asked, ...] = ()
    #: By id: "fields", "reads" and "tasks" (each with "fields" and "reads"). Empty if not described.
    dags: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: Names that a function would not find, as "path:function:name", each with its line.
    unresolved: Mapping[str, int] = field(default_factory=dict)
    #: The Variables that the source of the loaded modules names: for each form of the look-up, a place.
    #: A form is its default and whether it decodes JSON, or "" where the source does not show that.
    keys: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: For each Variable, the forms in which it was asked for while parsing.
    forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The project's files that were opened for it or for the plugins, each with the content that it had.
    read: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    #: Of those, the modules whose import raised.
    raised: frozenset[str] = frozenset()
    #: The project's files that were opened in the checkout itself, and not in this version's copy.
    originals: frozenset[str] = frozenset()
    #: What was read from elsewhere, with its value where that is known.
    private: Mapping[Private, str] = field(default_factory=dict, repr=False)
    #: The attributes, classes and functions that `dags` names.
    names: tuple[str, ...] = field(default=(), repr=False)
    #: The time that the parse spent asleep or blocked.
    waited: float = 0.0
    #: From a measuring session. The CPU of the plugins and of this parse in a task's process.
    task_seconds: float = 0.0
    #: How many modules the parse loaded, and how many a task's process would.
    modules: int = 0
    task_modules: int = 0
    #: The objects that the parse added to Python's oldest generation. 0 if it set off a full collection.
    survivors: int = 0
    #: The CPU of a fixed piece of work, which tells how fast the machine was.
    control: float = 0.0
    #: The top-level names of the outside modules that the parse loaded.
    packages: tuple[str, ...] = ()
    #: The ids of the DAGs that appear in Airflow. Empty unless the tree was stored.
    stored: tuple[str, ...] = ()
    #: By DAG id, task id ("" for the DAG itself) and field: a digest of the serialized value.
    fingerprints: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict, repr=False)
    #: By DAG id: the roles that its `access_control` names.
    roles: Mapping[str, list[str]] = field(default_factory=dict, repr=False)
    #: The ids of the DAGs whose serialized form holds NaN or an infinity.
    not_json: tuple[str, ...] = ()
    #: The exceptions that were caught, and then logged or printed.
    caught: tuple[LoadError, ...] = ()

    @property
    def elapsed(self) -> float:
        """How long the parse takes on a machine with a core to spare."""
        return self.seconds + self.waited

    def got_further_than(self, other: FileObservation) -> bool:
        """Whether this try is the better one: it loaded where the other failed, or asked for more keys."""
        return other.error is not None and (self.error is None or len(self.asked) > len(other.asked))

    @classmethod
    def from_json(cls, path: str, data: FileResult, files: Mapping[str, bytes]) -> FileObservation:
        """Reads a file's result from the probe. `files` are those of the version that was loaded."""
        inputs = data.get("inputs") or Inputs(files={}, originals={}, private={}, names={})
        error = data.get("error", {}).copy()
        # Of a process that died, all that is known is how long it lived.
        waited = data.get("waited", error.pop("seconds", 0.0))
        return cls(
            path,
            LoadError(**_with_tuples(error)) if error else None,
            data.get("seconds", 0.0),
            tuple(Event(**_with_tuples(event)) for event in data.get("events", ())),
            tuple(_asked(name, how) for name, how in data.get("asked", {}).items()),
            data.get("dags", {}),
            data.get("unresolved", {}),
            data.get("keys", {}),
            data.get("forms", {}),
            read={name: files[name] for name in inputs["files"] if name in files},
            raised=frozenset(name for name, ran in inputs["files"].items() if not ran),
            originals=frozenset(inputs["originals"]),
            private={Private(*name.split(":", 1)): value for name, value in inputs["private"].items()},
            names=tuple(inputs["names"]),
            waited=waited,
            stored=tuple(data.get("stored", ())),
            fingerprints=data.get("fingerprints", {}),
            roles=data.get("roles", {}),
            not_json=tuple(data.get("not_json", ())),
            caught=tuple(LoadError(**_with_tuples(each)) for each in data.get("caught", ())),
            task_seconds=data.get("task_seconds", 0.0),
            modules=data.get("modules", 0),
            task_modules=data.get("task_modules", 0),
            survivors=data.get("survivors", 0),
            control=data.get("control", 0.0),
            packages=tuple(data.get("packages", ())),
        )


@dataclass(slots=True)
class Observation:
    """What the probe saw when one Airflow loaded one project."""

    #: The files that Airflow itself chose to import, after safe mode and .airflowignore.
    scanned: list[str] = field(default_factory=list)
    files: dict[str, FileObservation] = field(default_factory=dict)
    #: What loading the plugins folder did. Airflow does that once, not on every parse.
    plugins: FileObservation = field(default_factory=lambda: FileObservation("plugins"))
    #: From a measuring session.
    parent: Parent = field(default_factory=Parent)


def _asked(name: str, how: Lookup) -> Asked:
    kind, _, key = name.partition(":")
    return Asked(kind, key, **how)


def _with_tuples(data: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return {**fields, "trace": tuple(Place(*place) for place in data.get("trace", ()))}
