"""Follows tasks and DAGs through code, which may see a field unless each use is known to show none."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import filterfalse

from dagfix_codemods.airflow.context import STRUCTURE_ATTRIBUTES, TASK_FINDERS, TASK_LISTERS
from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR
from dagfix_codemods.analysis.dags.observers import may_see_tasks
from dagfix_codemods.analysis.index.calls import (
    callee,
    decorator_names,
    is_operator_class,
    is_self,
    is_super_call,
    last_name,
    operator_name,
    parameter,
    task_kind_of,
)
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.timing.callers import COMPUTED_ATTRIBUTE
from dagfix_codemods.analysis.timing.class_users import self_reads
from dagfix_codemods.analysis.timing.loading import policy_files
from dagfix_codemods.analysis.uses.project_tests import HARMLESS_METHODS, ProjectTest
from dagfix_codemods.analysis.uses.receivers import (
    attribute_reads,
    from_context,
    is_unresolved,
    unresolved_attributes,
)
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import MUTATORS, Effect
from dagfix_codemods.regex import regex

#: These learn a task's class or id, and no more.
_SEE_NO_FIELD = (
    *(f"builtins.{name}." for name in ("len", "bool", "isinstance", "type", "id", "hasattr", "callable")),
    *(f"builtins.{name}." for name in ("str", "repr", "print", "any", "all", "sum", "int")),
    *("re.", "logging.", "pytest.fail.", "pytest.skip.", "airflow.TaskInstance."),
)
#: These give the same tasks in another container.
_REGROUP = (
    *(f"builtins.{name}." for name in ("list", "tuple", "set", "frozenset", "dict", "iter", "next", "zip")),
    *(f"builtins.{name}." for name in ("sorted", "reversed", "enumerate", "filter", "min", "max")),
    *("itertools.", "collections."),
)
#: A test that reads one of these is judged by the field that becomes a template.
_FIELDS_BY_NAME = ("op_args", "op_kwargs", "templates_dict", "template_fields")
#: These take a task or a DAG to build or run the graph, or to set an attribute.
_BUILD = ("airflow.", "builtins.setattr")
_LINK = ("set_upstream", "set_downstream", "add_task", "add_tasks", "__init__", "execute", "skip")
ON_STRUCTURE = HARMLESS_METHODS.union(
    ("set_upstream", "set_downstream", "add_inlets", "add_outlets", "map", "zip", "concat"),
    ("as_setup", "as_teardown"),
)
#: The keyword by which an operator or a group of any package joins a DAG.
_JOINS_DAG = ("dag",)
#: A DagBag's ids are followed along with its DAGs.
_TAKE_AN_ID = ("os.path.", "pathlib.", "fnmatch.")
#: The members of any object that give all its attributes.
_GIVE_ALL = ("__dict__", "__getstate__", "__getattribute__", "__reduce__", "__reduce_ex__")
_TAKE_ANY_ATTRIBUTE = ("builtins.vars", "builtins.getattr", "inspect.getmembers", "operator.attrgetter")
_READ_WHOLE = ("vars(", "(vars,", "=vars)", "getmembers(", "attrgetter(", "__dict__", "__getstate__")
_FINDERS = (*TASK_FINDERS, *(name for name in TASK_LISTERS if not name.endswith(("task", "task_group"))))
_POLICY = "task_policy"
_FINDS_TASKS = regex(rf"\.(?:{'|'.join(_FINDERS)})\b(?![.\w]* import)")
_OF_CONTAINERS = frozenset({*dir(dict), *dir(list), *dir(set), *dir(str)}) - {"format", "format_map"}


class _Held(Enum):
    #: A task in a test.
    TASK = auto()
    #: A task in other code, which may also link it to others.
    FOUND = auto()
    #: A DAG or a task of which each member that is read by name is judged by that name.
    OWNER = auto()


def use_beyond_structure(test: ProjectTest, module: Module) -> Site | None:
    """Where a test does something with one of a module's tasks that may show any of its fields."""
    tasks = [*test.select(_task_sources), *_named(test, module, _makes_task)]
    dags = [*test.select(_dag_sources), *_named(test, module, _makes_dag)]
    starts = [*(At(*each, _Held.TASK) for each in tasks), *(At(*each, _Held.OWNER) for each in dags)]
    return next(trace(starts, partial(_advance, test.modules, module)), None)


@remembered
def use_of_found_task(module: Module) -> Site | None:
    """Where code other than a test finds one of a module's tasks, and may then see any of its fields."""
    project = module.project
    finders = [*project.search(_FINDS_TASKS, _FINDS_TASKS.search), *sorted(policy_files(project))]
    for user in project.live_modules(path for path in finders if may_see_tasks(project, path, module.path)):
        if starts := [At(user, each, _Held.FOUND) for each in _found_tasks(user)]:
            near = [user, *project.live_modules(sorted(project.imports.dependents(user.path)))]
            if site := next(trace(starts, partial(_advance, near, module)), None):
                return site
    dags = (read for symbol in _dag_names(module) for read in symbol.reads)
    return use_of_whole(module, (Site(module, read) for read in dags)) or read_of_whole(module, _any_dags)


def read_of_whole(module: Module, sources: Callable[[Module], Iterable[ast.expr]]) -> Site | None:
    """Where code other than a test takes any attribute, as `vars` does, of what these `sources` give."""
    project = module.project
    suspects = filterfalse(project.layout.is_test, project.search(_may_read_whole, _may_read_whole))
    for user in project.live_modules(path for path in suspects if may_see_tasks(project, path, module.path)):
        if site := project.fact(("reads whole", user.path, sources), partial(_read_of_whole, user, sources)):
            return site
    return None


def _may_read_whole(text: str) -> bool:
    return holds_any(text, _READ_WHOLE) or ("getattr(" in text and bool(COMPUTED_ATTRIBUTE.search(text)))


def _read_of_whole(user: Module, sources: Callable[[Module], Iterable[ast.expr]]) -> Site | None:
    if not _has_read_of_whole(user):
        return None
    project = user.project
    paths = filterfalse(project.layout.is_test, sorted(project.imports.dependents(user.path)))
    near = [user, *project.live_modules(paths)]
    starts = [At(home, each, _Held.OWNER) for home in near for each in sources(home)]
    return next((site for site in trace(starts, partial(_advance, near, user)) if _is_read_whole(site)), None)


@remembered
def _has_read_of_whole(module: Module) -> bool:
    """Whether a file takes any attribute of something that may be a task or a DAG. A cheap filter."""
    owners = [read.value for name in _GIVE_ALL for read in module.scopes.attributes.get(name, ())]
    for name in _TAKE_ANY_ATTRIBUTE:
        for call in module.calls_by_name.get(name, ()):
            if name == "operator.attrgetter":
                return True
            is_named = name == "builtins.getattr" and all(type(a) is ast.Constant for a in call.args[1:2])
            owners += () if is_named else call.args[:1]
    is_passed = any(
        steps(module, read)[0].to is To.ARGUMENT for read in module.scopes.unbound.get("vars", ())
    )
    return is_passed or any(is_unresolved(module, owner) for owner in owners)


def _is_read_whole(use: Site) -> bool:
    """Whether a use that may show any field is one of Python's own ways to list or pick attributes."""
    module, step = use.module, steps(*use)[0]
    if step.to is not To.ARGUMENT:
        return step.name in _GIVE_ALL
    call = step.node
    named = (getattr(call.func, "func", call.func), *call.args, *(each.value for each in call.keywords))
    return any(module.qualified(each) in _TAKE_ANY_ATTRIBUTE for each in named)


def _any_dags(module: Module) -> Iterator[ast.expr]:
    """What gives a DAG: the call that makes it, its name in another file, a DagBag, or a task's context."""
    yield from (call for call in module.scopes.calls if _makes_dag(module, call))
    for symbol in module.scopes.top.symbols.values():
        is_imported = symbol.reads and isinstance(symbol.bindings[0], ast.alias)
        found = module.definition(symbol.reads[0]) if is_imported else None
        yield from symbol.reads if found and found.symbol in _dag_names(found.module) else ()
    yield from (*_dag_sources(module), *from_context(module, "dag"))


def own_tasks(module: Module) -> Iterator[ast.expr]:
    """What gives a task but no search of a DAG: the call that makes it, its context, or its `self`."""
    yield from (call for call in module.scopes.calls if operator_name(module, call))
    yield from from_context(module, "task")
    for owner in module.scopes.of:
        if isinstance(owner, ast.ClassDef) and is_operator_class(module, owner):
            yield from (node for home, node in self_reads(module, owner) if home is module)


def _dag_names(module: Module) -> Iterator[Symbol]:
    """The names that a file binds to a `DAG(...)`."""
    for call in module.calls_by_name.get(DAG, ()):
        named = (step.node for step in steps(module, call) if step.to in (To.ASSIGNED, To.ENTERED))
        yield from filter(None, map(module.scopes.symbol_of.get, named))


def use_of_whole(module: Module, owners: Iterable[Site]) -> Site | None:
    """Where code may take all the fields of a task or a DAG at once, as `vars` does."""
    return next(trace([At(*each, _Held.OWNER) for each in owners], partial(_advance, [module], module)), None)


def may_show_fields(module: Module, step: Step) -> bool:
    """Whether a call into another package may read any field of a task that it is given."""
    return (
        not callee(module, step.node) and _given_to_call([module], module, module, step, _Held.FOUND) is None
    )


@remembered
def _found_tasks(module: Module) -> list[ast.expr]:
    """What gives a DAG's tasks or a task's relatives, and the task that a cluster policy is given."""
    found: list[ast.expr] = [
        read
        for name in _FINDERS
        for read in unresolved_attributes(module, name)
        if type(read.ctx) is ast.Load and not _is_own_attribute(module, read)
    ]
    policy = module.scopes.top.symbols.get(_POLICY)
    signatures = (each.args for each in (policy.bindings if policy else ()) if isinstance(each, Def))
    return [*found, *(read.node for each in signatures for read in reads_of_target(module, each, []))]


def _is_own_attribute(module: Module, read: ast.Attribute) -> bool:
    """Whether `self.tasks` is what the file stores there. A task in it is followed from its making."""
    stores = (each for each in module.scopes.attributes[read.attr] if type(each.ctx) is ast.Store)
    return is_self(module, read.value) and any(stores)


@remembered
def _dag_sources(module: Module) -> list[ast.expr]:
    return [read for name in ("dags", "get_dag") for read in unresolved_attributes(module, name)]


@remembered
def _task_sources(module: Module) -> list[ast.expr]:
    reads = (read for name in (*TASK_FINDERS, *TASK_LISTERS) for read in attribute_reads(module, name))
    return [read for read in reads if not isinstance(read, ast.Constant)]


def _named(test: ProjectTest, module: Module, makes: Callable[[Module, ast.Call], bool]) -> Iterable[Site]:
    """A test's reads of the names that a module gives its tasks, or its DAGs."""
    for name, symbol in module.scopes.top.symbols.items():
        binding = symbol.bindings[-1] if isinstance(symbol.bindings[0], ast.alias) else symbol.bindings[0]
        made = module.assigned_to(binding) or getattr(module.parents[binding], "context_expr", None)
        while isinstance(made, ast.Call) and last_name(made.func).startswith("expand"):
            made = getattr(made.func, "value", None)
        if isinstance(made, ast.Call) and makes(module, made):
            yield from (read for read in uses(module, symbol).reads if read.module in test.modules)
            yield from test.select(partial(_attributes_named, name))


def _makes_task(module: Module, call: ast.Call) -> bool:
    own = module.defined_as(call.func)
    return bool(operator_name(module, call) or (own and task_kind_of(*own)))


def _makes_dag(module: Module, call: ast.Call) -> bool:
    own = module.defined_as(call.func)
    is_decorated = own and isinstance(own.node, Def) and DAG_DECORATOR in decorator_names(*own)
    return bool(is_decorated) or module.qualified(call.func) == DAG


def _attributes_named(name: str, module: Module) -> list[ast.expr]:
    return [*unresolved_attributes(module, name)]


@remembered
def _arguments_given(module: Module) -> set[str]:
    """The keywords that a module and its helpers pass. A test that reads one sees that argument alone."""
    project = module.project
    near = project.live_modules([module.path, *sorted(project.imports.dependents(module.path))])
    return {each.arg for home in near for call in home.scopes.calls for each in call.keywords if each.arg}


def _advance(suite: list[Module], made_in: Module, at: At[_Held], step: Step) -> Iterable[At[_Held] | Site]:
    """Takes one step with a task, a container of tasks, or a method that finds them."""
    module = at.module
    holders: list[Site] | None
    match step:
        case Step(To.TESTED | To.KEY | To.OVERWRITTEN) | Step(To.UNKNOWN, ast.Assert()):
            return []
        case Step(To.ATTRIBUTE, _, str(name)):
            return [] if _is_known_attribute(made_in, name, at.held) else [at.site]
        case Step(To.METHOD, call, name) if name in _OF_CONTAINERS and name not in _GIVE_ALL:
            return [at.on(call)]
        case Step(To.METHOD, _, name):  # a test's is judged by its name, whatever it is called on
            is_known = name in ON_STRUCTURE or name in _FINDERS or at.held is not _Held.FOUND
            return [] if is_known and name not in _GIVE_ALL else [at.site]
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call()):
            holders = _given_to_call(suite, made_in, module, step, at.held)
        case Step(To.CALLED | To.ITEM | To.CONTAINER | To.UNPACKED | To.OPERAND, ast.expr() as result):
            return [] if isinstance(result, ast.JoinedStr) else [at.on(result)]
        case Step(To.ADDED, target):
            holders = reads_of_target(module, target, suite)
        case _:
            holders = next_holders(module, step, suite)
    return [at.site] if holders is None else [At(*each, at.held) for each in holders]


def _is_known_attribute(made_in: Module, name: str, held: _Held) -> bool:
    if held is _Held.OWNER:
        return UNKNOWN not in name and name not in _GIVE_ALL
    is_listed = name in STRUCTURE_ATTRIBUTES or name in (*TASK_FINDERS, *TASK_LISTERS)
    return is_listed or name in _arguments_given(made_in) or name in _FIELDS_BY_NAME


def _given_to_call(
    suite: list[Module], made_in: Module, module: Module, step: Step, held: _Held
) -> list[Site] | None:
    """What holds a task once it is passed to a call. None if the call may read its fields."""
    call, name = step.node, module.qualified(step.node.func)
    if name == "builtins.getattr" and step.name == 0:
        asked = possible_texts(module, call.args[1])
        return [] if all(_is_known_attribute(made_in, each, held) for each in asked) else None
    if target := callee(module, call):
        taking = parameter(target, step.name) if step.to is To.ARGUMENT and step.name is not None else None
        return reads_of_target(target.module, taking or target.function.args, suite)
    method = "" if name or not isinstance(call.func, ast.Attribute) else call.func.attr
    if f"{name}.".startswith(_SEE_NO_FIELD) or method.startswith(("assert", "subTest", "fail")):
        return []
    if held is not _Held.TASK and (name.startswith(_BUILD) or method in _LINK or is_super_call(call)):
        return []
    if (does := call_does(module, call)) and does.effect is Effect.LOGS:
        return []
    if held is _Held.OWNER and (
        step.name in _JOINS_DAG or _is_only_tried(module, call) or name.startswith(_TAKE_AN_ID)
    ):
        return []
    if f"{name}.".startswith(_REGROUP) or name == "pytest.param":
        keys = [each.value.args for each in call.keywords if isinstance(each.value, ast.Lambda)]
        keys += (each.args for each in call.args if isinstance(each, ast.Lambda))
        return [Site(module, call), *(read for key in keys for read in reads_of_target(module, key, []))]
    if name == "pytest.mark.parametrize" and isinstance(function := module.parents[call], ast.FunctionDef):
        return reads_of_target(module, function.args, suite)
    if method in MUTATORS:
        return reads_of_target(module, call.func.value, suite)
    if method in _OF_CONTAINERS:
        return [Site(module, call)]
    return [] if call in patch_targets(module) else None


def _is_only_tried(module: Module, call: ast.Call) -> bool:
    """Whether a call only shows that a DAG can be pickled or copied, since its result is dropped."""
    is_copy = module.qualified(call.func).endswith((".dumps", ".deepcopy"))
    return is_copy and isinstance(module.parents[call], (ast.Expr, ast.Assert))
