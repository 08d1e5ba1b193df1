"""Runs Airflow's real DAG processor and records each parse. `processor.py` starts it in Airflow's Python.

    python processor_main.py database
    python processor_main.py sweep RECORDS SWEEPS
    python processor_main.py cycle RECORDS SWEEPS
    python processor_main.py start RECORDS FILE...

A record is one line of JSON. Nothing here imports what the measured process would not import itself.
"""

import gc
import json
import os
import sys
import time
from datetime import timedelta
from importlib import import_module
from pathlib import Path

# This folder has an airflow.py of its own.
sys.path.remove(os.path.dirname(os.path.abspath(__file__)))
IS_2 = import_module("airflow").__version__.startswith("2.")
LOOKUPS = []


def record(**fields):
    with open(sys.argv[2], "a") as records:
        records.write(json.dumps(fields) + "\n")


def wrap(owner, name, wrapper):
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))


def dag_bags():
    return import_module("airflow.models.dagbag" if IS_2 else "airflow.dag_processing.dagbag")


def watch_parses():
    """Every look-up reaches the environment backend first, so it is counted there."""

    def look_up(original, *args, **kwargs):
        LOOKUPS.append(args)
        return original(*args, **kwargs)

    marks = []

    def mark_full_collection(phase, info):
        if info["generation"] == 2:
            marks.append(time.process_time())

    def parse(original, bag, filepath, *args, **kwargs):
        held, lookups, started = set(sys.modules), len(LOOKUPS), time.process_time()
        marks.clear()
        dags = original(bag, filepath, *args, **kwargs)
        record(
            cpu=time.process_time() - started,
            gc_cpu=sum(marks[1::2]) - sum(marks[::2]),
            path=str(filepath),
            modules=[name for name in list(sys.modules) if name not in held],
            lookups=len(LOOKUPS) - lookups,
            dags=sorted(dag.dag_id for dag in dags),
            error="\n".join(map(str, bag.import_errors.values())),
        )
        return dags

    backend = import_module("airflow.secrets.environment_variables").EnvironmentVariablesBackend
    wrap(backend, "get_variable", look_up)
    wrap(backend, "get_conn_value", look_up)
    wrap(dag_bags().DagBag, "process_file", parse)
    gc.callbacks.append(mark_full_collection)


def spread_over_a_cycle(manager_class, runs):
    """Makes the sweeps after the first stand for a long run, by spacing them over the collector's cycle.

    A full collection is due once the objects that have grown old since the last are a quarter of all, and
    a fork inherits that count. The parent gets there in hundreds of parses on 3, and in thousands on 2.
    So between sweeps it ages as many objects as the sweeps that are skipped would have.
    """
    parent, limit = os.getpid(), "_max_runs" if IS_2 else "max_runs"
    aged = due_at = 0

    def count_aged(phase, info):
        nonlocal aged
        if info["generation"] == 1 and os.getpid() == parent:
            if phase == "start":
                aged += len(gc.get_objects(0)) + len(gc.get_objects(1))
            else:
                aged -= info["collected"]

    def is_done(original, manager):
        nonlocal due_at
        if not original(manager):
            return False
        if (done := getattr(manager, limit)) == runs:
            return True
        if done == 1:
            gc.collect()
            due_at = len(gc.get_objects()) / 4
            gc.callbacks.append(count_aged)
        while aged < due_at * (done - 0.5) / (runs - 1):
            # In small steps, as the parent does: a full collection also waits for eleven of these.
            ballast = [[] for _ in range(500)]
            gc.collect(1)
            del ballast
        setattr(manager, limit, done + 1)
        return False

    wrap(manager_class, "max_runs_reached", is_done)


def sweep(runs, is_cycle):
    def whole_fork(original, *args, **kwargs):
        try:
            return original(*args, **kwargs)
        finally:
            record(fork_cpu=time.process_time())

    watch_parses()
    processor = import_module("airflow.dag_processing.processor")
    manager_class = import_module("airflow.dag_processing.manager").DagFileProcessorManager
    if is_cycle:
        spread_over_a_cycle(manager_class, runs)
        runs = 1
    if IS_2:
        from airflow.jobs.dag_processor_job_runner import DagProcessorJobRunner
        from airflow.jobs.job import Job, run_job
        from airflow.providers_manager import ProvidersManager

        wrap(processor.DagFileProcessor, "process_file", whole_fork)
        # What `airflow dag-processor` does, which on 2 refuses SQLite.
        ProvidersManager().initialize_providers_configuration()
        manager = manager_class(
            dag_directory=os.environ["AIRFLOW__CORE__DAGS_FOLDER"],
            max_runs=runs,
            processor_timeout=timedelta(minutes=10),
            dag_ids=[],
            pickle_dags=False,
        )
        runner = DagProcessorJobRunner(job=Job(), processor=manager)
        run_job(job=runner.job, execute_callable=runner._execute)
    else:
        wrap(processor, "_parse_file", whole_fork)
        sys.argv[1:], arguments = ["dag-processor", "--num-runs", str(runs)], sys.argv[1:]
        parsed = import_module("airflow.cli.cli_parser").get_parser().parse_args()
        sys.argv[1:] = arguments
        parsed.func(parsed)
    record(held=list(sys.modules))


def start(paths):
    """A task's process holds Airflow and the plugins, and parses its DAG file once."""
    import_module("airflow.cli.commands.task_command" if IS_2 else "airflow.sdk.execution_time.task_runner")
    watch_parses()
    # On 3 a task's look-ups go through the API server. With none running, they go to the database.
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    started = time.process_time()
    import_module("airflow.plugins_manager").ensure_plugins_loaded()
    record(plugins_cpu=time.process_time() - started)
    import_module("airflow.settings").engine.dispose()
    for path in paths:
        if not (child := os.fork()):
            try:
                if IS_2:
                    dag_bags().DagBag(path, include_examples=False)
                else:
                    dag_bags().BundleDagBag(path, bundle_path=Path(os.environ["AIRFLOW__CORE__DAGS_FOLDER"]))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
    record(held=list(sys.modules))


if sys.argv[1] == "database":
    import_module("airflow.utils.db").initdb()
elif sys.argv[1] in ("sweep", "cycle"):
    sweep(int(sys.argv[3]), is_cycle=sys.argv[1] == "cycle")
else:
    start(sys.argv[3:])
