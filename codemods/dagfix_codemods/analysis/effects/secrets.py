"""Follows a secret, to see whether it can leave the process that fetched it and masks it.

A top-level look-up makes every task mask the value. Once one task alone fetches it, a copy that is passed on,
by XCom or a file, shows in the next task's log. So each way must come to a known end: a test, this process's
own log, or a login to another system.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import chain

from dagfix_codemods.airflow.secrets import (
    PLAIN_CONNECTION_PARTS,
    is_credential_argument,
    is_sensitive,
    names_a_scalar,
)
from dagfix_codemods.analysis.effects.caught_errors import caught_anywhere, caught_around, may_quote
from dagfix_codemods.analysis.effects.changes import origins
from dagfix_codemods.analysis.effects.execution import functions_run_by
from dagfix_codemods.analysis.effects.secrecy import Held, Secrecy
from dagfix_codemods.analysis.effects.value_flow import instances_of, reads_of_attribute, reads_within
from dagfix_codemods.analysis.index.calls import (
    Callee,
    callee,
    class_of,
    is_overridden,
    parameter,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.class_users import class_users, relatives
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.jinja_reads import templates_reading
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import Value, constant
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.analysis.values.ownership import is_new
from dagfix_codemods.analysis.values.steps import At, Step, To, root_of, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import (
    CLIENTS,
    UNKNOWN_REQUEST,
    Does,
    Effect,
    Kind,
    method_does,
    unlisted_method_gives,
)
from dagfix_codemods.libraries.packages import is_standard

_PARTS = (Secrecy.PART, Secrecy.LIKELY_VALUE)
#: Open connections, which XCom cannot hold.
_LIVE = (Kind.DATABASE, Kind.CURSOR)
_Next = Iterable[At[Held] | Site]

_SHOW_A_SESSION = (To.TESTED, To.DROPPED, To.OVERWRITTEN, To.ENTERED, To.ATTRIBUTE)
_FORGETS = ("len", "bool", "int", "float", "sum", "round", "abs", "any", "all", "isinstance", "range")
_SHOW_NO_ATTRIBUTES = ("airflow.", "typing.Generic", "typing.Protocol")
_KEEPS_SHAPE = (
    "json.loads",
    "builtins.dict",
    "builtins.list",
    "builtins.sorted",
    "copy.copy",
    "copy.deepcopy",
)
#: These give a list's items, or a dict's keys, as they were.
_REGROUPS = ("enumerate", "zip", "tuple", "set", "reversed", "iter", "next", "min", "max")
#: How the parameters end by which a library takes the client that it works through.
_TAKE_A_CLIENT = ("client", "session", "hook", "filesystem", "con", "conn", "connection")
_NEEDS_TEXT = ("os.path.", "pathlib.", "datetime.", "pendulum.", "re.")
_HTTP_VERBS = ("get", "head", "options", "post", "put", "patch", "delete")
_STATUS = ("status_code", "status", "ok")
#: What a response or a cursor holds from the other side.
_ANSWERS = (*_STATUS, "reason", "text", "content", "rowcount", "description", "lastrowid")
#: What a database's connection holds apart from its login.
_OF_THE_DRIVER = ("dialect", "driver", "autocommit", "closed")


def leak(
    starts: Iterable[Site], held: Held, within: ast.AST | None = None, *, is_masked: bool = True
) -> Site | None:
    """The first place at which the secret in these expressions may leak, as it is no known safe use.

    It is not followed out of the function `within`. Unless it `is_masked`, the task's own log is a leak too.
    """

    def advance(at: At[Held], step: Step) -> _Next:
        if step.to is To.RETURNED and step.node is within:
            return []
        return _advance(at, step) if is_masked else _advance_unmasked(at, step)

    found: Iterator[Site] = trace([At(*site, held) for site in starts], advance)
    return next(found, None)


def leak_in_function(target: Callee, passed_as: int | str | None) -> Site | None:
    """The first place at which a function may leak a secret argument. None stands for any argument."""
    found = list(_taken_by(target, Step(To.ARGUMENT, None, passed_as), Secrecy.WHOLE))
    ends = (each for each in found if not isinstance(each, At))
    return next(chain(ends, trace((each for each in found if isinstance(each, At)), _advance)), None)


def _advance(at: At[Held], step: Step) -> _Next:
    module, _, held = at
    wrapped = held if isinstance(held, Kind) and held is not Kind.CONNECTION else Secrecy.WHOLE
    if held in (Secrecy.OWNER, Secrecy.OWNERS) and not _keeps_the_object(module, step):
        return _advance_owner(at, step)
    if held is Secrecy.IN_URLS and not _keeps_the_object(module, step):
        return _advance_session(at, step)
    match step:
        case Step(To.KEY, ast.Subscript()) if held is Secrecy.WHOLE:
            return caught_around(at.site)  # a KeyError quotes it
        case Step(To.TESTED | To.DROPPED) | Step(To.KEY, ast.Subscript()) | Step(To.ENTERED, None):
            return []
        case Step(To.SAME | To.CALLED, ast.expr() as result):
            return [at.on(result)]
        case Step(To.OVERWRITTEN):
            return []
        case Step(To.OPERAND, result) if held in _PARTS and _takes_scalars(module, result, held):
            return []
        case Step(To.CONTAINER, result) if held in _PARTS:
            return [At(module, result, Secrecy.PART)]
        case Step(To.CONTAINER, result):
            return [At(module, result, wrapped)]
        case Step(To.OPERAND | To.KEY, result):
            return [At(module, result, Secrecy.WHOLE)]
        case Step(To.ITEM, item, _, ast.expr() as key):
            return _item(at.on(item), key)
        case Step(To.ATTRIBUTE, attribute, str(name)):
            return _attribute(at.on(attribute), name)
        case Step(To.METHOD, call, str(name)):
            return _method(at.on(call), name)
        case Step(To.LOOPED) if held in (Kind.CURSOR, Kind.RESPONSE):
            return []
        case Step(To.LOOPED, target) if held is Secrecy.JSON:
            return _stored(At(module, target, Secrecy.PART))
        case Step(To.ASSIGNED | To.ADDED | To.LOOPED | To.ENTERED, target):
            return _stored(at.on(target))
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call()):
            return [*_passed(at, step), *_passed_to_namesakes(at, step)]
        case Step(To.UNPACKED, result):
            return [at.on(result)]
        case Step(To.RETURNED) | Step(To.UNKNOWN, ast.Yield()):
            return _returned(at)
        case Step(To.UNKNOWN, ast.Raise() | ast.Assert()):
            return caught_anywhere(at.site)
    return [at.site]


def _advance_unmasked(at: At[Held], step: Step) -> _Next:
    """Where a secret goes that nothing masks. An error reaches the log, and may quote a request's URL."""
    if isinstance(step.node, (ast.Raise, ast.Assert)) and step.to is To.UNKNOWN:
        return [at.site]
    if isinstance(step.node, ast.Call) and step.to in (To.ARGUMENT, To.UNPACKED):
        does = call_does(at.module, step.node)
        if step.name == "env" and at.module.qualified(step.node.func).startswith("subprocess."):
            return []
        is_request = does and does.gives is Kind.RESPONSE
        if (does and does.effect is Effect.LOGS) or (is_request and _is_in_url(step)):
            return [at.site]
    return _advance(at, step)


def _is_in_url(argument: Step) -> bool:
    return isinstance(argument.name, int) or argument.name in ("url", "params", "**")


def _keeps_the_object(module: Module, step: Step) -> bool:
    is_own_call = step.to is To.ARGUMENT and callee(module, step.node) is not None
    return is_own_call or step.to in (To.SAME, To.ASSIGNED, To.RETURNED, To.CALLED)


def _advance_owner(at: At[Held], step: Step) -> _Next:
    """Where an object that holds the secret goes. A use that may take all its attributes takes the secret."""
    match at.held, step.to:
        case Secrecy.OWNER, To.CONTAINER:
            return [At(at.module, step.node, Secrecy.OWNERS)]
        case Secrecy.OWNER, _ if _gives_its_class(at.module, step):
            return [at.on(step.node)]  # which makes more of them
        case Secrecy.OWNER, _ if _takes_no_other_attribute(at.module, step):
            return []
        case Secrecy.OWNERS, To.LOOPED:
            return _stored(At(at.module, step.node, Secrecy.OWNER))
        case Secrecy.OWNERS, To.ITEM if not isinstance(step.key, ast.Slice):
            return [At(at.module, step.node, Secrecy.OWNER)]
    return _advance(at._replace(held=Secrecy.WHOLE), step)


def _advance_session(at: At[Held], step: Step) -> _Next:
    """Where a session goes that puts the secret in its URLs, which an answer or an error may repeat."""
    if step.to is To.ENTERED and step.node:
        return _stored(at.on(step.node))
    if step.to is To.METHOD and (does := method_does(Kind.HTTP, str(step.name))):
        if does.gives is Kind.RESPONSE:
            return [At(at.module, step.node, Secrecy.WHOLE), *caught_anywhere(Site(at.module, step.node))]
        if does.effect is Effect.PURE:
            return []
    return _advance(at._replace(held=Secrecy.WHOLE), step) if step.to in _SHOW_A_SESSION else [at.site]


def _put_in_client(module: Module, client: Kind, way: object, held: Held) -> Held:
    """What a client is once it has the secret by this attribute or argument. Only a login is in no URL."""
    is_login = isinstance(held, Kind) or (
        isinstance(way, str) and is_credential_argument(way, module.settings)
    )
    return Secrecy.IN_URLS if client is Kind.HTTP and not is_login else client


def _gives_its_class(module: Module, step: Step) -> bool:
    if step.to is To.ARGUMENT:
        return module.qualified(step.node.func) == "builtins.type"
    return step.name == "__class__"


def _takes_no_other_attribute(module: Module, step: Step) -> bool:
    """Whether a use of an object shows only the attribute that it names."""
    if step.to is To.ENTERED:
        return True  # what `__enter__` returns is followed from there
    if step.to is To.METHOD and callee(module, step.node):
        return True  # its `self` is followed from there
    if step.to in (To.ATTRIBUTE, To.METHOD):
        return not str(step.name).startswith("__") or step.name in ("__name__", "__init__")
    return step.to is To.ARGUMENT and module.qualified(step.node.func) == "builtins.super"


def _takes_scalars(module: Module, computed: ast.expr, held: Held) -> bool:
    """Whether an operation shows that its operand is a scalar.

    Arithmetic fails on a section, and so does adding it to text. Formatting takes anything.
    """
    operator = getattr(computed, "op", None)
    if operator is None or isinstance(operator, ast.Mod):
        return held is Secrecy.LIKELY_VALUE
    return not isinstance(operator, (ast.Add, ast.BitOr)) or kind_of(module, computed) is Kind.TEXT


def _item(at: At[Held], key: ast.expr) -> _Next:
    if isinstance(at.held, Kind) or isinstance(key, ast.Slice):
        return [at]
    keys = ["0"] if _is_position(at.module, key) else sorted(possible_texts(at.module, key))
    return [each for text in keys or [UNKNOWN] for each in _item_under(at, text)]


def _is_position(module: Module, key: ast.expr) -> bool:
    """Whether a key is a number, and so picks from a list."""
    return isinstance(key, ast.UnaryOp) or isinstance(constant(Value(module, key)), int)


def _item_under(at: At[Held], key: str) -> _Next:
    if at.held is Secrecy.WHOLE or is_sensitive(key, at.module.settings):
        return [at._replace(held=Secrecy.WHOLE)]
    if names_a_scalar(key):
        return []
    if at.held is Secrecy.ANY_JSON or UNKNOWN in key:
        return [at._replace(held=Secrecy.ANY_JSON)]
    return [
        at._replace(held=Secrecy.LIKELY_VALUE if names_a_scalar(key, is_put_in_text=True) else Secrecy.PART)
    ]


def _attribute(at: At[Held], name: str) -> _Next:
    if at.held is Kind.CONNECTION:
        part = Secrecy.JSON if name == "extra_dejson" else Secrecy.WHOLE
        return [] if name in PLAIN_CONNECTION_PARTS else [at._replace(held=part)]
    if at.held in (Kind.RESPONSE, Kind.CURSOR) and name in _ANSWERS:
        return []
    if name in _STATUS and kind_of(at.module, at.node.value) is Kind.RESPONSE:
        return []
    if at.held is Kind.DATABASE and name in _OF_THE_DRIVER:
        return []
    # `client.files.list()` goes on to a request, where `client.api_key` gives the secret back.
    goes_on = at.held in (Kind.CLIENT, Kind.CLOUD) and isinstance(at.module.parents[at.node], ast.Attribute)
    return [at if goes_on else at._replace(held=Secrecy.WHOLE)]


def _method(at: At[Held], name: str) -> _Next:
    """Where a secret goes when a method is called on it. `at` is the call."""
    module, call, held = at
    if name == "raise_for_status" and held is Secrecy.WHOLE:
        return caught_anywhere(at.site)
    if isinstance(held, Secrecy):
        if name in ("get", "pop") and call.args:
            return _item(at, call.args[0])
        does = call_does(module, call)
        if does is None or does.effect is Effect.WRITES:
            return [at.site]
        if name == "keys" or (held in _PARTS and hasattr(str, name)):
            return []
        result = at if held is Secrecy.WHOLE or name == "copy" else at._replace(held=Secrecy.ANY_JSON)
        return [result, *(caught_around(at.site) if may_quote(module, call, is_argument=False) else ())]
    does = method_does(held, name)
    if does is UNKNOWN_REQUEST and name == "get":
        return [at]  # from a dict that holds the client
    if does is UNKNOWN_REQUEST and held is not Kind.HTTP:
        does = UNKNOWN_REQUEST._replace(gives=unlisted_method_gives(name))
    if does is None or does.gives is Kind.FOREIGN:
        return [at._replace(held=Kind.FOREIGN), *caught_around(at.site)]  # either may hold the secret
    if does.is_secret:
        return [at._replace(held=Secrecy.WHOLE)]
    holds_it = does.gives in (*CLIENTS, Kind.RESPONSE, Kind.CONNECTION)
    errors = caught_around(at.site) if held is Kind.HTTP and does.what else ()  # it has the request's headers
    return [At(module, call, does.gives), *errors] if holds_it and does.gives else []


def _stored(at: At[Held]) -> _Next:
    """Where a secret goes when it is stored. `at` is the target, or the object whose method takes it in."""
    module, target, held = at
    if client := _client_filled(at):
        return _stored(client)
    if name := module.qualified(target):
        return [] if is_sensitive(name.rpartition(".")[2], module.settings) else [at.site]
    match target:
        case ast.Attribute(_, name) if name == "__dict__" or templates_reading(module.project, name):
            return [at.site]
        case ast.Attribute(owner, name):
            return [*(At(*read, held) for read in reads_of_attribute(module, name)), *_owners(module, owner)]
        case ast.Subscript(owner) | ast.Call(ast.Attribute(owner, "setdefault" | "get")):
            return _stored(At(module, owner, Secrecy.PART if held in _PARTS else Secrecy.WHOLE))
    symbol = module.scopes.symbol_of.get(target)
    if symbol and isinstance(symbol.scope.node, ast.ClassDef):
        named = (At(*read, held) for read in reads_of_attribute(module, symbol.name))
        return [*named, *_instances(module, symbol.scope.node)]
    is_filled = type(getattr(target, "ctx", None)) is ast.Load and not (
        isinstance(held, Kind) or held is Secrecy.IN_URLS
    )
    reads = _holders(module, target) if is_filled else reads_within(module, target)
    if reads is None:
        return [at.site]
    return [*(At(*read, held) for read in reads), *_listed_with_locals(module, target)]


def _client_filled(at: At[Held]) -> At[Held] | None:
    """The client that a target such as `session.headers["Key"]` or `self.session.params` is part of."""
    module, part, held = at
    while isinstance(part, (ast.Attribute, ast.Subscript)):
        owner = part.value
        kind = None if class_of(module, owner) else kind_of(module, owner)
        if kind and (kind is Kind.HTTP or (kind in CLIENTS and owner is root_of(owner))):
            return At(module, owner, _put_in_client(module, kind, getattr(part, "attr", None), held))
        part = owner
    return None


def _owners(module: Module, owner: ast.expr) -> _Next:
    """Where an object goes that gets the secret as an attribute, since `vars` and its like take them all."""
    if own := class_of(module, owner):
        return _instances(*own)
    if not isinstance(owner, ast.Name):
        return _stored(At(module, owner, Kind.FOREIGN))
    reads = _holders(module, owner)
    return [Site(module, owner)] if reads is None else [At(*read, Kind.FOREIGN) for read in reads]


@remembered
def _instances(module: Module, owner: ast.ClassDef) -> list[At[Held]]:
    """The instances of a class that holds the secret, and the class itself where it is handed on."""
    # A method of a base that we cannot read may give every attribute, as `model_dump` does.
    is_known = all(base.startswith(_SHOW_NO_ATTRIBUTES) for base in relatives(module, owner).outside)
    held = Secrecy.OWNER if is_known else Kind.FOREIGN
    handed_on = (site for role, site in class_users(module, owner) if role is Role.ESCAPE)
    return [At(*site, held) for site in (*instances_of(module, owner), *handed_on)]


def _listed_with_locals(module: Module, target: ast.AST) -> Iterator[At[Held]]:
    """The calls that give all the names of the function in which a target is bound."""
    function = module.scopes.function(target)
    if type(target) is ast.arg:
        function = module.parents[module.parents[target]]
    for call in module.scopes.calls_in.get(function, ()) if function else ():
        if not call.args and module.qualified(call.func) in ("builtins.locals", "builtins.vars"):
            yield At(module, call, Secrecy.WHOLE)


def _holders(module: Module, name: ast.expr) -> list[Site] | None:
    """The reads of an object that takes the secret in, under each of its names. None if it may have more."""
    found = module.definition(name)
    names = origins(found) if found else []
    values = [(home, home.assigned_to(binding)) for home, symbol in names for binding in symbol.bindings]
    if names and all(
        value and (is_new(home, value) or home.definition(root_of(value))) for home, value in values
    ):
        return [read for each in names for read in uses(*each).reads]
    return None


def _returned(at: At[Held]) -> _Next:
    function = at.module.scopes.function(at.node)
    found = callers(at.module, function) if function else []
    for role, site in found:
        entered = [step.node for step in steps(*site) if step.to is To.ENTERED] if role is Role.ESCAPE else []
        if role in (Role.CALL, Role.NAMESAKE):
            yield At(*site, at.held)
        elif entered and getattr(function, "name", "") == "__enter__" and type(site.node) is ast.Call:
            yield from _stored(At(site.module, entered[0], at.held)) if entered[0] else ()
        elif role is not Role.HOOK or at.held not in _LIVE:  # each method of an operator has that role
            yield at.site


def _passed(at: At[Held], step: Step) -> _Next:
    module, call, held = at.module, step.node, at.held
    does = _unlisted_request(module, call) or call_does(module, call)
    if step.name == "**" and not isinstance(held, Kind) and module.qualified(call.func) != "builtins.dict":
        held = Secrecy.WHOLE  # its keys are parameters now
    if does and does.effect is Effect.DECLARES and when(module, call) & ~When.OUTSIDE == When.PARSE:
        # It gets there as a template, whose field is checked, or this file's parse still fetches it.
        return [at.site] if step.name == "conf" else []  # that is for another DAG
    if target := callee(module, call):
        if is_overridden(module, call):
            return [at.site]
        return _taken_by(target, step, held)
    if module.defined_as(call.func) and does is None:  # a dataclass holds its arguments
        return [At(module, call, Secrecy.WHOLE)]
    if does and does.effect in (Effect.PURE, Effect.ENVIRONMENT):
        results = list(_computed(At(module, call, held), does))
        # A cast of a section fails on its type alone.
        is_looked_at = held is Secrecy.WHOLE or (isinstance(held, Secrecy) and (results or does.changes))
        is_quoted = is_looked_at and may_quote(module, call, is_argument=True)
        return [*results, *(caught_around(Site(module, call)) if is_quoted else ())]
    if does and does.effect is Effect.LOGS:
        from dagfix_codemods.analysis.effects.log_targets import logs_elsewhere  # few secrets are logged

        return [at.site] if logs_elsewhere(module) else []
    if held in CLIENTS:
        return _works_through(at, step, does)
    is_login = isinstance(step.name, str) and is_credential_argument(step.name, module.settings)
    if does and (does.effect is Effect.CONNECTS or does.gives is Kind.RESPONSE):
        is_in_url = _is_in_url(step)
        is_request = does.gives is Kind.RESPONSE
        errors = caught_anywhere(Site(module, call)) if is_in_url or step.name == "headers" else ()
        # An answer may repeat all but the login: its URL in a link to the next page, or what was posted.
        is_sent = held is Secrecy.WHOLE or (not is_in_url and isinstance(held, Secrecy))
        client = does.gives and _put_in_client(module, does.gives, step.name, held)
        answer = Secrecy.WHOLE if is_request and is_sent and not is_login else client
        return [At(module, call, answer), *errors] if answer else errors
    if is_login:
        return [] if does and does.what else [At(module, call, Kind.FOREIGN)]
    if does and does.effect is Effect.READS:
        errors = caught_around(Site(module, call)) if held is Secrecy.WHOLE else ()
        return [At(module, call, Secrecy.WHOLE), *errors]
    return [at.site]


def _works_through(client: At[Held], step: Step, does: Does | None) -> _Next:
    """Where a client goes that is passed to a library, which may also store or pickle it with its login."""
    module, call = client.module, step.node
    if does and does.what:
        return [At(module, call, does.gives)] if does.gives in CLIENTS and does.gives else []
    name = module.qualified(call.func)
    # `frame.to_sql(name, engine)`. A hook's `get_conn` may give a session, which can be pickled.
    if client.held in _LIVE and not is_standard(name) and ".dump" not in name:
        return []
    is_named_so = isinstance(step.name, str) and step.name.endswith(_TAKE_A_CLIENT)
    return [At(module, call, Kind.FOREIGN)] if is_named_so else [client.site]


def _taken_by(target: Callee, step: Step, held: Held) -> _Next:
    """Where a secret goes inside one of the project's functions that it is passed to."""
    if wrappers := unknown_decorators(target.module, target.function):
        return [Site(target.module, wrappers[0])]  # it is given the arguments first
    named = [] if step.to is To.UNPACKED or step.name is None else [parameter(target, step.name)]
    taking = named or [arg for arg in walk(target.function.args) if isinstance(arg, ast.arg)][target.bound :]
    inside = held if named or isinstance(held, Kind) else Secrecy.WHOLE
    found = [each for arg in taking if arg for each in _stored(At(target.module, arg, inside))]
    if isinstance(held, Kind) and named == [target.function.args.kwarg]:
        return [
            each for each in found if not (isinstance(each, At) and _takes_other_keyword(each, step.name))
        ]
    return found


def _takes_other_keyword(rest: At[Held], keyword: object) -> bool:
    """Whether a read of `**kwargs` only takes an argument other than this one."""
    match steps(*rest.site):
        case [
            Step(To.ITEM, _, _, ast.Constant(key))
            | Step(To.METHOD, ast.Call(_, [ast.Constant(key), *_]), "get")
        ]:
            return key != keyword
    return False


def _passed_to_namesakes(at: At[Held], step: Step) -> _Next:
    """Where a secret goes if an object of unknown class is the project's own, with a method of that name."""
    methods = () if callee(at.module, step.node) else functions_run_by(at.module, step.node)
    return [each for method in methods for each in _taken_by(Callee(*method, bound=True), step, at.held)]


def _unlisted_request(module: Module, call: ast.Call) -> Does | None:
    """What a method does if its arguments show an HTTP request, though source does not show its object.

    That is `session.get(url, auth=...)`, or `connection.request("GET", ...)`.
    """
    match call:
        case ast.Call(ast.Attribute(owner, "request" as name), [ast.Constant(str(verb)), _, *_]):
            is_request = verb.lower() in _HTTP_VERBS
        case ast.Call(ast.Attribute(owner, name), _, keywords) if name in _HTTP_VERBS:
            is_request = any(keyword.arg in ("auth", "headers") for keyword in keywords)
        case _:
            return None
    if is_request and not module.qualified(call.func) and kind_of(module, owner) in (None, Kind.FOREIGN):
        return method_does(Kind.HTTP, name)
    return None


def _computed(at: At[Held], does: Does) -> _Next:
    """Where a secret goes when it is passed to a call that only computes. `at` is the call."""
    module, call, held = at
    name = module.qualified(call.func)
    if name.removeprefix("builtins.") in _FORGETS or name.startswith(("hashlib.", "hmac.")):
        return []
    if does.changes:
        return _stored(At(module, call.func.value, Secrecy.PART if held in _PARTS else Secrecy.WHOLE))
    if does.gives is Kind.CONNECTION:
        return [at._replace(held=Kind.CONNECTION)]
    if held in _PARTS and (name in _KEEPS_SHAPE or name.removeprefix("builtins.") in _REGROUPS):
        return [at]
    if held is Secrecy.LIKELY_VALUE or (held is Secrecy.PART and name.startswith(_NEEDS_TEXT)):
        return []
    return [at if name in (*_KEEPS_SHAPE, "contextlib.closing") else at._replace(held=Secrecy.WHOLE)]
