"""Code that may take `email` back from a task or its DAG, and expect a list."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse

from dagfix_codemods.airflow.context import DATA_MEMBERS, OBJECT_KEYS, RUN_DETAILS, STRUCTURE_ATTRIBUTES
from dagfix_codemods.analysis.dags.observers import may_see_tasks, observers
from dagfix_codemods.analysis.effects.value_flow import carry, carry_object, reads_of
from dagfix_codemods.analysis.index.calls import callee, is_operator_class, last_name, operator_name
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.timing.callers import COMPUTED_ATTRIBUTE, callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import dag_files_loading
from dagfix_codemods.analysis.uses.attachments import TEMPLATES
from dagfix_codemods.analysis.uses.jinja_reads import jinja_on_tasks
from dagfix_codemods.analysis.uses.project_tests import tests_reaching
from dagfix_codemods.analysis.uses.receivers import attribute_reads, is_unresolved
from dagfix_codemods.analysis.uses.suite_flow import next_holders
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.evaluate import Value, constant, known_text, resolve
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import At, Step, To, root_of, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.fixes.templates.task_tests import tests_of_tasks
from dagfix_codemods.fixes.templates.task_uses import (
    own_tasks,
    read_of_whole,
    use_beyond_structure,
    use_of_found_task,
)
from dagfix_codemods.libraries.calls import Effect, Kind
from dagfix_codemods.libraries.import_costs import is_measured
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

#: The attributes that lead to the list, with the keys below them.
_WAYS: dict[str, Keys] = {"email": (), "default_args": ("email",), "partial_kwargs": ("email",)}
_HOOK = regex(r"\b(?:on_\w+_callback|sla_miss_callback|pre_execute|post_execute)\b")
_MAY_READ = regex(r"""\.(?:email|default_args|partial_kwargs)\b|["'](?:email|default_args)["'](?!:)""")
_OTHER_DEFAULT = regex(r"""default_args(?:\.get\(|[.\[])["']?(?!email\b|get\b|items\b|values\b)\w+""")
_PARAMETER = regex(r"[(,\n]\s*email\s*[:=,)]")
_LIST = regex(r"""[."']email\b|default_args""")
_MAIL = ("send_email", "email_alert", "Smtp", "send_mime")
#: What a test may hand a task to without comparing it.
_COMPARE_NOTHING = (
    *("airflow.", "unittest.mock.patch", "mock.patch"),
    *(f"builtins.{name}" for name in ("isinstance", "type", "getattr", "hasattr", "setattr", "print")),
)
_HOLD_NO_TASK = (STRUCTURE_ATTRIBUTES | RUN_DETAILS | DATA_MEMBERS) - OBJECT_KEYS
_BACKEND = regex(r"""(?i:email_backend)["']?\s*[=:]\s*["']?(?!airflow\.)\w+\.""")


def email_reader(project: Project, paths: set[str]) -> str | None:
    """A place that reads `email` as a list, and may be handed a task that these files help to make."""
    users = {*paths, *(path for each in paths for path in dag_files_loading(project, each))}
    related = users.union(*(project.imports.dependencies(path) for path in users), observers(project))
    for path in sorted(path for path in related if not project.layout.is_test(path)):
        if place := project.fact(("reads email", path), partial(_in_file, project, path)):
            return place
    for other in project.fact("may read email", partial(_suspects, project)):
        is_near = other not in related and any(may_see_tasks(project, other, path) for path in paths)
        if is_near and (place := project.fact(("takes email", other), partial(_from_afar, project, other))):
            return place
    for module in project.live_modules(sorted(paths)):
        if user := use_of_found_task(module) or read_of_whole(module, own_tasks):
            return f"{user.module.path}:{user.node.lineno}"
    for module in project.live_modules(sorted(paths)):
        for test in tests_of_tasks(module, *_WAYS, "Serializ", "getattr("):
            if test.keeps_serialized_dags:
                return test.path
            compared = test.select(partial(_compared_tasks, test.modules))
            reads = (*test.select(_list_reads), *compared)
            if read := next(iter(reads), None) or use_beyond_structure(test, module):
                return f"{read.module.path}:{read.node.lineno}"
    for path in sorted(paths):
        for test in tests_reaching(project, path, *_MAIL):
            if (fakes := test.select(_mail_fakes)) and test.runs(path):
                return f"{fakes[0].module.path}:{fakes[0].node.lineno}"
    return project.fact("reads email everywhere", partial(_for_every_task, project))


def _compared_tasks(suite: list[Module], module: Module) -> list[ast.expr]:
    """The tasks that a test makes and may compare with another. Airflow's `==` looks at `email`."""
    made = (call for call in module.scopes.calls if operator_name(module, call))
    return [call for call in made if any(trace([At[Keys](module, call, ())], partial(_is_compared, suite)))]


def _is_compared(suite: list[Module], at: At[Keys], step: Step) -> Iterable[At[Keys] | bool]:
    """Takes one step with a test's task. A step that is not known to compare nothing may compare it."""
    module = at.module
    match step:
        case Step(To.TESTED, ast.Compare(_, operators)):
            return [not isinstance(each, (ast.Is, ast.IsNot)) for each in operators]
        case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN, _, str(name)) if not at.held:
            return [name in ("__eq__", "__ne__", "__dict__")]
        case Step(To.ARGUMENT, ast.Call(func)) if module.qualified(func).startswith(_COMPARE_NOTHING) or (
            last_name(func).startswith(("assertIs", "assertNotIs"))
        ):
            return []
        case Step(To.RETURNED) | Step(To.UNKNOWN, ast.Yield()) | Step(To.ASSIGNED, ast.Attribute()):
            holders = next_holders(module, step, suite)
            return [True] if holders is None else [At(*each, at.held) for each in holders]
    carried = carry_object(at, step)
    return [True] if carried is None else carried


def _mail_fakes(module: Module) -> list[ast.expr]:
    """A test's patches of how Airflow sends mail. The fake is handed `email` as it is."""
    patches = patch_targets(module).items()
    return [node for node, to in patches if to.startswith("airflow.") and any(word in to for word in _MAIL)]


def _suspects(project: Project) -> list[str]:
    return [
        path
        for path in filterfalse(project.layout.is_test, project.containing(*_WAYS))
        if project.text_fact(path, _MAY_READ.search) or project.text_fact(path, _prints_it)
    ]


def _from_afar(project: Project, path: str) -> str | None:
    """A read in a file that builds none of these tasks, so that its callbacks and operators do not count."""
    if _prints_it(project.text(path)):
        return f"a template in {path}"
    module = project.module_or_none(path)
    reads = _list_reads(module) if module else []
    return f"{path}:{min(read.lineno for read in reads)}" if reads else None


def _may_read(text: str) -> bool:
    has_hook = ("_callback" in text or "_execute" in text) and _HOOK.search(text)
    takes_defaults = "def __init__" in text and "default_args" in text
    picks = "getattr(" in text and COMPUTED_ATTRIBUTE.search(text)
    return bool(
        picks
        or has_hook
        or takes_defaults
        or ("email" in text and _PARAMETER.search(text))
        or _MAY_READ.search(text)
    )


def _in_file(project: Project, path: str) -> str | None:
    if project.text_fact(path, _prints_it):
        return f"a template in {path}"
    module = project.module_or_none(path) if project.text_fact(path, _may_read) else None
    nodes: list[ast.expr | ast.stmt] = (
        [*_list_reads(module), *_functions_taking_it(module), *_outside_callbacks(module)] if module else []
    )
    return f"{path}:{min(node.lineno for node in nodes)}" if nodes else None


@remembered
def _list_reads(module: Module) -> list[ast.expr]:
    """The reads of a task's `email`, or of a DAG's `default_args`, that could tell a list from a string."""
    return [
        read
        for name, keys in _WAYS.items()
        for read in (
            *attribute_reads(module, name),
            *_picked_by_name(module, name),
            *_given_to_operators(module, name),
        )
        if isinstance(read, ast.Constant)
        or (not _is_replaced(module, read) and any(trace([At(module, read, keys)], _needs_a_list)))
    ]


def _picked_by_name(module: Module, name: str) -> Iterator[ast.expr]:
    """Each `getattr` on what may be a task, its own `self` too, whose name is computed to be this."""
    for call in module.calls_by_name.get("builtins.getattr", ()):
        if (
            call.args[1:]
            and name in possible_texts(module, call.args[1])
            and is_unresolved(module, call.args[0])
        ):
            yield call


def _given_to_operators(module: Module, name: str) -> Iterator[ast.expr]:
    """Where an operator's constructor takes `default_args` from its arguments, where Airflow puts it."""
    for function, scope in module.scopes.of.items() if name == "default_args" else ():
        owner = module.parents.get(function)
        if not (
            isinstance(function, Def) and function.name == "__init__" and isinstance(owner, ast.ClassDef)
        ):
            continue
        named, rest = scope.symbols.get(name), function.args.kwarg
        reads: list[ast.expr] = [*named.reads] if named else []
        for read in module.scopes.symbol_of[rest].reads if rest else ():
            match steps(module, read)[0]:
                case Step(To.ITEM, part, _, ast.expr() as key) | Step(
                    To.METHOD, ast.Call(_, [key, *_]) as part
                ):
                    reads += [part] if known_text(module, key) == name else []
        yield from reads if reads and is_operator_class(module, owner) else ()


def _is_replaced(module: Module, node: ast.expr) -> bool:
    is_target = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    return is_target and not isinstance(module.parents[node], ast.AugAssign)


def _needs_a_list(at: At[Keys], step: Step) -> Iterable[At[Keys] | bool]:
    if not at.held and _only_asks_for_an_address(at, step):
        return []
    further = carry(at, step)
    return [True] if further is None else further


def _only_asks_for_an_address(at: At[Keys], step: Step) -> bool:
    """Whether a step only tests for any address, or a certain one, which a joined string answers alike."""
    match step:
        case Step(To.TESTED, ast.Compare(_, [ast.In()], [right]) as test):
            above = (each for each, _ in at.module.scopes.ancestors(test) if not isinstance(each, ast.BoolOp))
            return right is at.node and isinstance(next(above), ast.Assert)
        case Step(To.TESTED, ast.Compare(_, [_], [ast.Constant(None)])):
            return True
        case Step(To.TESTED, ast.Compare(_, [ast.NotEq()], [ast.List([])]) as test):
            return isinstance(at.module.parents[test], ast.Assert)  # an empty list fails it today
        case Step(To.TESTED, test):
            return not isinstance(test, ast.Compare)
        case Step(To.ARGUMENT, ast.Call(func), position):
            return (last_name(func), position) in (("assertIn", 1), ("assertTrue", 0), ("assertIsNotNone", 0))
    return False


def _outside_callbacks(module: Module) -> Iterator[ast.expr]:
    """Each callback that hands the task's context to a package whose code we cannot read."""
    keywords = ((k.arg, k.value) for call in module.scopes.calls for k in call.keywords)
    items = (
        pair for each in module.scopes.nodes[ast.Dict] for pair in zip(each.keys, each.values, strict=True)
    )
    for key, value in (*keywords, *((getattr(key, "value", None), value) for key, value in items)):
        if isinstance(key, str) and _HOOK.fullmatch(key) and _leaves_the_project(module, value):
            yield value


def _leaves_the_project(module: Module, callback: ast.expr) -> bool:
    module, node, _ = resolve(Value(module, callback))
    if isinstance(node, (ast.List, ast.Tuple)):
        return any(_leaves_the_project(module, each) for each in node.elts)
    if isinstance(node, ast.Call):
        is_partial = module.qualified(node.func) == "functools.partial" and node.args
        maker = module.defined_as(node.func)
        if maker and isinstance(maker.node, Def):  # a factory: Airflow calls what it returns
            inner = [each for each in walk(maker.node) if isinstance(each, Function)]
            if inner[1:]:
                return any(_passes_context_on(maker.module, each) for each in inner if each is not maker.node)
        return _leaves_the_project(module, node.args[0] if is_partial else node.func)
    home, function = module.defined_as(node) or (module, node)
    if not isinstance(function, Function):
        return _is_unknown(module.qualified(node))
    return _passes_context_on(home, function)


@remembered
def _passes_context_on(module: Module, callback: Function) -> bool:
    taken = (each for each in walk(callback.args) if isinstance(each, ast.arg))
    reads = [At[Keys](module, read, ()) for each in taken for read in module.scopes.symbol_of[each].reads]
    return any(trace(reads, _to_unknown_package))


def _to_unknown_package(at: At[Keys], step: Step) -> Iterable[At[Keys] | bool]:
    """Takes one step with a callback's context, or with what may be a task or DAG from it.

    A step that is not known to keep it from unknown packages may hand it to one.
    """
    module, _, keys = at
    if (carried := carry_object(at, step)) is not None:
        return carried
    match step:
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call()):
            return _context_passed(at, step)
        case Step(To.RETURNED, function):  # Airflow drops what a callback returns
            takers = (each for each in callers(module, function) if each.role is not Role.HOOK)
            return [At(*site, keys) if role is Role.CALL else True for role, site in takers]
        case _ if keys:
            pass
        case Step(To.ITEM, part, _, ast.expr() as key) | Step(
            To.METHOD, ast.Call(_, [key, *_]) as part, "get"
        ):
            name = constant(Value(module, key))
            is_data = isinstance(name, str) and name not in OBJECT_KEYS and UNKNOWN not in name
            return [] if is_data else [at.on(part)]
        case Step(To.ATTRIBUTE | To.METHOD | To.OPERAND | To.UNPACKED, part, name):
            return [] if name in _HOLD_NO_TASK else [at.on(part)]
        case Step(To.OVERWRITTEN):
            return []
    return [True]


def _context_passed(at: At[Keys], step: Step) -> Iterable[At[Keys] | bool]:
    """Where a context goes from a call that `carry` does not follow."""
    module, call = at.module, step.node
    if (target := callee(module, call)) and step.to is To.UNPACKED and not at.held:
        taken = (each for each in walk(target.function.args) if isinstance(each, ast.arg))
        if step.name == "**":
            taken = (each for each in taken if each.arg in OBJECT_KEYS or each is target.function.args.kwarg)
        return [At(*read, ()) for each in taken for read in reads_of(target.module, each) or ()]
    does = call_does(module, call)
    if does and (does.effect is Effect.LOGS or does.gives is Kind.TEXT):
        return []
    if does and does.effect is Effect.PURE and not does.changes:
        return [At(module, call, ())]
    home, made, _ = resolve(Value(module, root_of(call.func)))
    name = module.qualified(call.func) or home.qualified(getattr(made, "func", made))
    return [not (name.startswith("airflow.") or is_measured(name))]


def _is_unknown(name: str) -> bool:
    return bool(name) and not (name.startswith(("airflow.", ".")) or is_standard(name) or is_measured(name))


def _functions_taking_it(module: Module) -> Iterator[ast.stmt]:
    """The operators' constructors and the `@task`s with an `email` parameter, which `default_args` fills."""
    for function, scope in module.scopes.of.items():
        symbol = scope.symbols.get("email")
        if not symbol or not isinstance(function, Def) or ast.arg not in map(type, symbol.bindings):
            continue
        owner = module.parents[function]
        if function.name == "__init__" and isinstance(owner, ast.ClassDef):
            yield from [owner] if is_operator_class(module, owner) else []
        elif any(role in (Role.TASK, Role.HOOK, Role.ISOLATED) for role, _ in callers(module, function)):
            yield function


def _prints_it(text: str) -> bool:
    """Whether the Jinja in a text has a task or DAG, and takes `email` from what may be one."""
    is_named = "email" in text or "default_args" in text
    return is_named and _LIST.search(_OTHER_DEFAULT.sub("", jinja_on_tasks(text))) is not None


def _for_every_task(project: Project) -> str | None:
    """What may read the `email` of any task: a template, or a mail backend of the project's own."""
    backend = project.settings.airflow_config.get(("email", "email_backend"), "airflow.")
    if backend and not backend.startswith("airflow."):
        return "the project's `email_backend`"
    for path, text in project.attachments(TEMPLATES):
        if _prints_it(text) or (
            ("EMAIL_BACKEND" in text or "email_backend" in text) and _BACKEND.search(text)
        ):
            return path
    for module in project.live_modules(project.containing("template_ext", "templates_exts")):
        if ending := next(_unread_endings(module), None):
            return f"a `{ending}` template of {module.path}"
    return None


def _unread_endings(module: Module) -> Iterator[str]:
    """The endings that an operator declares for its templates, and that we do not read."""
    for node, parent in module.parents.items():
        name = node.arg if isinstance(node, ast.keyword) else last_name(node)
        if name in ("template_ext", "templates_exts"):
            texts = (
                getattr(each, "value", None) for each in walk(node if type(node) is ast.keyword else parent)
            )
            endings = (text for text in texts if isinstance(text, str) and text.startswith("."))
            yield from (ending for ending in endings if not ending.endswith((*TEMPLATES, ".py")))
