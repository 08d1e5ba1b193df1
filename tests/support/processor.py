"""Airflow's real DAG processor, on a SQLite database, for tests and benchmarks.

with Deployment(airflow_python(3), project / "dags").installed() as airflow:
    result = airflow.sweep()
"""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

MAIN = Path(__file__).with_name("processor_main.py")


def inherited_environment():
    """Ours, less what would change how Airflow or its Python behaves."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "PYTHON"))}


@dataclass
class Parse:
    #: Seconds of CPU in `DagBag.process_file`.
    cpu: float
    #: Of those, in full garbage collections.
    gc_cpu: float
    #: Those that the parse loaded, in order.
    modules: list[str]
    lookups: int
    dags: list[str]
    error: str
    #: All the CPU of the file's process, which also serializes the DAGs and, on 2, stores them.
    fork_cpu: float = 0.0


@dataclass
class Result:
    #: By path in the DAG folder: each parse of the file, in order.
    parses: dict[str, list[Parse]] = field(default_factory=dict)
    #: The modules that the parent held at the end.
    held: list[str] = field(default_factory=list)
    #: Of `start_tasks`: the CPU of loading the plugins.
    plugins_cpu: float = 0.0

    @property
    def files(self):
        """Each file's last parse, which from the second sweep on is the steady state."""
        return {path: parses[-1] for path, parses in self.parses.items()}


@dataclass(frozen=True)
class Deployment:
    python: str
    dags: Path
    #: By default, beside the DAG folder.
    plugins: Path | None = None
    #: Stored in the database. A connection is a dict of its columns.
    variables: Mapping = field(default_factory=dict)
    connections: Mapping = field(default_factory=dict)
    env: Mapping = field(default_factory=dict)

    @contextmanager
    def installed(self):
        with tempfile.TemporaryDirectory(prefix="airflow-") as home:
            airflow = Airflow(self, Path(home))
            airflow.create_database()
            yield airflow


class Airflow:
    """A deployment with a throw-away AIRFLOW_HOME."""

    def __init__(self, deployment, home):
        self.deployment, self.home, self.database = deployment, home, home / "airflow.db"
        self.env = {
            **inherited_environment(),
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{self.database}",
            "AIRFLOW__CORE__DAGS_FOLDER": str(deployment.dags),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(deployment.plugins or deployment.dags.parent / "plugins"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__FERNET_KEY": "",
            # These two are in wall time, and the machine may be busy.
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "600",
            "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "600",
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(home / "logs"),
            **{
                f"AIRFLOW__{section}__{key}": value
                for section in ("SCHEDULER", "DAG_PROCESSOR")
                for key, value in (("PARSING_PROCESSES", "1"), ("MIN_FILE_PROCESS_INTERVAL", "0"))
            },
            **deployment.env,
        }

    def run(self, *arguments, timeout=1800):
        """Airflow's Python with these arguments, such as `-m airflow dags list`. Returns its output."""
        done = subprocess.run(
            [self.deployment.python, *map(str, arguments)],
            env=self.env,
            cwd=self.env["AIRFLOW_HOME"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        if done.returncode:
            raise RuntimeError(f"Airflow failed:\n{done.stdout[-4000:]}")
        return done.stdout

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self.database)) as database, database:
            return database.execute(sql, parameters).fetchall()

    def create_database(self):
        """An empty database takes seconds to make, so each interpreter's is kept."""
        python = os.path.abspath(self.deployment.python)
        key = hashlib.sha256(f"{python} {os.lstat(python).st_mtime}".encode()).hexdigest()[:12]
        empty = user_cache_path("dagfix-tests", ensure_exists=True) / f"database-{key}"
        with FileLock(f"{empty}.lock"):
            if not empty.exists():
                Airflow(Deployment(python, self.home / "dags"), self.home).run(MAIN, "database")
                self.query("VACUUM INTO ?", str(empty))
                for file in self.home.glob("airflow.db*"):
                    file.unlink()
        shutil.copy(empty, self.database)
        for key, value in self.deployment.variables.items():
            text = value if isinstance(value, str) else json.dumps(value)
            self._insert("variable", key=key, val=text, is_encrypted=False)
        for conn_id, columns in self.deployment.connections.items():
            self._insert(
                "connection", conn_id=conn_id, is_encrypted=False, is_extra_encrypted=False, **columns
            )

    def _insert(self, table, **row):
        columns = ", ".join(f'"{name}"' for name in row)
        self.query(f"REPLACE INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", *row.values())

    def sweep(self, sweeps=2):
        """Run the DAG processor until it has parsed each file that many times."""
        return self._record("sweep", sweeps)

    def long_run(self, sweeps):
        """Like `sweep`, but those after the first are spaced over a cycle of the garbage collector."""
        return self._record("cycle", sweeps)

    def start_tasks(self, paths):
        """Parse each file as a task's process does: after the plugins, and with no pre-imports."""
        return self._record("start", *(self.deployment.dags / path for path in paths))

    def serialized_dags(self):
        """By id, as the processor last stored them."""
        rows = self.query("SELECT dag_id, data FROM serialized_dag ORDER BY last_updated")
        return {dag_id: json.loads(data)["dag"] for dag_id, data in rows}

    def _record(self, mode, *arguments):
        records = self.home / "records"
        records.write_text("")
        self.run(MAIN, mode, records, *arguments)
        result = Result()
        # With one parsing process, the record of a fork follows that of its parse.
        parse = None
        for record in map(json.loads, records.read_text().splitlines()):
            if path := record.pop("path", None):
                parse = Parse(**record)
                result.parses.setdefault(os.path.relpath(path, self.deployment.dags), []).append(parse)
            elif "fork_cpu" not in record:
                vars(result).update(record)
            elif parse:
                parse.fork_cpu, parse = record["fork_cpu"], None
        return result
