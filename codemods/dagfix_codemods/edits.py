"""The edits that a fix can ask for. Each is a plain value, so two fixes that ask for one get it once.

`render` hands each to its transformer. Write new code with `\\n`: it becomes the file's line ending.
"""

from __future__ import annotations

from typing import NamedTuple

from dagfix_codemods.source import Span


class Body(NamedTuple):
    """The top of a function's body, or of an `if`'s, where imports and statements can be added."""

    owner: Span


class Replace(NamedTuple):
    """Replaces a whole expression, or the name of an attribute or keyword, with an expression."""

    path: str
    span: Span
    text: str
    #: Applies to the copies that a `Defer` makes of the statement around it, not to the statement.
    in_copies: bool = False


class Template(NamedTuple):
    """A Jinja template, spelt for each quote that the Python string around it may have."""

    in_double_quotes: str
    in_single_quotes: str

    def within(self, quote: str) -> str:
        return self.in_double_quotes if quote[0] == '"' else self.in_single_quotes


class UseTemplate(NamedTuple):
    """Replaces a look-up with a template."""

    path: str
    span: Span
    template: Template
    #: The f-string of which the look-up is a whole placeholder, and which one it is, from 0.
    f_string: Span | None = None
    placeholder: int = 0


class JoinStrings(NamedTuple):
    """In a sum of strings, makes one literal of a new template and the literals beside it."""

    path: str
    span: Span
    template: Template


class JoinAddresses(NamedTuple):
    """Turns a list display into one string, with commas between its items. An empty one becomes `()`."""

    path: str
    span: Span


class WrapInCall(NamedTuple):
    """Turns an expression into `function(expression)`."""

    path: str
    span: Span
    function: str


class AddArgument(NamedTuple):
    """Adds `name=value` to a call, or to a decorator that has no parentheses yet."""

    path: str
    span: Span
    name: str
    value: str


class AssignResult(NamedTuple):
    """Turns an expression statement into an assignment to `name`."""

    path: str
    statement: Span
    name: str


class AddDagCall(NamedTuple):
    """Adds the statement that calls a DAG's function."""

    path: str
    #: The whole lines of the statement that it follows.
    after: Span
    code: str


class AddBlock(NamedTuple):
    """Inserts indented statements or comments at the start of a line, with `blank_lines` on each side."""

    path: str
    offset: int
    text: str
    blank_lines: int = 0
    #: A name that it binds, which no other fix may bind too.
    defines: str = ""


class AddWrapper(NamedTuple):
    """Adds a top-level function that holds an import, and calls what that gives."""

    path: str
    offset: int
    #: The first expression that it stands in for. Imports are copied into it by this span.
    use: Span
    name: str
    code: str


class CopyFunction(NamedTuple):
    """Adds a copy below a top-level function, with another name and docstring and these edits made in it."""

    path: str
    function: Span
    name: str
    docstring: str
    edits: tuple[Edit, ...]


class Create(NamedTuple):
    path: str
    text: str


class AppendLines(NamedTuple):
    """Adds lines to the end of a file that is not Python, and that need not exist, under a heading."""

    path: str
    heading: str
    lines: tuple[str, ...]


class NeedImport(NamedTuple):
    """Adds `from module import name` at the top of the file, or `import module` with no name."""

    path: str
    module: str
    name: str = ""
    #: Orders it among the file's imports.
    first_party: bool = False


class EditImport(NamedTuple):
    """Takes a name out of an import statement, puts one in, or both."""

    path: str
    statement: Span
    #: The position of the name within the statement. One that is added goes after it: -1 puts it first.
    position: int
    remove: bool
    add: str = ""
    #: The new name is written `name as name`, which tells linters that it is exported.
    is_exported: bool = False


class CopyImport(NamedTuple):
    path: str
    #: Where the name was imported, which keeps the copies in order.
    origin: int
    #: `import` or `from x import`, and what follows it.
    head: str
    clause: str
    comment: str
    #: A function, the accessor or wrapper for the code at this span, or None for `if TYPE_CHECKING`.
    into: Body | Span | None
    #: The comment lines above it that are about it alone, and go with it.
    remarks: Span | None = None


class Accessor(NamedTuple):
    """A cached function that takes the place of an assignment."""

    name: str
    decorator: str
    #: The name to return after running the whole statement. Without one, the assigned value is returned.
    result: str = ""
    returns: str = ""
    docstring: str = ""
    #: As `name = decorator(lambda: value)`, unless it has to hold an import.
    one_line: bool = False


class Defer(NamedTuple):
    """Makes an assignment run later: in each of some functions, or in an accessor. With neither, it goes."""

    path: str
    statement: Span
    into: tuple[Body, ...] = ()
    accessor: Accessor | None = None
    #: The statement also stays, for uses that get a template from it.
    keep: bool = False


class MakeProperty(NamedTuple):
    """Turns `self.name = value` in a constructor into a cached property below that constructor."""

    path: str
    statement: Span
    constructor: Span
    decorator: str
    #: Each parameter that the value reads, with the attribute that holds it.
    attributes: tuple[tuple[str, str], ...]
    #: The parameters that the constructor must now keep, in the statement's place.
    stored: tuple[str, ...]


class EarlyCall(NamedTuple):
    """Calls an accessor at the top of a function."""

    path: str
    into: Body
    call: str


Edit = (
    Replace
    | UseTemplate
    | JoinStrings
    | JoinAddresses
    | WrapInCall
    | AddArgument
    | AssignResult
    | AddDagCall
    | AddBlock
    | AddWrapper
    | CopyFunction
    | Create
    | AppendLines
    | NeedImport
    | EditImport
    | CopyImport
    | Defer
    | MakeProperty
    | EarlyCall
)
