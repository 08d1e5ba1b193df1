"""Whether it is known that nothing evaluates an annotation, so that its names need not exist at run time."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import chain

from dagfix_codemods.analysis.effects.execution import calls_made
from dagfix_codemods.analysis.effects.handed_over import instance_escapes
from dagfix_codemods.analysis.effects.value_flow import carry, reads_of
from dagfix_codemods.analysis.index.annotations import Annotation, annotation_around, annotations_are_lazy
from dagfix_codemods.analysis.index.calls import (
    argument,
    callee,
    decorator_name,
    has_unpacked_arguments,
    last_name,
    parameter,
    passed_to,
    task_kind,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.project import Module, Site, mentions, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.class_users import class_users, relatives
from dagfix_codemods.analysis.timing.function_values import Caller, Role
from dagfix_codemods.analysis.timing.when import builds_graph
from dagfix_codemods.analysis.uses.project_tests import mentioned_by_test, tests_reaching
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddArgument
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.model import Refusal, Refused
from dagfix_codemods.regex import regex

#: Python's own ways to get at an annotation. Any other package is taken to use one of them.
_READS_ANNOTATIONS = (
    *("get_type_hints", "__annotations__", "get_annotations", "singledispatch"),
    *(".annotation", ".return_annotation"),
)
_DESCRIBERS = ("inspect.", "annotationlib.", "pydoc.", "builtins.help.")
_MAY_INSPECT = ("inspect", "annotationlib", "pydoc", "help(")
_SHOW_NO_ANNOTATION = (
    *(
        f"inspect.{name}"
        for name in ("is", "stack", "trace", "currentframe", "unwrap", "cleandoc", "Parameter.")
    ),
    *(
        f"inspect.get{name}"
        for name in ("source", "members", "module", "doc", "file", "frame", "outer", "mro")
    ),
    "pydoc.locate",
)
_GIVE_SIGNATURE = ("inspect.signature", "inspect.getfullargspec")
_TO_PARAMETERS = ("parameters", "values", "items", "get")
#: The members of a signature or a parameter that give only names, kinds and defaults.
_OF_NAMES = (
    *("keys", "name", "kind", "default", "empty", "bind", "bind_partial"),
    *("args", "varargs", "varkw", "defaults", "kwonlyargs", "kwonlydefaults"),
)
_TAKE_KEYS = tuple(f"builtins.{name}" for name in ("list", "set", "tuple", "sorted", "len"))
#: How a plugin or a policy, which imports no DAG file, gets at a task's function.
_TAKES_CALLABLE = regex(r"python_callable\b(?!\s*=[^=])")
#: The standard library's modules that look into a function, or pass it on to code that may.
_INTROSPECTS = ("typing.", "inspect.", "annotationlib.", "functools.", "types.", "builtins.setattr")
#: Methods of data frames and pools that only call the function that is their first argument.
_ONLY_CALLS = ("apply", "applymap", "map", "pipe", "agg", "aggregate", "starmap", "imap", "submit")
_PYTHON = "airflow.PythonOperator"
_MAPPINGS = ("builtins.dict", "typing.Dict")
_NO_MAPPINGS = (
    *("builtins.list", "builtins.tuple", "typing.List", "typing.Tuple", "typing.Optional", "numpy.ndarray"),
    *("pandas.DataFrame", "pandas.Series", "polars.DataFrame", "geopandas.GeoDataFrame", "pyarrow.Table"),
)
_GENERICS = ("builtins.", "typing.", "collections.")
_ADVICE = "drop the annotation, or use a plainer type"


def require_unread(module: Module, annotation: Annotation, read: ast.expr) -> None:
    """Raises Refused unless nothing evaluates the annotation, so that it can be left as text."""
    named = f"line {read.lineno} names it in an annotation"
    if reader := next(chain(_possible_readers(module, annotation), _inspectors(module)), None):
        raise Refused(Refusal(Cause.ANNOTATION_IS_READ, f"{named} that {reader} may read", _ADVICE))
    function = annotation.owner
    if module.settings.at_least(2, 7) or not isinstance(function, Def):
        return
    if builds_graph(module, function) or _task_makers(module, function):
        raise Refused(Refusal(Cause.OLD_AIRFLOW, f"{named}, which Airflow may evaluate before 2.7", _ADVICE))


def _possible_readers(module: Module, annotation: Annotation) -> Iterator[str]:
    node, owner = annotation
    if mentions(module, _READS_ANNOTATIONS):
        yield "this file"
    holder = module.scopes.scope(owner).node
    if isinstance(owner, ast.AnnAssign):
        yield from ["its class"] if isinstance(holder, ast.ClassDef) else ()
        return
    decorators = unknown_decorators(module, owner)
    if isinstance(holder, ast.ClassDef):
        decorators += (
            each for each in holder.decorator_list if not is_standard(decorator_name(module, each))
        )
        yield from ["its metaclass"] if holder.keywords else ()
        bases = relatives(module, holder).outside
        yield from (
            "its base class" for base in bases if not is_standard(base) and not base.startswith("airflow.")
        )
    for decorator in (getattr(each, "func", each) for each in decorators):
        if not _only_wraps(module.defined_as(decorator)):
            yield f"`@{ast.unparse(decorator)}`"
    users = class_users(module, holder) if isinstance(holder, ast.ClassDef) else ()
    handed_on = trace([At[Keys](*site, ()) for role, site in users if role is Role.ESCAPE], _follow_class)
    for role, site in chain(callers(module, owner), handed_on):
        if role is Role.ESCAPE and not _is_only_called(site, owner):
            yield _taker(site, module)
    instances = instance_escapes(module, holder) if isinstance(holder, ast.ClassDef) else ()
    yield from (_taker(site, module) for _, site in instances if not _is_plain_taker(site))
    # Unless it is told, a task infers multiple outputs from its return annotation.
    for maker in _inferring_makers(module, annotation):
        if not _stated_outputs(Site(module, node), maker):
            yield "`@task`" if maker.node in owner.decorator_list else "`task()`"


@remembered
def _inspectors(module: Module) -> list[str]:
    """The files that read annotations, and may get at this one's functions by an import or through a task."""
    project = module.project
    inspectors = project.containing(*_READS_ANNOTATIONS, *_MAY_INSPECT)
    if not inspectors:
        return []
    users = {module.path, *project.search(_TAKES_CALLABLE, _TAKES_CALLABLE.search)}
    near = (path for path in inspectors if any(project.imports.meet(path, user) for user in users))
    found = [m.path for m in project.live_modules(near) if mentions(m, _READS_ANNOTATIONS) or _inspections(m)]
    for test in tests_reaching(project, module.path, *_READS_ANNOTATIONS, *_MAY_INSPECT):
        if mentioned_by_test(project, test.path, *_READS_ANNOTATIONS) or test.select(_inspections):
            found.append(test.path)
    return found


@remembered
def _inspections(module: Module) -> list[ast.expr]:
    """The uses of Python's tools for describing a function, but for those known to show no annotation."""
    names = (
        node for node in module.outside_names(_DESCRIBERS) if type(module.parents[node]) is not ast.Attribute
    )
    return [
        node
        for node in names
        if not module.qualified(node).startswith(_SHOW_NO_ANNOTATION)
        and any(trace([At(module, node, None)], _follow_signature))
    ]


def _follow_signature(at: At[None], step: Step) -> Iterable[At[None] | bool]:
    """Takes one step with a signature, its parameters or one of them. True is a use that may show more."""
    module = at.module
    match step:
        case Step(To.ATTRIBUTE | To.METHOD, part, name):
            return [] if name in _OF_NAMES else [name not in _TO_PARAMETERS or at.on(part)]
        case Step(To.CALLED, ast.Call(func) as call):
            return [module.qualified(func) not in _GIVE_SIGNATURE or at.on(call)]
        case Step(To.ITEM, part):
            return [isinstance(at.node, ast.Call) or at.on(part)]
        case Step(To.TESTED, test):
            return [not isinstance(each, (ast.In, ast.NotIn)) for each in getattr(test, "ops", ())]
        case Step(To.ARGUMENT, ast.Call(func)) if last_name(at.node) == "parameters":
            return [
                module.qualified(func) not in _TAKE_KEYS
                and last_name(func) not in ("assertIn", "assertNotIn")
            ]
        case Step(To.LOOPED) if last_name(at.node) == "parameters":
            return []
        case Step(To.LOOPED, ast.Tuple([_, target])):  # the first is the name
            return [At(*each, None) for each in reads_of_target(module, target, [module])]
    holders = None if step.to is To.RETURNED else next_holders(module, step, [module])
    return [True] if holders is None else [At(*each, None) for each in holders]


def _taker(use: Site, viewer: Module) -> str:
    if passed := passed_to(*use):
        return f"`{ast.unparse(passed[0].func).partition('(')[0]}`"
    return f"whoever gets it at {use.seen_from(viewer)}"


def stated_outputs(module: Module, annotation: Annotation) -> list[AddArgument]:
    """For each task that is made of a function, the `multiple_outputs` that its return annotation gives."""
    returns = Site(module, annotation[0])
    return [
        edit for maker in _inferring_makers(module, annotation) if (edit := _stated_outputs(returns, maker))
    ]


def _inferring_makers(module: Module, annotation: Annotation) -> list[Site]:
    node, owner = annotation
    makers = _task_makers(module, owner) if isinstance(owner, Def) and node is owner.returns else []
    return [each for each in makers if not any(k.arg == "multiple_outputs" for k in _keywords(each.node))]


def _stated_outputs(returns: Site, maker: Site) -> AddArgument | None:
    """None unless the task is a plain one, and what it would infer is known."""
    (module, node), (home, made) = returns, maker
    is_plain = home.qualified(getattr(made, "func", made)) == "airflow.task"
    name = module.qualified(node.value if isinstance(node, ast.Subscript) else node)
    is_known = name in (*_MAPPINGS, *_NO_MAPPINGS) or isinstance(node, ast.BinOp)
    # Airflow reads the outermost wrapper's annotation, and infers nothing if it cannot evaluate it.
    decorators = module.parents[node].decorator_list
    if decorators[decorators.index(made) + 1 :] if made in decorators else decorators:
        return None
    if name in _MAPPINGS and not _surely_evaluates(module, node):
        return None
    if not (is_plain and is_known) or (isinstance(made, ast.Call) and has_unpacked_arguments(made)):
        return None
    return AddArgument(home.path, home.source.span(made), "multiple_outputs", str(name in _MAPPINGS))


def _surely_evaluates(module: Module, node: ast.expr) -> bool:
    """Whether `get_type_hints` can evaluate a part of an annotation, as its function is defined."""
    is_text = annotations_are_lazy(module)
    match node:
        case ast.Constant(value):
            return not isinstance(value, str)
        case ast.Tuple(parts) | ast.List(parts):
            return all(_surely_evaluates(module, part) for part in parts)
        case ast.Subscript(first, second) | ast.BinOp(first, _, second):
            # Others may be subscripted, or joined by `|`, only in the eyes of a type checker.
            types = [first] if isinstance(node, ast.Subscript) else [first, second]
            names = (module.qualified(each) for each in types if isinstance(each, (ast.Name, ast.Attribute)))
            works = not is_text or all(
                name.startswith(_GENERICS) or (name in _NO_MAPPINGS and types[1:]) for name in names
            )
            return works and _surely_evaluates(module, first) and _surely_evaluates(module, second)
        case ast.Name() | ast.Attribute() if module.qualified(node) or module.defined_as(node):
            symbols = filter(None, map(module.scopes.symbol_of.get, walk(node)))
            statements = (
                module.scopes.statement(binding) for symbol in symbols for binding in symbol.bindings
            )
            return all(each in module.tree.body and each.lineno < node.lineno for each in statements)
    return False


def _task_makers(module: Module, function: Def) -> list[Site]:
    """The `@task` decorators of a function, and the calls such as `task(function)` that it is passed to."""
    makers = [Site(module, each) for each in function.decorator_list if task_kind(module, each)]
    for role, site in callers(module, function):
        passed = passed_to(*site) if role is not Role.CALL and site.node is not function else None
        if passed and task_kind(site.module, passed[0].func):
            makers.append(Site(site.module, passed[0]))
    return makers


def _keywords(maker: ast.expr) -> list[ast.keyword]:
    """The keywords of both calls in `task(pool="small")(function)`."""
    return [*maker.keywords, *_keywords(maker.func)] if isinstance(maker, ast.Call) else []


def _follow_class(at: At[Keys], step: Step) -> Iterable[At[Keys] | Caller]:
    """Takes one step with a class. A `Caller` is code out of sight, which may take any of its methods."""
    module, node, keys = at
    if annotation_around(module, node) or step.to in (To.CALLED, To.TESTED):
        return []
    if not keys and step.to in (To.ATTRIBUTE, To.METHOD, To.OVERWRITTEN) and isinstance(step.name, str):
        # A method that is taken by its name is among that method's own callers.
        if step.name == "__name__" or not step.name.startswith("__"):
            return []
    elif step.to is To.RETURNED:
        takers = (each for each in callers(module, step.node) if each.role is not Role.HOOK)
        return [At(*each.site, keys) if each.role is Role.CALL else each for each in takers]
    elif (step.to, step.name) == (To.ARGUMENT, "op_kwargs") and keys and isinstance(keys[0], str):
        given = (
            argument(step.node, "python_callable") if module.qualified(step.node.func) == _PYTHON else None
        )
        target = given and callee(module, ast.Call(given, [], []))
        landing = target and parameter(target, keys[0])
        if target and landing and landing.arg == keys[0]:
            return [At(*read, keys[1:]) for read in reads_of(target.module, landing) or ()]
    carried = carry(at, step)
    return [Caller(Role.ESCAPE, at.site)] if carried is None else carried


def _is_only_called(use: Site, function: Def) -> bool:
    """Whether the code that a function, or its class, is handed to is known to call it, and do no more."""
    module, node = use
    if node is function:  # through its decorators, or by a name that is computed
        return bool(function.decorator_list)
    if isinstance(node, ast.Call) and module.defined_as(node.func):
        return True  # a call of it through its decorators, or of its class
    member = last_name(module.parents[node])
    if module.defined_as(node) and member and member != function.name and not member.startswith("__"):
        return True  # another member of its class is read
    return _is_plain_taker(use)


def _is_plain_taker(use: Site) -> bool:
    """Whether a value is passed to a call that is known to read no annotation of it."""
    module, passed = use.module, passed_to(*use)
    if passed is None:
        return False
    call, passed_as = passed
    if (name := module.qualified(call.func)) in ("builtins.isinstance", "builtins.issubclass"):
        return True
    if name.startswith("builtins."):
        return passed_as == ("key" if name not in ("builtins.map", "builtins.filter") else 0)
    if name:
        return is_standard(name) and not name.startswith(_INTROSPECTS)
    return isinstance(call.func, ast.Attribute) and last_name(call.func) in _ONLY_CALLS and passed_as == 0


def _only_wraps(decorator: Site | None) -> bool:
    """Whether a decorator is the project's own, and hands the function to nothing that may inspect it."""
    if decorator is None or mentions(decorator.module, _READS_ANNOTATIONS):
        return False
    module, definition = decorator
    used = (module.meanings(node) for node in walk(definition) if isinstance(node, ast.Name))
    outside = [meaning for meanings in used for meaning in meanings if isinstance(meaning, str)]
    made = (site.module.qualified(site.node.func) for s in definition.body for site in calls_made(module, s))
    return all(is_standard(name) or name.endswith("Exception") for name in (*outside, *filter(None, made)))
