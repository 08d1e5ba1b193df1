"""Tests that read a Python file as text, and so may fail after any change to it.

A read counts unless each use of the text is known to give the same answer after a fix.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import partial
from posixpath import basename

from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR
from dagfix_codemods.analysis.index.calls import argument, callee, last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, mentions, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.folder_listings import LISTS_FILES
from dagfix_codemods.analysis.uses.listed_files import listings_of
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    mentioned_by_test,
    project_test,
    tests_mentioning,
)
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.started_programs import PYTHON, programs_started
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.uses.unknown_tools import is_used_outside_tests
from dagfix_codemods.analysis.values.evaluate import Value, known_text, string, turns
from dagfix_codemods.analysis.values.steps import At, Step, To, root_of, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.blind_tools import is_blind
from dagfix_codemods.libraries.packages import is_standard
from dagfix_codemods.regex import regex

_READS_TEXT = (
    *("open", "FileIO", "FileInput", "read_text", "read_bytes"),
    *("getsource", "getsourcelines", "findsource", "getline", "getlines", "get_source", "get_data"),
)
#: The ways from a module or a function to its file.
_TO_SOURCE = ("getsource", "findsource", "getfile", ".__file__", ".co_filename", "spec.origin", "__spec__")
_SAME_TEXT = ("read", "readlines", "decode", "lower", "strip", "splitlines")
_ONLY_WRITE = ("write", "writelines", "close", "flush")
#: These run the text, or take only a file that is no Python.
_SEE_NO_SOURCE = ("builtins.exec", "json.", "yaml.", "toml", "csv.", "pickle.", "pandas.", "jinja2.")
_SEARCHES = ("re.search", "re.match", "re.findall", "re.finditer")
#: A pattern with no alternatives, and the word with which each of its matches starts.
_FIXED_START = regex(r"(?:\^|\\b)?(\w+)(?![?*{])[^|\0]*")
_PACKAGE = regex(r"(?m)^ *(?:from|import) (\w+)")
_ENDING = regex(r"\.(\w+)$")
#: What a fix may write, beside the words that the file or its helpers have.
_WRITTEN = """
    import from def return if else none true false not is self functools cache cached_property cached_get
    variable_cache variable get_ typing type_checking var value json conn noqa f401 sorted multiple_outputs
    globals kwargs args _value airflow providers operators hooks
"""
#: These load or compile Python files, and do not judge their text.
_LOADERS = ("airflow", "py_compile", "compileall", "pytest", "unittest", "pip")


def text_checker(module: Module) -> str | None:
    """A test that may read a file's text, and find something else there after a fix."""
    project, path = module.project, module.path
    for each in _suspects(project, path):
        test = project_test(project, each)
        reads = _reads_of(test, path) if test else []
        if test and any(trace([At(*read, None) for read in reads], partial(_advance, test.modules, module))):
            return each
    commands = project.fact("commands of tests", partial(_commands, project))
    started = (test for test, words in commands if _may_check(words, path))
    return next(started, None) or _test_with_checker(project, path)


def _suspects(project: Project, path: str) -> Iterator[str]:
    """The tests that read some file, and whose text shows a way to this one."""
    finding = tests_mentioning(project, *(f"{verb}(" for verb in LISTS_FILES), "fileloc", *_TO_SOURCE)
    naming = tests_mentioning(project, '.py"', ".py'")
    for test in tests_mentioning(project, *_READS_TEXT):
        if test in finding or (test in naming and mentioned_by_test(project, test, basename(stem(path)))):
            yield test


def _commands(project: Project) -> list[tuple[str, list[str]]]:
    return [(site.module.path, words) for site, words in programs_started(project)]


def _may_check(command: list[str], path: str) -> bool:
    """Whether a program, such as a linter, may be pointed at a file. One given no path may search for it."""
    if is_python := basename(command[0]).startswith(PYTHON):
        if "-m" not in command[1:-1]:
            return "-c" not in command and any(_leads_to(word, path) for word in command[2:])
        command = command[command.index("-m") + 1 :]
    if basename(command[0]) in _LOADERS:
        return False
    if any(word.rstrip("/") == "." or _leads_to(word, path) for word in command[1:]):
        return True
    return (is_python or UNKNOWN not in command[0]) and not any(map(_ENDING.search, command[1:]))


def _leads_to(word: str, path: str) -> bool:
    return word.endswith("*.py") or basename(word.rstrip("/")) in path.split("/")


def _test_with_checker(project: Project, path: str) -> str | None:
    """A test that gives a file's path, or a folder's above it, to a package that may read the file."""
    parts = path.split("/")
    ends = ("/".join(parts[: end + 1]) + slash for end in range(len(parts)) for slash in ("", "/"))
    quoted = [f"{quote}{end}{quote}" for end in ends for quote in "\"'"]
    for each in project.fact("tests with unknown packages", partial(_using_unknown_packages, project)):
        test = project_test(project, each) if holds_any(project.text(each), quoted) else None
        given = test.select(_strings_for_unknown_code) if test else ()
        if any(_leads_to(site.node.value, path) for site in given):
            return each
    return None


def _using_unknown_packages(project: Project) -> list[str]:
    def is_unknown(path: str, package: str) -> bool:
        is_foreign = _is_unknown(project, package) and not project.locator.find(path, package)
        return is_foreign and not is_used_outside_tests(project, package)

    tests = tests_mentioning(project, "")
    return [p for p in tests if any(is_unknown(p, each) for each in project.text_fact(p, _PACKAGE.findall))]


def _is_unknown(project: Project, name: str) -> bool:
    is_framework = name.partition(".")[0] in ("airflow", "pytest")
    return not (is_framework or is_standard(name) or is_blind(name, project.settings))


@remembered
def _strings_for_unknown_code(module: Module) -> list[ast.expr]:
    found: list[ast.expr] = []
    for call in module.scopes.calls:
        root = root_of(call.func)
        home, made = module.value_of(root) or (module, root)
        name = module.qualified(call.func) or home.qualified(getattr(made, "func", made))
        if name and _is_unknown(module.project, name):
            found += (n for n in walk(call) if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return found


def _reads_of(test: ProjectTest, path: str) -> list[Site]:
    """A test's calls that may read this file, which it names or finds in a listing."""
    reads = test.select(_text_reads)
    if not reads or _names(test, path):
        return reads
    listings = listings_of(test, path)
    if any(text.endswith(".py") for module in {site.module for site in listings} for text in strings(module)):
        return reads
    # With no sign that it picks Python files, only a read beside the listing counts.
    listers = {module.scopes.function(call) or module.tree for module, call in listings}
    return [site for site in reads if (site.module.scopes.function(site.node) or site.module.tree) in listers]


def _names(test: ProjectTest, path: str) -> bool:
    if any(basename(path) in _files_named(module) for module in test.modules):
        return True
    if any(mentions(module, ("fileloc",)) for module in test.modules) and test.loads_of(path):
        return True
    if any(mentions(module, _TO_SOURCE) for module in test.modules) and test.may_hold(path):
        return True
    texts = [strings(module) for module in test.modules]
    return any(".py" in each for each in texts) and any(basename(stem(path)) in each for each in texts)


@remembered
def _files_named(module: Module) -> set[str]:
    return {basename(text) for text in strings(module) if text.endswith(".py")}


@remembered
def _text_reads(module: Module) -> list[ast.expr]:
    """The calls that may give the text of a Python file."""
    calls = (call for call in module.scopes.calls if last_name(call.func) in _READS_TEXT)
    return [call for call in calls if _may_be_of_source(module, call)]


def _may_be_of_source(module: Module, call: ast.Call) -> bool:
    is_method = isinstance(call.func, ast.Attribute) and not module.qualified(call.func)
    given = getattr(call.func, "value", None) if is_method else argument(call, "file", 0)
    if given is None:
        return True
    home, path = module.value_of(given) or (module, given)
    while isinstance(path, ast.Call) and path.args and last_name(path.func) in ("Path", "join", "joinpath"):
        path = path.args[-1]
    last = path.right if isinstance(path, ast.BinOp) and isinstance(path.op, ast.Div) else path
    ending = _ENDING.search(known_text(home, last))
    return ending is None or ending[1] == "py"


def _advance(suite: list[Module], read: Module, at: At[None], step: Step) -> Iterable[At[None] | bool]:
    """Takes one step with the text of the file that is `read`. True is a use that a fix may change."""
    module = at.module
    holders: list[Site] | None
    match step:
        case Step(To.METHOD, call, name):
            return [] if name in _ONLY_WRITE else [name not in _SAME_TEXT or at.on(call)]
        case Step(To.TESTED, ast.Compare(sought, [ast.In() | ast.NotIn()], [right])) if right is at.node:
            texts = (string(Value(module, sought, frame)) for frame in turns(Value(module, sought)))
            return [not _is_settled(read, text) for text in texts]
        case Step(To.TESTED, test):
            return [isinstance(test, ast.Compare)]
        case Step(To.ARGUMENT, ast.Call(func, [sought, *_]), 1) if last_name(func) in (
            "assertIn",
            "assertNotIn",
        ):
            return [not _is_settled(read, known_text(module, sought))]
        case Step(To.ARGUMENT, ast.Call(func) as call):
            name = module.qualified(func)
            if name.startswith(_SEE_NO_SOURCE):
                return []
            if name in _SEARCHES and step.name == 1:
                start = _FIXED_START.fullmatch(known_text(module, call.args[0]))
                return [start is None or _may_come_to_hold(read, start[1])]
            if name in ("ast.parse", "builtins.compile"):
                return [at.on(call)]
            target = callee(module, call)
            is_own = target is not None and target.module in suite
            holders = (
                reads_of_target(target.module, target.function.args, suite) if target and is_own else None
            )
        case _:
            holders = next_holders(module, step, suite)
    return [True] if holders is None else [At(*each, None) for each in holders]


def _is_settled(module: Module, sought: str) -> bool:
    """Whether a piece of text is in a part of a file that no fix changes, or cannot get into the file."""
    if UNKNOWN in sought:
        return False
    return any(sought in piece for piece in _kept_pieces(module)) or not _may_come_to_hold(module, sought)


def _may_come_to_hold(module: Module, text: str) -> bool:
    return all(word in _possible_words(module) for word in re.findall(r"[a-z0-9]+", text.lower()))


@remembered
def _possible_words(module: Module) -> str:
    project = module.project
    helpers = map(project.text, project.imports.dependencies(module.path))
    return " ".join((module.source.text, _WRITTEN, *helpers)).lower()


@remembered
def _kept_pieces(module: Module) -> list[str]:
    """A file's comments, and of each DAG its constructor, its keywords and its literal arguments."""
    source = module.source
    pieces = list(source.comments)
    for call in (*module.calls_by_name.get(DAG, ()), *module.calls_by_name.get(DAG_DECORATOR, ())):
        start = "@" if call in getattr(module.parents[call], "decorator_list", ()) else ""
        pieces += (
            "from airflow" if "from airflow" in source.text else "",
            f"{start}{source.text_of(call.func)}(",
        )
        pieces += (source.text_of(each) for each in call.args if isinstance(each, ast.Constant))
        for each in call.keywords:
            pieces.append(source.text_of(each) if isinstance(each.value, ast.Constant) else f"{each.arg}=")
    return pieces
