"""The project index: a `Project` of files, and each parsed one as a `Module`. Each needs the other."""

from __future__ import annotations

import ast
import builtins
from collections import ChainMap, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property, wraps
from itertools import chain, filterfalse, islice
from re import Pattern
from typing import Any, NamedTuple, TypeVar, cast

from dagfix_codemods.airflow.discovery import Layout
from dagfix_codemods.airflow.names import canonical
from dagfix_codemods.analysis.index.import_graph import Edge, ImportGraph
from dagfix_codemods.analysis.index.locate import Locator
from dagfix_codemods.analysis.index.scopes import Scopes, Symbol
from dagfix_codemods.model import Finding, Fix, Refusal, Unindexed
from dagfix_codemods.regex import regex
from dagfix_codemods.settings import Settings
from dagfix_codemods.source import Located, Source, SourceError

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

#: Characters of source whose trees are kept between two files. A tree takes about 80 times its text.
#: The second is for a project of many files, where each of several processes holds that much.
_TREE_BUDGET = 3_000_000, 800_000
_MANY_FILES = 1000
#: With more than this share of the trees parsed for a second time, the budget is too small for the project.
_REPARSED_SHARE = 0.2
_DEFINES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_ASSIGNS = ast.Assign, ast.AnnAssign
#: Turns all but the bytes of names into spaces. Splitting at those is several times faster than a pattern.
_SPACES = bytes(c if c > 127 or chr(c).isalnum() or chr(c) == "_" else 32 for c in range(256))
_DEFINED = regex(r"def[\s\\]+(\w+)")
_CHAINED = regex(r"\.(\w++)(?=\.)")
_UNASKED: Any = object()


class Site(NamedTuple):
    """A node of a syntax tree, with the module that it is in."""

    module: Module
    node: Any

    def seen_from(self, module: Module) -> str:
        """The place in words: "line 12", or "dags/settings.py:12" from another file."""
        return (
            f"line {self.node.lineno}" if module is self.module else f"{self.module.path}:{self.node.lineno}"
        )


class Definition(NamedTuple):
    """A name that the project's own code defines."""

    module: Module
    symbol: Symbol

    @property
    def node(self) -> ast.AST | None:
        """What binds the name, if only one thing does."""
        return self.symbol.bindings[0] if len(self.symbol.bindings) == 1 else None

    def def_or_class(self) -> Site | None:
        module, binding = self.module, self.node
        if type(binding) in _DEFINES:
            return Site(module, binding)
        # `notify = Notifier` is one more name for the class.
        value = binding and module.assigned_to(binding)
        named = module.definition(value) if value else None
        return Site(named.module, named.node) if named and type(named.node) is ast.ClassDef else None


class Package(NamedTuple):
    """One of the project's own modules or packages, as a value."""

    place: str


#: A string is the dotted name of something outside the project.
Meaning = str | Definition | Package


def remembered(question: F) -> F:
    """Caches a question's answers on the module that is its first argument."""

    def ask(module: Module, *arguments: Hashable) -> Any:
        key = (question, *arguments)
        answer = module.answers.get(key, _UNASKED)
        if answer is _UNASKED:
            answer = module.answers[key] = question(module, *arguments)
        return answer

    def ask_about(module: Module, subject: Hashable) -> Any:
        """`ask` for the commonest questions. Python calls a function much sooner without `*`."""
        answer = module.answers.get(key := (question, subject), _UNASKED)
        if answer is _UNASKED:
            answer = module.answers[key] = question(module, subject)
        return answer

    has_one_subject = question.__code__.co_argcount == 2 and not question.__defaults__
    return cast("F", wraps(question)(ask_about if has_one_subject else ask))


def lasting(question: F) -> F:
    """Like `remembered`, for a question that one file's text settles, and whose answer holds no `Module`.

    The answer is kept while the file is unchanged, however often a fix changes the project.
    """

    @wraps(question)
    def ask(module: Module, subject: Hashable = _UNASKED) -> Any:
        answer = module.source.answers.get(key := (question, subject), _UNASKED)
        if answer is _UNASKED:
            answer = question(module) if subject is _UNASKED else question(module, subject)
            module.source.answers[key] = answer
        return answer

    return cast("F", ask)


def words_of(text: str) -> set[str]:
    """The runs of letters, digits and underscores in a text. All that is not ASCII counts as a letter."""
    return set(text.encode(errors="replace").translate(_SPACES).decode().split())


def holds_any(text: str, words: Iterable[str]) -> bool:
    return any(map(text.__contains__, words))


@lasting
def mentions(module: Module, words: tuple[str, ...]) -> bool:
    return holds_any(module.source.text, words)


def known_answer(question: Any, module: Module, argument: Hashable) -> Any:
    """The cached answer of a `remembered` function, or None."""
    return module.answers.get((question.__wrapped__, argument))


def assume(question: Any, module: Module, argument: Hashable, answer: object) -> None:
    """Sets a provisional answer for a `remembered` function, which it gets if it recurses into itself."""
    module.answers[question.__wrapped__, argument] = answer


def forget_answers(module: Module, questions: Iterable[Any], *, since: int) -> None:
    """Drops the answers to `remembered` functions that came after a module had this many answers."""
    asked = [question.__wrapped__ for question in questions]
    for key in list(islice(reversed(module.answers), len(module.answers) - since)):
        if key[0] in asked:
            del module.answers[key]


class Module:
    def __init__(
        self, project: Project, source: Source, scopes: Scopes, qualified: dict[ast.AST, str] | None = None
    ) -> None:
        """`qualified` holds the outside names that are resolved already, and gains the rest."""
        self.project = project
        self.settings = project.settings
        self.path = source.path
        self.source = source
        self.tree = source.tree
        self.scopes = scopes
        self.parents = scopes.parents
        self.answers: dict[Hashable, Any] = {}
        self._qualified = {} if qualified is None else qualified
        self._attributes: dict[ast.AST, tuple[Meaning, ...]] = {}
        self._defined: dict[ast.AST, Site | None] = {}
        self._meanings: dict[Symbol | str, tuple[Meaning, ...]] = {}

    def forget(self) -> None:
        """Clears the module's caches. They refer back to it, and collecting cycles is slow."""
        for cache in (self.answers, self._attributes, self._defined, self._meanings):
            cache.clear()

    def finding(self, rule: str, node: Located, subject: str, message: str, remedy: Fix | Refusal) -> Finding:
        start, end = self.source.span(node)
        return Finding(
            rule,
            self.path,
            *self.source.position(start),
            *self.source.position(end),
            message,
            subject,
            fix=remedy if isinstance(remedy, Fix) else None,
            refusal=remedy if isinstance(remedy, Refusal) else None,
        )

    def qualified(self, node: ast.AST) -> str:
        """The dotted name of something from outside the project, in its canonical spelling, or ""."""
        name = self._qualified.get(node)
        if name is None:
            found = self.meanings(node)
            name = canonical(found[0]) if found and type(found[0]) is str else ""
            if len(found) > 1 and not all(
                isinstance(other, str) and canonical(other) == name for other in found
            ):
                name = ""
            self._qualified[node] = name
        return name

    def definition(self, node: ast.AST) -> Definition | None:
        """The project's own definition that a name or dotted name reads, through any imports."""
        found = self.meanings(node)
        return found[0] if len(found) == 1 and type(found[0]) is Definition else None

    def defined_as(self, node: ast.AST) -> Site | None:
        """The `def` or `class` that a name or dotted name reads."""
        site: Site | None = self._defined.get(node, _UNASKED)
        if site is _UNASKED:
            found = self.definition(node)
            site = self._defined[node] = found and found.def_or_class()
        return site

    def value_of(self, node: ast.AST) -> Site | None:
        """The expression assigned to a name or dotted name that is assigned only once."""
        found = self.definition(node)
        value = found and (binding := found.node) and found.module.assigned_to(binding)
        return Site(found.module, value) if found and value else None

    def assigned_to(self, target: ast.AST) -> ast.expr | None:
        parent: Any = self.parents.get(target)
        return parent.value if type(parent) in _ASSIGNS else None

    @cached_property
    def calls_by_name(self) -> dict[str, list[ast.Call]]:
        """Calls by the `qualified` name of what they call."""
        calls = defaultdict(list)
        for call in self.scopes.calls:
            calls[self.qualified(call.func)].append(call)
        return dict(calls)

    def outside_names(self, starts: str | tuple[str, ...]) -> list[ast.expr]:
        """The reads of names and dotted names whose `qualified` name, with a dot added, starts so."""
        return [node for name, nodes in self._outside.items() if name.startswith(starts) for node in nodes]

    @cached_property
    def _outside(self) -> dict[str, list[ast.expr]]:
        symbols = (each for scope in self.scopes.of.values() for each in scope.symbols.values())
        defined = (
            each.reads for each in symbols if any(type(m) is not Definition for m in self.name_meanings(each))
        )
        found = defaultdict[str, list[ast.expr]](list)
        for node in chain(*defined, *self.scopes.unbound.values()):
            while True:
                found[f"{self.qualified(node)}."].append(node)
                if type(node := self.parents[node]) is not ast.Attribute:
                    break
        return found

    def meanings(self, node: ast.AST) -> tuple[Meaning, ...]:
        """What a name or dotted name may be. Imports under `try` and `except` give several."""
        if type(node) is ast.Name:
            symbol = self.scopes.symbol_of.get(node)
            found = self._meanings.get(symbol or node.id) or self.name_meanings(symbol or node.id)
            return self._before_rebinding(node, symbol, found) if symbol and len(found) > 1 else found
        if type(node) is not ast.Attribute:
            return ()
        members = self._attributes.get(node)
        if members is None:
            members = ()
            for owner in self.meanings(node.value):
                members += self._member(owner, node.attr)
            self._attributes[node] = members
        return members

    def _before_rebinding(
        self, read: ast.Name, symbol: Symbol, found: tuple[Meaning, ...]
    ) -> tuple[Meaning, ...]:
        """Narrows a rebound name to its import, where it is used as a decorator.

        `@dag` is Airflow's decorator, even in a file that goes on to say `dag = sales()`.
        """
        imported = tuple(m for m in found if isinstance(m, str))
        is_airflows = bool(imported) and all(name.startswith("airflow.") for name in imported)
        if not is_airflows or set(found) != {*imported, Definition(self, symbol)}:
            return found
        decorates = any(
            child in getattr(parent, "decorator_list", ()) for parent, child in self.scopes.ancestors(read)
        )
        return imported if decorates else found

    def name_meanings(self, name: Symbol | str) -> tuple[Meaning, ...]:
        found = self._meanings.get(name)
        if found is None:
            self._meanings[name] = ()  # ends import cycles
            found = self._unbound(name) if isinstance(name, str) else self._bound(name)
            found = self._meanings[name] = tuple(dict.fromkeys(found)) if len(found) > 1 else found
        return found

    def import_meanings(self, alias: ast.alias) -> tuple[Meaning, ...]:
        statement, locator = self.parents[alias], self.project.locator
        if isinstance(statement, ast.Import):
            places = locator.find(self.path, alias.name)
            for _ in range(0 if alias.asname else alias.name.count(".")):
                places = tuple(place.rpartition("/")[0] for place in places)
            return tuple(map(Package, places)) or (
                alias.name if alias.asname else alias.name.partition(".")[0],
            )
        dotted = statement.module or ""
        if places := locator.find(self.path, dotted, statement.level):
            return tuple(m for place in places for m in self._member(Package(place), alias.name))
        own = self.project.locator.submodules(self.path, dotted, (), alias.name)
        return tuple(map(Package, own)) or (f"{'.' * statement.level}{dotted}.{alias.name}",)

    def undefined_reads(self) -> list[ast.Name]:
        """Reads of names that nothing binds, in order. Python itself binds `__file__` and its kin."""
        unbound = self.scopes.unbound
        missing = [name for name in unbound if not name.startswith("__") and not self.name_meanings(name)]
        return sorted((read for name in missing for read in unbound[name]), key=lambda read: read.lineno)

    def is_own_import(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """Whether a statement imports from the project itself."""
        project, path = self.project, self.path
        if isinstance(statement, ast.Import):
            return any(project.locator.find(path, alias.name) for alias in statement.names)
        dotted = statement.module or ""
        places = project.locator.find(path, dotted, statement.level)
        return bool(places) or any(
            project.locator.submodules(path, dotted, (), alias.name) for alias in statement.names
        )

    def files_loaded(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> list[str]:
        """The project's files that one name of an import statement stands for."""
        locator = self.project.locator
        if isinstance(statement, ast.Import):
            places = locator.find(self.path, alias.name)
        else:
            places = locator.find(self.path, statement.module or "", statement.level)
            places += locator.submodules(self.path, statement.module or "", places, alias.name)
        return [file for place in places if (file := locator.file(place))]

    @cached_property
    def star_imports(self) -> list[ast.alias]:
        return [statement.names[0] for statement in self.scopes.imports if statement.names[0].name == "*"]

    def star_meanings(self, star: ast.alias, name: str) -> tuple[Meaning, ...] | None:
        """What an `import *` gives under a name. None if it is from outside the project."""
        statement = self.parents[star]
        places = self.project.locator.find(self.path, statement.module or "", statement.level)
        found = tuple(m for place in places for m in self._member(Package(place), name))
        return None if not places else () if found == (f"builtins.{name}",) else found

    def _bound(self, symbol: Symbol) -> tuple[Meaning, ...]:
        found: tuple[Meaning, ...] = ()
        for binding in symbol.bindings:
            if type(binding) is ast.alias:
                found += self.import_meanings(binding)
                continue
            # `get = Variable.get` is one more spelling.
            value = self.assigned_to(binding) if len(symbol.bindings) == 1 else None
            renamed = self.meanings(value) if value else ()
            is_outside = renamed and all(isinstance(meaning, str) for meaning in renamed)
            found += renamed if is_outside else (Definition(self, symbol),)
        return found

    def _unbound(self, name: str) -> tuple[Meaning, ...]:
        outside = ""
        own: tuple[Meaning, ...] = ()
        for star in reversed(self.star_imports):
            found = self.star_meanings(star, name)
            own += found or ()
            if found and self.parents[self.parents[star]] is self.tree:
                break  # Under an `if` or a `try`, an earlier one may give it instead.
            if found is None and not outside.startswith("airflow"):
                outside = f"{self.parents[star].module}.{name}"
        if own:
            return own
        if hasattr(builtins, name):
            return (f"builtins.{name}",)
        return (outside,) if outside else ()

    def _member(self, owner: Meaning, name: str) -> tuple[Meaning, ...]:
        if isinstance(owner, str):
            return (f"{owner}.{name}",)
        if isinstance(owner, Definition):
            return ()
        path = self.project.locator.file(owner.place)
        module = self.project.module_or_none(path) if path else None
        found = module.name_meanings(module.scopes.top.symbols.get(name) or name) if module else ()
        child = self.project.locator.child(owner.place, name)
        return (
            (Package(child),)
            if child and not (found and module and name in module.scopes.top.symbols)
            else found
        )


class Project:
    def __init__(
        self,
        files: Mapping[str, str],
        settings: Settings,
        name: str = "",
        attachments: Mapping[str, str] | None = None,
        unindexed: Callable[[], Sequence[Unindexed]] = tuple,
    ) -> None:
        """`attachments` keeps the files that are only searched apart from the rest."""
        self.files = files
        self._attachments = files if attachments is None else attachments
        self.unindexed = unindexed
        self.settings = settings
        #: The root folder's name, under which the project may be imported as a package.
        self.name = name
        self.paths = dict.fromkeys(files)
        self._texts: dict[str, str] = {}
        self.layout = Layout(self.paths, self.text, settings)
        self._edges: dict[str, list[Edge]] = {}
        self._parsed: dict[str, tuple[Source, Scopes]] = {}
        self._qualified: defaultdict[str, dict[ast.AST, str]] = defaultdict(dict)
        self._drafts: dict[str, tuple[Source, Scopes]] = {}
        self._parsed_size = 0
        self._tree_budget = _TREE_BUDGET[len(self.paths) > _MANY_FILES]
        self._released: set[str] = set()
        self._modules: dict[str, Module | SourceError] = {}
        self._facts: dict[Hashable, Any] = {}
        self._attachment_facts: dict[Hashable, Any] = {}
        self._text_facts: defaultdict[str, dict[Hashable, Any]] = defaultdict(dict)
        #: What each search found, and the files that have changed since.
        self._searches: dict[Hashable, tuple[dict[str, Any], frozenset[str]]] = {}

    def with_changes(self, changes: Mapping[str, str]) -> Project:
        """The project with these texts in place. Only what they may alter is worked out again."""
        layers = self.files.maps if isinstance(self.files, ChainMap) else [{}, self.files]
        files = ChainMap({**layers[0], **changes}, *cast("list[Any]", layers[1:]))
        changed = Project(files, self.settings, self.name, self._attachments, self.unindexed)
        changed._parsed = {path: kept for path, kept in self._parsed.items() if path not in changes}
        changed._parsed |= {p: kept for p, kept in self._drafts.items() if kept[0].text == changes.get(p)}
        edited = frozenset(path for path in changes if path.endswith(".py"))
        changed._searches = {key: (found, stale | edited) for key, (found, stale) in self._searches.items()}
        changed._text_facts.update(each for each in self._text_facts.items() if each[0] not in changes)
        changed._attachment_facts = self._attachment_facts
        changed.layout.learn_from(self.layout, changes)
        changed._tree_budget = self._tree_budget
        changed._parsed_size = sum(len(source.text) for source, _ in changed._parsed.values())
        if edited <= self.paths.keys() and changed.layout.dag_folders == self.layout.dag_folders:
            changed._edges = {path: kept for path, kept in self._edges.items() if path not in changes}
            changed.locator = self.locator
            # What a name means depends only on its file, and on those that it imports.
            stale = edited.union(*map(self.imports.dependents, edited)) if self._qualified else edited
            changed._qualified.update(each for each in self._qualified.items() if each[0] not in stale)
        return changed

    @cached_property
    def python_files(self) -> list[str]:
        return sorted(path for path in self.paths if path.endswith(".py"))

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.paths, self.layout, self.settings, self.text)

    @cached_property
    def imports(self) -> ImportGraph:
        return ImportGraph(self.python_files, self.text, self.locator, self._edges)

    def text(self, path: str) -> str:
        """A file's text, for searching. An unreadable file has none; `module` says why."""
        text = self._texts.get(path)
        if text is None:
            try:
                text = self._texts[path] = self.files[path]
            except SourceError:
                return ""
        return text

    def attachments(
        self, endings: tuple[str, ...], wanted: Callable[[str], object] = bool
    ) -> Iterator[tuple[str, str]]:
        for path in sorted(path for path in self._attachments if path.endswith(endings) and wanted(path)):
            with suppress(SourceError):
                yield path, self._attachments[path]

    def with_settings(self, settings: Settings) -> Project:
        return Project(self.files, settings, self.name, self._attachments, self.unindexed)

    def module(self, path: str) -> Module:
        """The parsed file at a path. Raises SourceError if it cannot be read or parsed."""
        if path not in self._modules:
            try:
                if path not in self._parsed:
                    source = Source(path, self.files[path])
                    self._parsed[path] = source, Scopes(source.tree)
                    self._parsed_size += len(source.text)
                self._modules[path] = Module(self, *self._parsed[path], self._qualified[path])
            except SourceError as error:
                self._modules[path] = error
        module = self._modules[path]
        if isinstance(module, SourceError):
            raise module
        return module

    def module_or_none(self, path: str) -> Module | None:
        try:
            return self.module(path)
        except SourceError:
            return None

    def live_modules(self, paths: Iterable[str]) -> Iterator[Module]:
        """The modules of those files that parse, and are not tests."""
        return filter(None, map(self.module_or_none, filterfalse(self.layout.is_test, paths)))

    def has_tree(self, path: str) -> bool:
        return path in self._parsed

    def may_have_attribute(self, path: str, name: str) -> bool:
        """Whether a file may say `x.name`. It is not parsed for this, but a tree says no sooner than text."""
        kept = self._parsed.get(path)
        return (kept is None or name in kept[1].attributes) and f".{name}" in self.text(path)

    def source(self, path: str) -> Source:
        """A file's text, with its tree if that is at hand. A file that does not exist is empty."""
        kept = self._parsed.get(path)
        return kept[0] if kept else Source(path, self.text(path) if path in self.paths else "")

    def draft(self, path: str, text: str) -> Source:
        """A file's new text, with its tree if that is at hand."""
        kept = self._drafts.get(path)
        return kept[0] if kept and kept[0].text == text else Source(path, text)

    def keep_draft(self, draft: Module) -> None:
        """Spares `with_changes` parsing a file's new text again."""
        self._drafts[draft.path] = draft.source, draft.scopes
        self._parsed_size += len(draft.source.text)

    def release(self, *, everything: bool = False) -> None:
        """Frees syntax trees once there are many. Call it only while no `Module` is in use.

        Where files keep needing the same trees, it keeps more, or time would grow with the square.
        """
        if not everything:
            if self._parsed_size <= self._tree_budget:
                return
            reparsed = sum(len(self._parsed[path][0].text) for path in self._parsed.keys() & self._released)
            if reparsed > _REPARSED_SHARE * self._parsed_size:
                self._tree_budget = 2 * self._parsed_size
                return
        for module in self._modules.values():
            if isinstance(module, Module):
                module.forget()
        self._released.update(self._parsed)
        self._qualified.clear()
        self._parsed, self._drafts, self._modules, self._parsed_size = {}, {}, {}, 0

    def fact(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Remembers a small answer that holds no tree, so that it outlives `release`."""
        known: T = self._facts.get(key, _UNASKED)
        if known is _UNASKED:
            known = self._facts[key] = compute()
        return known

    def attachment_fact(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Like `fact`, for an answer that only the attachments settle. No change to the project alters it."""
        if key not in self._attachment_facts:
            self._attachment_facts[key] = compute()
        return cast("T", self._attachment_facts[key])

    def text_fact(self, path: str, question: Callable[..., T], *arguments: Hashable) -> T:
        """What `question` says of a file's text, remembered while that file is unchanged."""
        known = self._text_facts[path]
        answer: T = known.get(key := (question, arguments), _UNASKED)
        if answer is _UNASKED:
            answer = known[key] = question(self.text(path), *arguments)
        return answer

    def search(self, key: Hashable, find: Callable[[str], T | None]) -> dict[str, T]:
        """What `find` finds in each Python file's text. After a change, only changed files are searched."""
        found, stale = self._searches.get(key, ({}, self.python_files))
        if stale:
            fresh = {**found, **{path: find(self.text(path)) for path in stale}}
            found = {path: fresh[path] for path in sorted(fresh) if fresh[path]}
            self._searches[key] = found, frozenset()
        return found

    def containing(self, *pieces: str) -> list[str]:
        """The Python files that hold any of these pieces of text."""

        def find() -> list[str]:
            return list(self.search(pieces, lambda text: holds_any(text, pieces)))

        return self.fact(("containing", pieces), find)

    def defining(self, name: str) -> Set[str]:
        """The Python files whose text has a `def` of this name."""
        return self._files_by_word(_DEFINED).get(name, frozenset())

    def chaining(self, name: str) -> Set[str]:
        """The Python files whose text has this name between two dots."""
        return self._files_by_word(_CHAINED).get(name, frozenset())

    def _files_by_word(self, pattern: Pattern[str]) -> Mapping[str, Set[str]]:
        def index() -> dict[str, set[str]]:
            files = defaultdict(set)
            for path, words in self.search(pattern, lambda text: set(pattern.findall(text))).items():
                for word in words:
                    files[word].add(path)
            return files

        return self.fact(pattern, index)
