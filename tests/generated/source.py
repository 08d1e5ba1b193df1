"""A project under construction: modules, the scopes in them, and the ways one takes a name from another."""

from dataclasses import dataclass, field
from textwrap import indent

#: In the order in which they may import each other. No helper says "dag", so Airflow scans none.
HELPERS = ("settings", "kit.tools")
ENTRIES = ("first", "second")


@dataclass(eq=False)
class Scope:
    """A module's top level, or a block inside it. Statements are added at its end."""

    module: "Module"
    parent: "Scope | None" = None
    statements: list[str] = field(default_factory=list)
    #: Names bound here so far, each with its kind of value.
    values: dict[str, str] = field(default_factory=dict)

    def add(self, statement):
        self.statements.append(statement)

    def child(self, **values):
        return Scope(self.module, self, values=values)

    def outwards(self):
        return [self, *self.parent.outwards()] if self.parent else [self]

    def block(self, *last):
        return indent("\n".join([*self.statements, *last]), "    ")


class Module:
    def __init__(self, name):
        self.name, self.imports, self.top = name, {}, Scope(self)

    @property
    def path(self):
        return f"dags/{self.name.replace('.', '/')}.py"

    def need(self, *statements):
        self.imports.update(dict.fromkeys(statements))

    def text(self):
        return "\n\n".join(filter(None, ["\n".join(self.imports), *self.top.statements])) + "\n"


class Source:
    """Every choice is a draw, and the first option is the plainest, so that Hypothesis can shrink."""

    def __init__(self, choose):
        self.choose = choose
        self.modules = {name: Module(name) for name in (*HELPERS, *ENTRIES, "kit.__init__")}
        self._names = 0
        # A program of only unusual shapes is refused whole. Faults hide where one meets plain code.
        self._plainness = choose([1, 2, 4])

    def one_in(self, n):
        return self.choose(range(n)) == n - 1

    def shape(self, shapes):
        """The first few of each table are those that the rules handle best."""
        return self.choose(shapes if self.one_in(self._plainness) else shapes[:4])

    def fresh(self, stem):
        self._names += 1
        return f"{stem}{self._names}"

    def visible(self, scope):
        """The scopes whose names this one can use: those around it, and the helpers that it may import."""
        name = scope.module.name
        helpers = HELPERS[: HELPERS.index(name)] if name in HELPERS else HELPERS
        return [*scope.outwards(), *(self.modules[helper].top for helper in helpers)]

    def shared_home(self, scope):
        """The top level of this module or of a helper."""
        return self.choose([each for each in self.visible(scope) if not each.parent])

    def take(self, scope, home, name):
        """How `scope` spells a name of `home`."""
        user, owner = scope.module, home.module.name
        if user is home.module:
            return name
        short = owner.rpartition(".")[2]
        ways = [
            (f"from {owner} import {name}", name),
            (f"from {owner} import {name}", name),
            (f"import {owner}", f"{owner}.{name}"),
            (f"import {owner} as {short}_module", f"{short}_module.{name}"),
            (f"from {owner} import {name} as {name}_too", f"{name}_too"),
            (f"from {owner} import *", name),
        ]
        if owner == "kit.tools":
            ways += [("from kit import tools", f"tools.{name}"), (f"from kit import {name}", name)]
        statement, spelling = self.choose(ways)
        if statement == f"from kit import {name}":
            self.modules["kit.__init__"].need(f"from .tools import {name}")
        user.need(statement)
        return spelling

    def files(self):
        used = [module for module in self.modules.values() if module.imports or module.top.statements]
        files = {module.path: module.text() for module in used}
        return {"dags/kit/__init__.py": "", **files} if "dags/kit/tools.py" in files else files
