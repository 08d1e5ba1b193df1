"""Follow one keyword through an operator's constructors, along every branch.

Whatever is not recognised as harmless counts as reading the value.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator

from operator_table.sources import (
    Function,
    attributes_of,
    cache,
    called_name,
    find_function,
    find_method,
    is_name,
    methods,
    own_classes,
    parent,
    strings,
    walk,
)


class Use(enum.IntEnum):
    """The most that the constructors do with a value."""

    STORED = 0
    TESTED = 1
    CONVERTED = 2
    READ_IF_TEXT = 3
    READ = 4


_TYPE_TESTS = {"isinstance", "callable", "is_arg_set"}
_TRUTH_TESTS = {"bool", "any", "all", "exactly_one", "at_most_one"}
#: These rebuild a container without looking into its strings.
_CONVERTERS = {"list", "tuple", "dict", "copy", "deepcopy", "convert_env_vars"}
_ADDERS = {"append", "extend", "update"}
#: BashOperator keeps its command, or looks at it, only to learn whether it ends in a `template_ext`.
_SCRIPT_TESTS = {"_is_inline_command", "_unrendered_bash_command"}
#: AwsHookParams.from_constructor hands these back, to be stored under the same names.
_AWS_HOOK_PARAMS = ("aws_conn_id", "region_name", "verify", "botocore_config")
_MESSAGES = {"warn", "warning", "info", "debug", "error"}


def constructor_code(operator: type) -> list[Function]:
    """What runs on the operator while its file is parsed, with each method and property that it leads to."""
    classes = own_classes(operator)
    every = [method for cls in classes for method in methods(cls)]
    found = [method for method in every if method.node.name in ("__init__", "prepare_template")]
    for function in found:
        for node in walk(function.node):
            if isinstance(node, ast.Attribute) and (is_name(node.value, "self") or _is_super(node.value)):
                # Every override, since one may call the next.
                named = [method for method in every if method.node.name == node.attr and method not in found]
                found += [method for method in named if method.is_decorated("setter") != _is_load(node)]
    return found


class Trace:
    """Where the value of one keyword goes."""

    def __init__(self, operator: type, code: list[Function], keyword: str) -> None:
        self.use = Use.STORED
        #: The operator's attributes that end up holding the value.
        self.attributes: set[str] = set()
        self._operator = operator
        self._classes = own_classes(operator)
        self._code = code
        self._seen: set[tuple[ast.AST, str]] = set()
        self._returning: set[ast.AST] = set()
        self._pass_keyword(find_method(self._classes, "__init__"), keyword)

    def _note(self, use: Use) -> None:
        self.use = max(self.use, use)

    def _first_time(self, function: Function, what: str) -> bool:
        new = (function.node, what) not in self._seen
        self._seen.add((function.node, what))
        return new

    def _pass_keyword(self, function: Function | None, keyword: str) -> None:
        if function and keyword in function.parameters():
            self._follow_name(function, keyword)
        elif function and function.node.args.kwarg:
            self._follow_kwargs(function, function.node.args.kwarg.arg, keyword)
        else:
            self._note(Use.READ)

    def _follow_name(self, function: Function, name: str) -> None:
        if self._first_time(function, name):
            for node in _loads(function, name):
                self._follow(node, function)

    def _follow_kwargs(self, function: Function, kwargs: str, keyword: str) -> None:
        if not self._first_time(function, f"**{keyword}"):
            return
        for node in _loads(function, kwargs):
            user = parent(node)
            if isinstance(user, ast.keyword) and user.arg is None:
                self._pass_keyword(self._callee(parent(user), function), keyword)
            elif item := _item(node):
                if item[0] == keyword and not isinstance(getattr(item[1], "ctx", None), (ast.Store, ast.Del)):
                    self._follow(item[1], function)
            elif not (isinstance(user, ast.Compare) and isinstance(user.left, ast.Constant)):
                self._note(Use.READ)

    def _follow_attribute(self, name: str) -> None:
        if name in self.attributes or name in _SCRIPT_TESTS:
            return
        self.attributes.add(name)
        if hasattr(type(getattr(self._operator, name, None)), "__set__"):
            self._note(Use.READ)
        for function in self._code:
            for node in attributes_of("self", function.node):
                if node.attr == name and _is_load(node):
                    self._follow(node, function)

    def _follow(self, node: ast.AST, function: Function) -> None:
        """Judge what is done with an expression that holds the value."""
        user = parent(node)
        if _in_a_message(node) or _is_identity_test(user) or isinstance(user, ast.Expr):
            return
        if any(self._is_script_test(test, node) for test in [parent(user), *_conditions(node)]):
            return
        if getattr(user, "test", None) is node or isinstance(getattr(user, "op", None), ast.Not):
            self._note(Use.STORED if _only_picks_an_empty_fallback(user) else Use.TESTED)
        elif isinstance(user, ast.BoolOp):
            if node is not user.values[-1] and not _only_picks_an_empty_fallback(user):
                self._note(Use.TESTED)
            self._follow(user, function)
        elif isinstance(user, ast.IfExp) or (called_name(user) == "cast"):
            self._follow(user, function)
        elif isinstance(user, (ast.Assign, ast.AnnAssign)):
            for target in user.targets if isinstance(user, ast.Assign) else [user.target]:
                self._assign(target, function)
        elif isinstance(user, (ast.List, ast.Tuple, ast.Starred)) or _is_unpacked_into(user, node):
            if called_name(parent(user)) in _TRUTH_TESTS:
                self._note(Use.TESTED)
            else:
                self._note(Use.CONVERTED)
                self._follow(user, function)
        elif isinstance(user, ast.Attribute) and user.attr == "copy":
            self._note(Use.CONVERTED)
            self._follow(parent(user), function)
        elif isinstance(user, ast.Attribute) and user.attr in _ADDERS:
            self._note(Use.CONVERTED)
        elif isinstance(user, ast.keyword) and user.arg:
            self._pass(node, parent(user), user.arg, function)
        elif isinstance(user, ast.Call) and node in user.args:
            self._pass(node, user, user.args.index(node), function)
        elif isinstance(user, ast.Return) and not function.is_decorated("property"):
            self._returning.add(function.node)
        else:
            self._read(node)

    def _read(self, node: ast.AST) -> None:
        only_text = any(_is_text_test(test, node) for test in _conditions(node))
        self._note(Use.READ_IF_TEXT if only_text else Use.READ)

    def _is_script_test(self, test: ast.AST, value: ast.AST) -> bool:
        """`value.endswith(".json")` for one of `template_ext`, which callers rule out anyway."""
        if not (isinstance(test, ast.Call) and called_name(test) == "endswith"):
            return False
        endings = strings(test)
        same = ast.dump(vars(test.func)["value"]) == ast.dump(value)
        return same and bool(endings) and endings <= set(getattr(self._operator, "template_ext", ()))

    def _assign(self, target: ast.AST, function: Function) -> None:
        if isinstance(target, ast.Name):
            self._follow_name(function, target.id)
        elif isinstance(target, ast.Attribute) and is_name(target.value, "self"):
            self._follow_attribute(target.attr)
        else:
            self._note(Use.READ)

    def _pass(self, node: ast.AST, call: ast.AST, argument: str | int, function: Function) -> None:
        name = called_name(call)
        if name in _TYPE_TESTS | _SCRIPT_TESTS or (name == "dumps" and isinstance(parent(call), ast.Expr)):
            return
        if name in _TRUTH_TESTS:
            self._note(Use.TESTED)
        elif name in _CONVERTERS and argument == 0:
            self._note(Use.CONVERTED)
            self._follow(call, function)
        elif name == "from_constructor" and isinstance(argument, int) and argument < len(_AWS_HOOK_PARAMS):
            self._follow_attribute(_AWS_HOOK_PARAMS[argument])
        elif callee := self._callee(call, function):
            if isinstance(argument, str):
                self._pass_keyword(callee, argument)
            elif argument < len(callee.positional()) and not _passes_self(call):
                self._follow_name(callee, callee.positional()[argument])
            else:
                self._note(Use.READ)
            if callee.node in self._returning:
                self._follow(call, function)
        else:
            self._read(node)

    def _callee(self, call: ast.AST, caller: Function) -> Function | None:
        target = call.func if isinstance(call, ast.Call) else None
        if isinstance(target, ast.Name):
            return find_function(caller.module, target.id)
        if not isinstance(target, ast.Attribute):
            return None
        if is_name(target.value, "self"):
            return find_method(self._classes, target.attr)
        if _is_super(target.value) and caller.owner:
            return find_method(self._classes[self._classes.index(caller.owner) + 1 :], target.attr)
        named = [cls for cls in self._classes if is_name(target.value, cls.__name__)]
        return find_method(named[0].__mro__, target.attr) if named else None


def is_opaque(code: list[Function]) -> bool:
    """Whether values can be reached in ways that `Trace` does not see, such as through `vars(self)`."""
    for function in code:
        if any(called_name(node) in ("locals", "vars") for node in walk(function.node)):
            return True
        for node in _loads(function, "self"):
            user = parent(node)
            if isinstance(user, ast.Attribute):
                if user.attr in ("__dict__", "__getattribute__"):
                    return True
            elif called_name(user) not in ("super", "type", "isinstance", "hasattr", "__init__"):
                return True
    return False


@cache
def _loads(function: Function, name: str) -> list[ast.AST]:
    nodes = (node for statement in function.node.body for node in walk(statement))
    return [node for node in nodes if is_name(node, name) and _is_load(node)]


def _is_load(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load) or isinstance(parent(node), ast.AugAssign)


def _is_super(node: ast.AST) -> bool:
    return called_name(node) == "super"


def _passes_self(call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and any(is_name(argument, "self") for argument in call.args)


def _item(kwargs: ast.AST) -> tuple[object, ast.AST] | None:
    """The key and the whole expression of `kwargs["key"]`, `kwargs.get("key")` and their like."""
    user = parent(kwargs)
    key: ast.AST | None = None
    if isinstance(user, ast.Subscript):
        key = user.slice
        if type(key).__name__ == "Index":  # Python 3.8
            key = vars(key)["value"]
    elif isinstance(user, ast.Attribute) and user.attr in ("get", "pop", "setdefault"):
        user = parent(user)
        key = user.args[0] if isinstance(user, ast.Call) else None
    return (key.value, user) if isinstance(key, ast.Constant) else None


def _in_a_message(node: ast.AST) -> bool:
    """Whether it only words an error, or only decides or words a warning."""
    while not isinstance(node, ast.stmt):
        node = parent(node)
    return isinstance(node, ast.Raise) or _only_logs(node)


def _only_logs(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return all(_only_logs(inner) for inner in statement.body + statement.orelse)
    return isinstance(statement, ast.Expr) and called_name(statement.value) in _MESSAGES


def _conditions(node: ast.AST) -> Iterator[ast.AST]:
    """What is true whenever this expression is evaluated."""
    while not isinstance(node, ast.FunctionDef):
        user = parent(node)
        if isinstance(user, ast.If) and node in user.body:
            yield from _conjuncts(user.test)
        elif isinstance(user, ast.BoolOp) and node in _conjuncts(user):
            yield from user.values[: user.values.index(node)]
        node = user


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


def _is_text_test(test: ast.AST, value: ast.AST) -> bool:
    if not (isinstance(test, ast.Call) and called_name(test) == "isinstance"):
        return False
    return ast.dump(test.args[0]) == ast.dump(value) and is_name(test.args[1], "str")


def _is_identity_test(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and all(isinstance(op, (ast.Is, ast.IsNot)) for op in node.ops)


def _is_unpacked_into(container: ast.AST, node: ast.AST) -> bool:
    return (
        isinstance(container, ast.Dict)
        and node in container.values
        and container.keys[container.values.index(node)] is None
    )


def _only_picks_an_empty_fallback(node: ast.AST) -> bool:
    """`x or {}` and `x if x else {}`."""
    if isinstance(node, ast.BoolOp):
        return isinstance(node.op, ast.Or) and len(node.values) == 2 and _is_empty(node.values[1])
    return (
        isinstance(node, ast.IfExp) and ast.dump(node.test) == ast.dump(node.body) and _is_empty(node.orelse)
    )


def _is_empty(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return is_name(node.func, "dict", "list") and not node.args and not node.keywords
    return isinstance(node, (ast.List, ast.Tuple, ast.Dict)) and not getattr(
        node, "elts", getattr(node, "keys", ())
    )
