"""What a piece of code takes from the world around it, and so which of a test's changes it may notice."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from functools import cached_property

from dagfix_codemods.analysis.effects.changed_by_tests import change_in_the_way, instrument_in_the_way
from dagfix_codemods.analysis.effects.environment import READS_ENVIRONMENT, environment_key
from dagfix_codemods.analysis.effects.execution import calls_made, effects_of, functions_reached, lookups_made
from dagfix_codemods.analysis.effects.lookups import direct_lookup
from dagfix_codemods.analysis.effects.suite_changes import ENVIRONMENT, STORED_DATA, Change
from dagfix_codemods.analysis.index.calls import last_name, lineage
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.uses.supplied_values import importing_makes
from dagfix_codemods.analysis.uses.temporary_patches import WORKING_FOLDER
from dagfix_codemods.analysis.uses.unknown_tools import NETWORK
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.causes import Cause
from dagfix_codemods.libraries.calls import Effect
from dagfix_codemods.libraries.import_costs import is_measured, measured_parts
from dagfix_codemods.libraries.packages import is_known_package, is_standard
from dagfix_codemods.model import Refusal
from dagfix_codemods.regex import regex

#: The parts of Airflow that no look-up goes through.
_BESIDE_LOOKUPS = regex(
    r"airflow\.(?:\w+(?:Operator|Sensor|Notifier|Trigger|Exception)\b|(?!BaseHook)\w+Hook(?!\.get_connection)\b"
    r"|(?:DAG|DagBag|DagRun|DagModel|TaskInstance|XCom|task|dag|operators|sensors|decorators)\b"
    r"|utils\.(?:email|dates|timezone)\b|providers\.(?!.*secrets)|.*get_current_context$)"
)
_CLOCKS = ("datetime.", "time.", "pendulum.")
#: The parts of the standard library on which the result of a request or a read does not depend.
_BESIDE_IO = (
    *("time.sleep", "builtins.print", "smtplib.", "logging.", "random.", "uuid.", "datetime."),
    *("sys.argv", "sys.exit", "sys.path", "sys.modules", "sys.stdout", "sys.stderr"),
)
#: Nor does a look-up depend on these, though it does use the environment, JSON, regular expressions and more.
_BESIDE_DATABASE = (
    *(
        "builtins.open",
        "os.path.",
        "os.listdir",
        "os.makedirs",
        "os.remove",
        "os.system",
        "pathlib.",
        "shutil.",
    ),
    *("glob.", "tempfile.", "csv.", "zipfile.", "urllib.request.", "ftplib."),
)
#: `supplied_values` judges these, where they are set for part of the run.
_SUPPLIED = ("AIRFLOW_VAR_", "AIRFLOW_CONN_")


@remembered
def changed_by_test(module: Module, code: ast.AST) -> Refusal | None:
    """Why code cannot run later than it does: a test may change what it depends on, or measure it."""
    loaded = importing_makes(Site(module, code))
    return _refusal(module, code, loaded) or _measured(module, code, loaded)


def _measured(module: Module, code: ast.AST, loaded: list[Module]) -> Refusal | None:
    places = (instrument_in_the_way(each, logs=Effect.LOGS in effects_of(module, code)) for each in loaded)
    place = next(filter(None, places), None)
    reason = f"{place} may measure the code under test or read its output, and so notice when this runs"
    return Refusal(Cause.PATCHED, reason, "move it by hand, and run that test") if place else None


def changed_between_calls(module: Module, code: ast.AST) -> Refusal | None:
    """Why the result of code in a function cannot be kept for its next call, which a test may make."""
    return _refusal(module, code, [module])


def _refusal(module: Module, code: ast.AST, loaded: list[Module]) -> Refusal | None:
    needs = Dependence(module, [code])
    changes = (
        change_in_the_way(each, lambda _, change: needs.notices(change), reads_data=needs.reads_data)
        for each in loaded
    )
    change = next(filter(None, changes), None)
    if change is None:
        return None
    reason = f"{change.seen_from(module)} changes what it may depend on, for only part of the test run"
    return Refusal(Cause.PATCHED, reason, "make that change once for all tests, at the top of conftest.py")


def _names_read(pieces: list[Site]) -> list[Site]:
    """Each name or dotted name that some code reads, itself or through the project's functions."""
    called = [Site(module, line) for module, function in functions_reached(pieces) for line in function.body]
    nodes = (Site(module, node) for module, piece in (*pieces, *called) for node in running(piece))
    return [site for site in nodes if isinstance(site.node, (ast.Name, ast.Attribute))]


def may_load(names: Iterable[str], target: str) -> bool:
    """Whether importing any of these dotted names may load the package that a target is in."""
    package = _package(target)
    return any(
        not is_measured(name) or package in map(_package, (name, *measured_parts(name))) for name in names
    )


def is_outside(module: Module, change: Change) -> bool:
    """Whether a change is of something in a known package, and not of an object that the test names."""
    target = change.target
    return not change.home and (target.startswith("airflow.") or is_known_package(target, module.settings))


def _package(name: str) -> str:
    return name.partition(".")[0]


class Dependence:
    """What some statements or expressions of one file depend on."""

    def __init__(self, module: Module, code: Sequence[ast.AST]) -> None:
        self._module, self._code = module, code

    @cached_property
    def reads(self) -> list[Site]:
        return _names_read([Site(self._module, piece) for piece in self._code])

    @cached_property
    def _calls(self) -> list[Site]:
        return [call for piece in self._code for call in calls_made(self._module, piece)]

    @cached_property
    def _outside(self) -> set[str]:
        """The whole dotted names that it reads from other packages, and its classes' bases there."""
        whole = (site for site in self.reads if type(site.module.parents[site.node]) is not ast.Attribute)
        classes = filter(None, (module.defined_as(node) for module, node in self.reads))
        bases = (b for each in classes if type(each.node) is ast.ClassDef for b in lineage(*each).outside)
        return {*(module.qualified(node) for module, node in whole), *bases} - {""}

    @cached_property
    def _effects(self) -> frozenset[Effect]:
        return frozenset[Effect]().union(*(effects_of(self._module, piece) for piece in self._code))

    @property
    def reads_data(self) -> bool:
        return Effect.READS in self._effects

    @property
    def asks_the_world(self) -> bool:
        """Whether it calls for the time, the environment or data, which a test can change with no patch."""
        return self._does_io or not self._effects.isdisjoint((Effect.CLOCK, Effect.ENVIRONMENT))

    @cached_property
    def _does_io(self) -> bool:
        return not self._effects.isdisjoint((Effect.READS, Effect.CONNECTS))

    @cached_property
    def _uses_airflow(self) -> bool:
        """Whether it may look something up, itself or through a hook."""
        return any(direct_lookup(*site) for site in self._calls) or (
            self._does_io and any(_package(name) == "airflow" for name in self._outside)
        )

    def notices(self, change: Change) -> bool:
        target = change.target
        if target == ENVIRONMENT:
            is_supplied = change.is_for_good and any(map(self._looks_up, change.keys))
            return is_supplied or any(map(self._notices_variable, change.keys))
        if target == STORED_DATA:
            return self.reads_data
        if target == NETWORK:
            return self._does_io
        if target == WORKING_FOLDER:
            return self._does_io or Effect.ENVIRONMENT in self._effects
        if is_outside(self._module, change):
            return self._notices_package(target)
        is_of_a_client = not change.home and _package(target) in map(_package, self._outside)
        return is_of_a_client or self._notices_name(change)

    def _looks_up(self, variable: str) -> bool:
        found = (each for piece in self._code for _, each in lookups_made(self._module, piece))
        return any(
            may_equal(variable, _SUPPLIED[each.is_connection] + each.key_text.upper()) for each in found
        )

    def _notices_variable(self, key: str) -> bool:
        reads = (site for site in self.reads if site.module.qualified(site.node) in READS_ENVIRONMENT)
        if any(may_equal(key, environment_key(*read)) for read in reads):
            return True
        if key.startswith(_SUPPLIED):
            return self._does_io and self._uses_airflow
        if self._uses_airflow and may_equal(key, f"AIRFLOW__SECRETS__{UNKNOWN}"):
            return True
        # A client or a command may read any variable, and so may `conf.get` or `Path.home`.
        return (self._does_io and not key.startswith("AIRFLOW")) or self._asks_a_library

    @cached_property
    def _asks_a_library(self) -> bool:
        """Whether it reads the environment through more than `os.environ` and `os.getenv`."""
        return any(
            (does := call_does(*site)) is not None
            and does.effect is Effect.ENVIRONMENT
            and not site.module.qualified(site.node.func).startswith(READS_ENVIRONMENT)
            for site in self._calls
        )

    def _notices_package(self, target: str) -> bool:
        package = _package(target)
        if any(may_equal(target, name) or f"{target}.".startswith(f"{name}.") for name in self._outside):
            return True
        if any(name.startswith(f"{target}.") for name in self._outside):
            return True
        if target.startswith("airflow.Connection") and not self._does_io:
            lookups = (direct_lookup(*site) for site in self._calls)
            return any(each.is_connection for each in lookups if each)
        if package == "airflow":
            is_beside = _BESIDE_LOOKUPS.match(target) and not (self._does_io and "Hook" in target)
            return self._uses_airflow and not is_beside
        if Effect.CLOCK in self._effects and target.startswith(_CLOCKS):
            return True
        if is_standard(target):
            if package == "subprocess":
                return any(name.startswith(("subprocess.", "os.popen")) for name in self._outside)
            may_use = self._does_io or (self._uses_airflow and not target.startswith(_BESIDE_DATABASE))
            return may_use and not target.startswith(_BESIDE_IO)
        libraries = [name for name in self._outside if not is_standard(name)]
        if not self._does_io:
            return package in map(_package, libraries)
        return self._uses_airflow or may_load(libraries, target)

    def _notices_name(self, change: Change) -> bool:
        """For one of the project's own objects, or one whose origin source does not show."""
        *owners, member = change.target.split(".")
        is_global = not owners and change.home not in ("", UNKNOWN)
        names = {
            last_name(node)
            for module, node in self.reads
            if not (is_global and type(node) is ast.Name and module.path != change.home)
            if not (owners and type(node) is ast.Attribute and module.qualified(node).startswith("airflow."))
        }
        if any(may_equal(member, name) for name in names):
            return True
        # A patch of a method that the project defines, and that this code does not name, is found later.
        is_later = not member.startswith("__") and self._module.project.defining(member)
        return not names.isdisjoint(owners) and not is_later
