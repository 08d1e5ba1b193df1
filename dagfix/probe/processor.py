"""Puts the probe in the state of the DAG processor's parent, so that a fork pays what Airflow's would."""

from __future__ import annotations

import contextlib
import gc
import logging
import os
import pathlib
import signal
from typing import Any, Iterable

from dagfix.probe import clock
from dagfix.probe.bytecode import watch_compiling
from dagfix.probe.database import metadata_file
from dagfix.probe.import_graph import watch_imports
from dagfix.probe.messages import PRELOAD_PLUGIN
from dagfix.probe.patching import around, first_of, load
from dagfix.probe.recording import Seen
from dagfix.probe.state import State, project_modules

#: By major version: what a task's process has loaded before it parses its DAG file.
TASK_MODULES = {2: ["airflow.cli.commands.task_command"], 3: ["airflow.sdk.execution_time.task_runner"]}
#: And what the processor has.
PROCESSOR_MODULES = {
    2: ["airflow.cli.commands.dag_processor_command"],
    3: ["airflow.cli.cli_parser", "airflow.cli.commands.dag_processor_command", "alembic.script"],
}
#: On 3 it answers look-ups through an API server of its own, which it builds for its first file.
API_MODULES = ["airflow.api_fastapi.execution_api.app", "airflow.api_fastapi.execution_api.routes", "a2wsgi"]


class Processor:
    pre_imports = True
    #: How many of the probe's objects Airflow 3 would have frozen, out of the garbage collector's reach.
    frozen = 0


def start_processor(config: dict[str, str]) -> None:
    major = min(State.major, 3)
    import_all(TASK_MODULES[major])
    load("airflow.providers_manager").ProvidersManager().initialize_providers_configuration()
    watch_imports()
    import_all(PROCESSOR_MODULES[major])
    if major > 2:
        # Airflow freezes its objects here. For its first look-up it then builds that server's routes: more
        # objects than it froze, and seconds of work. We do neither, which leaves a full collection about
        # as much to walk.
        import_all(API_MODULES[:1])
        gc.collect()
        Processor.frozen = len(gc.get_objects())
        import_all(API_MODULES[1:])
    watch_compiling()
    # Writing bytecode is part of compiling.
    around(load("importlib._bootstrap_external"), "_code_to_timestamp_pyc", free)
    around(first_of("airflow.dag_processing.dagbag:DagBag", "airflow.models.dagbag:DagBag"), "__init__", free)
    backend = load("airflow.secrets.environment_variables").EnvironmentVariablesBackend
    metastore = load("airflow.secrets.metastore").MetastoreBackend()
    around(backend, "get_variable", querying(metastore.get_variable))
    around(backend, "get_conn_value", querying(metastore.get_connection))
    load("sqlalchemy.orm").configure_mappers()
    if major > 2:
        # The parent makes the queries, so no fork pays for compiling them.
        metastore.get_variable("")
        metastore.get_connection("")
    names = (f"AIRFLOW__{section}__PARSING_PRE_IMPORT_MODULES" for section in ("DAG_PROCESSOR", "SCHEDULER"))
    setting = next((config[name] for name in names if name in config), "true")
    # 3.0.0 to 3.0.3 have no pre-imports.
    has_them = major == 2 or hasattr(load("airflow.dag_processing.processor"), "_pre_import_airflow_modules")
    Processor.pre_imports = has_them and setting.strip().lower() not in ("false", "f", "0")


def prepare_fork(path: str) -> None:
    """Does what Airflow's fork does before it parses, and drops the results.

    A fork pays for each page that it first writes to. Without this, a small parse would pay for too many.
    """
    with contextlib.suppress(Exception):
        if State.major == 2:
            engine = load("sqlalchemy").create_engine(f"sqlite:///{metadata_file()}")
            load("airflow.utils.orm_event_handlers").setup_event_handlers(engine)
            load("sqlalchemy.orm").sessionmaker(bind=engine)()
            open_log()
        else:
            processor = load("airflow.dag_processing.processor")
            processor.TypeAdapter(processor.ToDagProcessor)
            processor.check_dag_file_stability(path)


def open_log() -> None:
    """Starts a file's log as Airflow 2 does, but in the probe's own folder, whatever the settings say."""
    handler_class = load("airflow.utils.log.file_processor_handler").FileProcessorHandler
    handler = handler_class(os.path.join(State.home, "fork logs"), "{{ filename }}.log")
    handler.set_context(os.path.join(handler.dag_dir, "file"))
    log = logging.Logger("fork")
    log.addHandler(handler)
    with load("airflow.stats").Stats.timer():
        log.info("Started process %s", os.getpid())
    handler.close()


def free(original: Any, *args: Any, **kwargs: Any) -> Any:
    with clock.discounted():
        return original(*args, **kwargs)


def querying(query: Any) -> Any:
    """Makes the query that Airflow would for a look-up, for its cost: the probe answers from memory."""

    def look_up(original: Any, backend: Any, *args: Any, **kwargs: Any) -> Any:
        if Seen.counting:
            with contextlib.suppress(Exception):
                query(str([*args, *kwargs.values()][0]))
        return original(backend, *args, **kwargs)

    return look_up


def import_all(modules: Iterable[str]) -> None:
    for module in modules:
        # A DAG file's own import will fail in the same way, and be reported.
        with contextlib.suppress(Exception):
            load(module)


def overrides_a_pod() -> bool:
    """Whether a file of the project mentions `pod_override`.

    On 3 the parent deserializes each DAG, and loads the Kubernetes client for a pod in one.
    """
    paths = (path for path in State.project["files"] if path.endswith(".py"))
    return any(b"pod_override" in pathlib.Path(State.root, path).read_bytes() for path in paths)


def reach_steady_state(scanned: Iterable[str]) -> None:
    """Loads what the processor's parent holds after one sweep: pre-imports and preloaded modules."""
    # With no plugins folder, there are still those of installed packages.
    load("airflow.plugins_manager").ensure_plugins_loaded()
    load("airflow.settings").engine.dispose()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(max(120, int(State.request["timeout"])))
    for path in scanned if Processor.pre_imports else ():
        import_all(load("airflow.utils.file").iter_airflow_imports(path))
    if State.major > 2 and overrides_a_pod():
        import_all(["kubernetes.client.api_client", "kubernetes.client.models.v1_pod"])
    for module in project_modules():
        if module.__file__.endswith(f"/{PRELOAD_PLUGIN}"):
            module.preload()
    signal.alarm(0)
    # Or a full collection that is about due would land on every file.
    gc.collect()
