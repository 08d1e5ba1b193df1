"""What makes a function run: who calls it, and who hands it to Airflow."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from dagfix_codemods.airflow.names import is_operator_name
from dagfix_codemods.analysis.index.calls import (
    callee,
    class_of,
    enclosing_class,
    is_operator_class,
    is_overridden,
    is_property,
    is_self,
    is_super_call,
    last_name,
    lineage,
    parameter,
    passed_to,
    task_kind_of,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.timing.class_users import (
    attribute_uses,
    class_users,
    relatives,
    self_reads,
    within_reach,
)
from dagfix_codemods.analysis.timing.function_values import (
    Caller,
    Role,
    callers_of_value,
    is_method,
    take_step,
    task_role,
)
from dagfix_codemods.analysis.uses.uses import live_uses, uses
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.kinds import kind_of
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import may_equal
from dagfix_codemods.causes import Cause
from dagfix_codemods.libraries.calls import Kind
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

COMPUTED_ATTRIBUTE = regex(r"""getattr\((?!logging,)[^,]+,\s*+(?!["']\w+["']\s*[,)])""")
#: A `getattr` that is called at once, or is no plain read of a named setting with a default.
_PICKS_METHOD = regex(r"""getattr\((?!logging,)[^,]+,\s*+(?!["']\w+["']\s*,(?!\s*None\)))""")

CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_ONLY_USES = (To.ATTRIBUTE, To.METHOD, To.OVERWRITTEN, To.OPERAND)
_KEEP_NOTHING = ("builtins.getattr", "builtins.hasattr", "builtins.isinstance", "builtins.super")
_NOTIFIER_METHODS = ("notify", "async_notify")


@remembered
def callers(module: Module, function: Function) -> list[Caller]:
    here = Site(module, function)
    if isinstance(function, ast.Lambda):
        return list(callers_of_value([here]))
    symbol = module.scopes.symbol_of[function]
    if kind := task_kind_of(module, function):
        # `my_task.function` is the plain function again.
        unwrapped = [
            Site(site.module, parent)
            for site in (live_uses(module, symbol).reads if _may_unwrap(module) else ())
            if last_name(parent := site.module.parents[site.node]) in ("function", "__wrapped__")
        ]
        return [Caller(task_role(kind), here), *callers_of_value(unwrapped)]
    if isinstance(symbol.scope.node, ast.ClassDef):
        found = list(_method_callers(module, symbol.scope.node, function.name))
    else:
        known = live_uses(module, symbol)
        found = list(callers_of_value(_before_rebinding(module, function, known.reads)))
        if not found and known.hidden and known.hidden.cause != Cause.PATCHED:
            found.append(Caller(Role.ESCAPE, here))
    if unknown_decorators(module, function):
        found = [c._replace(role=Role.ESCAPE) if c.role is Role.CALL else c for c in found]
        return found or [Caller(Role.ESCAPE, here)]
    return found


def has_unseen_callers(module: Module, function: Function) -> bool:
    """Whether a test may call it, a template, or code that computes its name or is handed its object."""
    if isinstance(function, ast.Lambda):
        return False
    if not is_method(module, function):
        known = uses(module, module.scopes.symbol_of[function])
        return bool(known.hidden) or any(
            module.project.layout.is_test(site.module.path) for site in known.reads
        )
    if function.name == "__init__":
        return False
    project, attribute = module.project, f".{function.name}"
    searched = {module.path, *project.imports.dependents(module.path)}
    for path in searched.union(*map(project.imports.dependencies, searched)):
        text = project.text(path)
        unseen = (
            rf"\{{[{{%][^}}\n]*\{attribute}\b"
            if path in searched and not project.layout.is_test(path)
            else rf"\{attribute}\("
        )
        by_name = COMPUTED_ATTRIBUTE.search(text) or re.search(rf"getattr\(.*\b{function.name}\b", text)
        if by_name or (attribute in text and re.search(unseen, text)):
            return True
    return False


def _before_rebinding(module: Module, function: Def, reads: list[Site]) -> list[Site]:
    """The reads that still mean the function.

    After `load = PythonOperator(python_callable=load)`, the name means the task.
    """
    scopes = module.scopes
    for binding in scopes.symbol_of[function].bindings:
        statement = module.parents[binding]
        if not isinstance(statement, ast.Assign) or statement.lineno < function.lineno:
            continue
        block = next(above for above, _ in scopes.ancestors(statement) if not isinstance(above, ast.With))
        if block is module.parents[function] is scopes.scope(function).node:
            home, end = scopes.function(function), statement.end_lineno or 0
            return [
                r
                for r in reads
                if r.module is not module or scopes.function(r.node) is not home or r.node.lineno <= end
            ]
    return reads


def _may_unwrap(module: Module) -> bool:
    return bool(module.project.containing(".function") or module.project.containing(".__wrapped__"))


def _method_callers(module: Module, owner: ast.ClassDef, name: str) -> Iterator[Caller]:
    here = Site(module, owner)
    if name == "__init__":
        yield from class_users(module, owner)
        return
    operator = is_operator_class(module, owner)
    classes, outside = relatives(module, owner)
    if any(map(is_operator_name, outside)) and not name.startswith("__"):
        # A subclass may mix in a class that we cannot read, whose `execute` comes first.
        is_first = name == "execute" and all(
            is_operator_name(base) or base in lineage(module, owner).outside for base in outside
        )
        yield Caller(Role.TASK if is_first else Role.HOOK, here)
    elif name in _NOTIFIER_METHODS and _is_notifier(module, owner):
        # Calling an instance calls it, so it runs wherever an instance would as a function.
        users = class_users(module, owner)
        yield from callers_of_value([site for role, site in users if role is Role.CALL])
        yield from (user for user in users if user.role is not Role.CALL and not _reads_constant(*user.site))
    elif name.startswith("__") or outside:
        # Python, or a base class that we cannot read, may call it on any instance.
        yield from (user._replace(role=Role.ESCAPE) for user in class_users(module, owner))
        if name.startswith("__") and name.endswith("__") and name not in CONSTRUCTORS:
            yield from (Caller(Role.NAMESAKE, site) for site in _used_as_argument(module, owner))
    methods = module.scopes.of[owner].symbols[name].bindings
    is_read = any(isinstance(method, Def) and is_property(module, method) for method in methods)
    for user, node in attribute_uses(module, name):
        inside = enclosing_class(user, node) if is_super_call(node.value) else None
        receiver = Site(user, inside) if inside else class_of(user, node.value)
        if receiver is None:
            is_user = user is module or user.path in module.project.imports.dependents(module.path)
            value = Site(user, node.value)
            if user.qualified(node.value):
                continue
            # Airflow has an operator, so of your own code only a helper that is handed it may call this.
            if (
                _is_handed(module, owner, value)
                if operator
                else is_user or _may_be_instance(module, owner, value)
            ):
                yield Caller(Role.NAMESAKE, Site(user, node))
        elif receiver in classes or here in lineage(*receiver).own:
            yield from (
                [Caller(Role.CALL, Site(user, node))] if is_read else callers_of_value([Site(user, node)])
            )
    if not operator:
        for call, text in _picks_by_name(module, owner):
            if may_equal(text, name):
                yield Caller(Role.NAMESAKE, call)


@remembered
def _picks_by_name(module: Module, owner: ast.ClassDef) -> list[tuple[Site, str]]:
    """Each `getattr` that may take a method from an instance of a class and call it, with the name's text."""
    project, classes = module.project, relatives(module, owner).own
    pickers = project.fact("method pickers", lambda: set(project.search(("getattr(",), _PICKS_METHOD.search)))
    near = (path for path in within_reach(module) if path in pickers) if pickers else ()
    return [
        (Site(user, call), known_text(user, call.args[1]))
        for user in project.live_modules(near)
        for call in user.calls_by_name.get("builtins.getattr", ())
        if call.args[1:] and not user.qualified(call.args[0])
        if class_of(user, call.args[0]) in (None, *classes)
        if _may_be_instance(module, owner, Site(user, call.args[0]))
        if any(role is Role.CALL for role, _ in callers_of_value([Site(user, call)]))
    ]


def _may_be_instance(module: Module, owner: ast.ClassDef, value: Site) -> bool:
    """Whether an instance of a class may get to an expression."""
    if kind_of(*value) not in (None, Kind.FOREIGN):
        return False
    known, is_lost = _instance_reads(module, owner)
    return value in known or (is_lost and not _is_made_outside(value, set()))


def _is_handed(module: Module, owner: ast.ClassDef, value: Site) -> bool:
    """Whether source shows the way of an instance to an expression."""
    return kind_of(*value) is None and value in _instance_reads(module, owner)[0]


def _is_made_outside(value: Site, seen: set[Site]) -> bool:
    """Whether an expression only gives what another package's call made.

    Python's own calls are not such: `next`, `copy` and `closing` give back what they were handed.
    """
    module, node = value
    if value in seen:
        return True
    seen.add(value)
    if isinstance(node, ast.Call):
        name = module.qualified(node.func)
        return bool(name) and not is_standard(name)
    symbol = module.scopes.symbol_of.get(node)
    sources = [each for binding in symbol.bindings for each in _sources(module, binding)] if symbol else []
    return bool(sources) and all(each and _is_made_outside(each, seen) for each in sources)


def _sources(module: Module, binding: ast.AST) -> Iterator[Site | None]:
    """The expressions that an assignment, a `with` or a parameter takes. None is one that is not known."""
    parent = module.parents[binding]
    function = module.parents[parent] if isinstance(parent, ast.arguments) else None
    if not isinstance(function, Def) or is_method(module, function):
        value = parent.context_expr if isinstance(parent, ast.withitem) else module.assigned_to(binding)
        yield Site(module, value) if value else None
        return
    for role, (user, call) in callers(module, function):
        target = callee(user, call) if role is Role.CALL and isinstance(call, ast.Call) else None
        given = (*call.args, *(keyword.value for keyword in call.keywords)) if target else ()
        passed = ((each, passed_to(user, each)) for each in given)
        found = (each for each, to in passed if target and to and parameter(target, to[1]) is binding)
        yield next((Site(user, each) for each in found), None)


@remembered
def _instance_reads(module: Module, owner: ast.ClassDef) -> tuple[dict[Site, None], bool]:
    """The expressions that give an instance of a class, and whether one goes on out of sight."""
    found: dict[Site, None] = {}

    def advance(at: At[None], step: Step) -> Iterator[At[None] | Site]:
        found[at.site] = None
        is_passed = step.to is To.ARGUMENT
        if step.to in _ONLY_USES or (is_passed and at.module.qualified(step.node.func) in _KEEP_NOTHING):
            return
        if step.to is To.CONTAINER or (is_passed and is_overridden(at.module, step.node)):
            yield at.site
            return
        for each in take_step(at.site, step):
            yield at.site if isinstance(each, Caller) else At(*each, None)

    handed_on = (site for role, site in class_users(module, owner) if role is Role.ESCAPE)
    made = (site for role, site in class_users(module, owner) if role is Role.CALL)
    if is_operator_class(module, owner):  # the top level only declares tasks, which Airflow then runs
        made = (site for site in made if site.module.scopes.function(site.node))
    starts = [At(*site, None) for site in (*self_reads(module, owner), *made, *handed_on)]
    return found, bool(list(trace(starts, advance)))


def _used_as_argument(module: Module, owner: ast.ClassDef) -> Iterator[Site]:
    """Where a function that is handed an instance may run a special method, as by `job()` or `list(job)`."""
    for user, node in _instance_reads(module, owner)[0]:
        symbol = user.scopes.symbol_of.get(node)
        is_given = symbol and isinstance(symbol.bindings[0], ast.arg) and not is_self(user, node)
        if is_given and not isinstance(user.parents[node], ast.Attribute):
            yield Site(user, node)


def _is_notifier(module: Module, owner: ast.ClassDef) -> bool:
    bases = lineage(module, owner).outside
    return bool(bases) and all(b.startswith("airflow.") and b.endswith(".BaseNotifier") for b in bases)


def _reads_constant(module: Module, read: ast.expr) -> bool:
    """Whether a class is read only for a literal that its body assigns."""
    [step, *_] = steps(module, read)
    own = module.defined_as(read) if step.to is To.ATTRIBUTE else None
    symbol = own.module.scopes.of[own.node].symbols.get(str(step.name)) if own else None
    values = [own.module.assigned_to(binding) for binding in symbol.bindings] if own and symbol else [None]
    return all(isinstance(value, ast.Constant) for value in values)
