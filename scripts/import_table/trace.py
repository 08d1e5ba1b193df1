"""Imports everything that is installed, and writes what each module imports and its own CPU time.

It runs in the environment to be measured, so it needs only the standard library:

    python trace.py REPORT.json
"""

from __future__ import annotations

import builtins
import gc
import importlib
import inspect
import json
import os
import pkgutil
import sys
import sysconfig
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib import _bootstrap  # type: ignore[attr-defined]
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

#: What the DAG processor has imported before its first fork.
PROCESSOR = (
    *("airflow.dag_processing.manager", "airflow.dag_processing.processor", "airflow.models.dagbag"),
    *("airflow.serialization.serialized_objects", "airflow.jobs.dag_processor_job_runner"),
)
#: Packages whose modules are imported one by one, and how deep.
BY_MODULE = {
    "airflow.providers": 5,
    **dict.fromkeys(("airflow.operators", "airflow.sensors", "airflow.hooks", "airflow.decorators"), 1),
    **dict.fromkeys(("botocore", "googleapiclient", "google.api_core", "google.oauth2", "slack_sdk"), 1),
    **dict.fromkeys(("scipy", "sklearn", "matplotlib", "plotly", "statsmodels", "pyarrow", "lxml"), 1),
    **dict.fromkeys(("psycopg2", "selenium", "reportlab", "sqlalchemy.dialects", "dateutil"), 1),
    **dict.fromkeys(("google.auth", "django", "workalendar"), 2),
}
#: Written by getenv.c, if that is preloaded.
NATIVE_READS = "getenv.log"
PROVIDER_PARTS = {"hooks", "operators", "sensors", "transfers", "notifications", "secrets", "utils", "secret"}
NOT_LIBRARIES = {
    "test",
    "tests",
    "testing",
    "conftest",
    "setup",
    "docs",
    "examples",
    "example_dags",
    "pip",
    "cli",
}


class Tracer:
    """Also records the imports of modules that are loaded already, which `-X importtime` does not."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.imports: defaultdict[str, set[str]] = defaultdict(set)
        #: The environment variables that each module reads as it runs. See `watch_environment`.
        self.variables: defaultdict[str, set[str]] = defaultdict(set)
        self.native_reads = os.open(NATIVE_READS, os.O_RDONLY) if os.path.exists(NATIVE_READS) else None
        self.running = [""]
        self.since = time.process_time()

    def install(self) -> None:
        load, statement, by_name = _bootstrap._find_and_load, builtins.__import__, importlib.import_module

        def timed_load(name: str, importer: Any) -> Any:
            if name in sys.modules:
                return load(name, importer)
            self._charge()
            self.running.append(name)
            try:
                return load(name, importer)
            finally:
                self._charge()
                self.running.pop()

        def traced_statement(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            module = statement(name, globals, locals, fromlist, level)
            full = getattr(module, "__name__", name) if fromlist else name
            self.imports[self.running[-1]].update((full, *(f"{full}.{each}" for each in fromlist or ())))
            return module

        def traced_by_name(name: str, package: str | None = None) -> ModuleType:
            module = by_name(name, package)
            self.imports[self.running[-1]].add(getattr(module, "__name__", name))
            return module

        _bootstrap._find_and_load = timed_load
        builtins.__import__ = traced_statement  # type: ignore[assignment]
        importlib.import_module = traced_by_name

    def watch_environment(self) -> None:
        """Records each variable that is asked for. Listing them all counts as `*` and who does it."""
        kind: Any = type(os.environ)
        get, listing = kind.__getitem__, kind.__iter__

        def traced_get(environment: Any, key: str | bytes) -> Any:
            self.variables[self.running[-1]].add(os.fsdecode(key))
            return get(environment, key)

        def traced_listing(environment: Any) -> Any:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
                frame = frame.f_back
            self.variables[self.running[-1]].add(f"*{frame.f_globals.get('__name__')}")
            return listing(environment)

        kind.__getitem__, kind.__iter__ = traced_get, traced_listing

    def loaded_by(self, name: str) -> set[str]:
        found, todo = {name}, [name]
        for each in todo:
            fresh = {*self.imports.get(each, ()), each.rpartition(".")[0] or each} - found
            found |= fresh
            todo += fresh
        return found

    def _charge(self) -> None:
        while self.native_reads is not None and (names := os.read(self.native_reads, 1 << 20)):
            self.variables[self.running[-1]].update(os.fsdecode(names).split())
        now = time.process_time()
        self.seconds[self.running[-1]] += now - self.since
        self.since = now


def try_import(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit):
        return None


def children(folders: list[str]) -> Iterator[tuple[str, Path | None]]:
    """The public modules in some folders. A namespace package comes with its own folder."""
    for folder in map(Path, folders):
        modules = {each.name for each in pkgutil.iter_modules([str(folder)])}
        inner = {each.name for each in folder.glob("*") if each.is_dir() and any(each.rglob("*.py"))}
        for name in sorted(modules | inner):
            if name.isidentifier() and not name.startswith("_") and name not in NOT_LIBRARIES:
                yield name, None if name in modules else folder / name


def installed(folder: Path, prefix: str = "") -> Iterator[str]:
    """Each package, such as `pandas` and, through namespace packages, `google.cloud.bigquery`."""
    for name, namespace in children([str(folder)]):
        if namespace and prefix.count(".") < 2:
            yield from installed(namespace, f"{prefix}{name}.")
        elif not namespace:
            yield prefix + name


def import_below(name: str, depth: int) -> None:
    parts = name.split(".")
    if name.startswith("airflow.providers.") and len(parts) > 4 and PROVIDER_PARTS.isdisjoint(parts):
        return
    folders = getattr(try_import(name), "__path__", ()) if depth else try_import(name) and ()
    for child, _ in children(list(folders or ())):
        import_below(f"{name}.{child}", depth - 1)


def unloaded_submodules(tracer: Tracer, name: str, module: ModuleType) -> list[str]:
    """Those that importing a package leaves out. One with `__getattr__` may load them by itself."""
    names = vars(module)
    lazy = {*names.get("__all__", ())} if "__getattr__" in names else set()
    loaded = tracer.loaded_by(name) if "__path__" in names else set()
    inner = (child for child, _ in children(list(names.get("__path__", ()))) if child not in lazy)
    return [
        child
        for child in inner
        if f"{name}.{child}" not in loaded and isinstance(names.get(child, module), ModuleType)
    ]


def functions_of_keywords(module: ModuleType) -> list[str]:
    """The ordinary public functions that take `**kwargs` and no more, as one written for a task does."""
    flags = inspect.CO_VARARGS | inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    return sorted(
        name
        for name, value in vars(module).items()
        if type(value) is FunctionType and name == value.__qualname__ and not name.startswith("_")
        if not vars(value) and str(value.__module__).partition(".")[0] == module.__name__.partition(".")[0]
        if (code := value.__code__).co_flags & (flags | inspect.CO_VARKEYWORDS) == inspect.CO_VARKEYWORDS
        if not code.co_argcount + code.co_kwonlyargcount
    )


class Fetched(BaseException):
    """Not an `Exception`, which some constructors catch."""


def hooks_that_fetch() -> dict[str, bool]:
    """For each hook that can be built with made-up arguments, whether that fetches a connection."""

    def fetch(*_: object, **__: object) -> None:
        raise Fetched

    found = {}
    modules = [
        m for name, m in list(sys.modules.items()) if name.startswith("airflow.") and ".hooks." in name
    ]
    classes = {c for m in modules for c in vars(m).values() if isinstance(c, type) and "Hook" in c.__name__}
    for base in {base for hook in classes for base in hook.__mro__ if base.__name__ == "BaseHook"}:
        base.get_connection = fetch  # type: ignore[attr-defined]
    for hook in classes:
        with suppress(Exception):
            parameters = inspect.signature(hook).parameters.values()
            named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
            try:
                hook(**{p.name: "x" for p in named if p.default is p.empty or p.name.endswith("conn_id")})
                found[hook.__name__] = False
            except Fetched:
                found[hook.__name__] = True
    return found


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise OSError("no network while imports are measured")


def main(report: Path) -> None:
    sys.addaudithook(refuse_network)
    warnings.simplefilter("ignore")
    gc.disable()  # a collection would be charged to whichever module is loading
    tracer = Tracer()
    tracer.install()
    tracer.watch_environment()
    for name in PROCESSOR:
        try_import(name)
    held = sorted(sys.modules)
    packages = list(filter(try_import, installed(Path(sysconfig.get_path("purelib")))))
    # A package that imports none of its own modules shows its cost only through them.
    hollow = [
        name
        for name in packages
        if not any(
            each.startswith(f"{name}.") and "._" not in each and "version" not in each
            for each in tracer.imports[name]
        )
    ]
    for name, depth in (dict.fromkeys(hollow, 1) | BY_MODULE).items():
        import_below(name, depth)
    loaded = {name: module for name, module in sys.modules.items() if isinstance(module, ModuleType)}
    modules = {
        name: [tracer.seconds[name] * 1000, sorted(tracer.imports[name] & loaded.keys())] for name in loaded
    }
    # Code seldom reads deeper than this through attributes, except in Google's namespace.
    shallow = [
        name
        for name, module in loaded.items()
        if name.count(".") < 2 + name.startswith("google.") and not name.startswith("airflow")
        if type(module) is ModuleType
    ]
    document = {
        "airflow": sys.modules["airflow"].__version__,
        "held": held,
        "packages": [name for name in packages if not name.startswith("airflow")],
        "modules": modules,
        "submodules": {name: unloaded_submodules(tracer, name, loaded[name]) for name in shallow},
        "functions": {name: functions_of_keywords(loaded[name]) for name in shallow},
        "variables": {name: sorted(names) for name, names in tracer.variables.items()},
        "hooks": hooks_that_fetch(),
    }
    report.write_text(json.dumps(document))
    os._exit(0)  # some packages start threads that never end


if __name__ == "__main__":
    main(Path(sys.argv[1]))
