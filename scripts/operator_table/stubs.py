"""Stand-ins for the client libraries that providers import, so that none has to be installed."""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import importlib.metadata
import sys
from types import FrameType, ModuleType
from typing import Any

_OPERATOR_PACKAGES = ("providers", "contrib", "operators", "sensors", "hooks")
_VERSION = "99.0.0"


class Stub(type):
    """A class that can also be used as a module's constant, function, decorator or annotation."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or not _is_stub(cls):
            raise AttributeError(name)
        setattr(cls, name, _stub(name))
        return getattr(cls, name)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls if _is_stub(cls) else super().__call__(*args, **kwargs)

    def _itself(cls, _other: object) -> Any:
        return cls

    __getitem__ = __or__ = __ror__ = __add__ = __radd__ = _itself

    def __iter__(cls) -> Any:
        return iter(())


def _stub(name: str) -> Stub:
    return Stub(name, (Exception,) if name.endswith(("Error", "Exception")) else (), {"__module__": __name__})


def _is_stub(cls: type) -> bool:
    return cls.__module__ == __name__


class _StubModule(ModuleType):
    __version__ = _VERSION

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, _stub(name))
        return getattr(self, name)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> Any:
        # Airflow's own fallbacks between versions, and other libraries' optional imports, must still fail.
        if name.split(".")[0] == "airflow" or not _asked_by_a_provider():
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def _asked_by_a_provider() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame and "importlib" in frame.f_globals.get("__name__", ""):
        frame = frame.f_back
    importer = frame.f_globals.get("__name__", "") if frame else ""
    return importer.startswith(tuple(f"airflow.{package}." for package in _OPERATOR_PACKAGES))


def stub_missing_imports() -> None:
    sys.meta_path.append(_Finder())
    installed_version = importlib.metadata.version

    def version(distribution_name: str) -> str:
        try:
            return installed_version(distribution_name)
        except importlib.metadata.PackageNotFoundError:
            if "airflow" in distribution_name or not _asked_by_a_provider():
                raise
            return _VERSION

    importlib.metadata.version = version
