"""The engine's entry points: check files, or fix them until nothing is left to fix."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count, groupby
from operator import attrgetter
from typing import Any, NamedTuple, Protocol, TypeVar

from dagfix_codemods.analysis.index.project import Module, Project
from dagfix_codemods.analysis.index.suppress import ignored_rules, is_silenced
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
    is_parsed,
)
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Edit
from dagfix_codemods.model import Finding, Fix, Identity, Outcome, Problem, Refusal
from dagfix_codemods.recursion import deep_recursion
from dagfix_codemods.rules import RULES
from dagfix_codemods.rules.rule import Rule
from dagfix_codemods.settings import Settings
from dagfix_codemods.source import SourceError

T = TypeVar("T")
R = TypeVar("R")

#: One fix can free another. Real repositories settle in a few rounds.
_MAX_ROUNDS = 30
#: The trees of more unrelated files are not kept, or are in other processes, so each stage would parse them.
_MAX_STAGED_FILES = 499


class ParallelMap(Protocol):
    """Maps a function over items, in order. It may use other processes, so results must pickle."""

    def __call__(self, function: Callable[[T], R], items: Sequence[T], /) -> Iterable[R]: ...


def enabled_rules(settings: Settings) -> list[Rule]:
    return [r for r in RULES if (r.on_by_default if settings.rules is None else r.name in settings.rules)]


@deep_recursion()
def check(
    project: Project,
    paths: Iterable[str],
    *,
    writable: Callable[[str], bool] | None = None,
    mapper: ParallelMap | None = None,
) -> Outcome:
    """Findings in these files. A fix that needs a file that is not `writable` is refused."""
    targets = sorted(path for path in paths if path.endswith(".py"))
    stage = _Stage(enabled_rules(project.settings), targets)
    stage.update(project, writable or _only(project, targets), mapper)
    return Outcome(findings=stage.findings, problems=stage.problems)


@deep_recursion()
def fix(
    project: Project,
    paths: Iterable[str],
    *,
    writable: Callable[[str], bool] | None = None,
    accept: Callable[[Finding], bool] | None = None,
    mapper: ParallelMap | None = None,
) -> Outcome:
    """Applies every safe fix that `accept` takes, and the unsafe ones if the settings ask for them."""
    given, targets = project, set(paths)
    may_write = writable or _only(project, targets)
    python = {path for path in targets if path.endswith(".py")}
    stages = [_Stage(rules, python) for rules in _staged(project, python)]
    order, result = stages, Outcome()
    broken: dict[Identity, Refusal] = {}
    for rounds in count():
        chosen: list[Finding] = []
        for stage in order:
            stage.update(project, may_write, mapper)
            if rounds < _MAX_ROUNDS and (chosen := _choose(stage.findings, project.settings, accept, broken)):
                break
        if not chosen:
            break
        done = _apply(project, chosen, mapper=mapper)
        _format([done], project, given)
        broken.update((f.identity, f.refusal) for f in done.findings if f.refusal)
        result.fixed += done.fixed
        result.changes.update(done.changes)
        reach = _reach(project, done.fixed)
        for stage in stages:
            stage.outdate(reach)
        # Other fixes hardly ever free one of the first stage, which can then wait for the final text.
        frees_more = done.findings or reach.new_calls or reach.new_dags
        order = stages if frees_more else sorted(stages, key=lambda stage: not stage.goes_last)
        earlier, project = project, project.with_changes(done.changes)
        if earlier is not given:  # an editor goes on with that one
            earlier.release(everything=True)
    if project is not given:
        project.release(everything=True)
    result.problems = list(dict.fromkeys(problem for stage in stages for problem in stage.problems))
    result.findings = sorted((_marked(f, broken) for stage in stages for f in stage.findings), key=_order)
    return result


@deep_recursion()
def apply(project: Project, findings: Iterable[Finding], *, mapper: ParallelMap | None = None) -> Outcome:
    """Applies exactly these findings' fixes, once.

    The outcome's `findings` are those not applied: with their fix if it clashes with an earlier
    one, and with a refusal if it would have damaged a file.
    """
    return _format([_apply(project, findings, mapper=mapper)], project, project)[0]


@deep_recursion()
def apply_each(project: Project, findings: Iterable[Finding]) -> list[Outcome]:
    """What `apply` gives for each finding alone, with one run of the formatter for them all."""
    return _format([_apply(project, [finding]) for finding in findings], project, project)


class _Checked(NamedTuple):
    findings: Sequence[Finding] = ()
    problems: Sequence[Problem] = ()
    #: The rules that found nothing, and that most fixes cannot give a finding: see `Rule.is_settled`.
    settled: frozenset[str] = frozenset()


class _Reach(NamedTuple):
    """The files that a round of fixes may give findings. No fix adds work to an unrelated file."""

    near: set[str]
    #: Those in which it may have added a call at parse time, or that import such a file.
    new_calls: set[str]
    #: Those that may take part in a DAG that it has added.
    new_dags: set[str]


class _Stage:
    """Some rules and what they have found. `fix` runs them only when earlier stages have nothing to fix."""

    def __init__(self, rules: list[Rule], paths: Iterable[str]) -> None:
        self._rules = rules
        self.goes_last = all(rule.goes_last for rule in rules)
        self._checked = dict.fromkeys(sorted(paths), _Checked())
        #: The files to check when it next runs.
        self._stale = set(self._checked)

    @property
    def findings(self) -> list[Finding]:
        return [finding for each in self._checked.values() for finding in each.findings]

    @property
    def problems(self) -> list[Problem]:
        return [problem for each in self._checked.values() for problem in each.problems]

    def update(self, project: Project, writable: Callable[[str], bool], mapper: ParallelMap | None) -> None:
        def check_again(path: str) -> _Checked:
            return _check_file(project, path, self._rules, self._checked[path].settled)

        stale, self._stale = sorted(self._stale), set()
        for path, fresh in zip(stale, (mapper or map)(check_again, stale), strict=True):
            self._checked[path] = fresh._replace(findings=[_confined(f, writable) for f in fresh.findings])

    def outdate(self, reach: _Reach) -> None:
        """Notes a round of fixes."""
        is_wide = any(rule.spans_project for rule in self._rules)
        lasting = {rule.name for rule in self._rules if rule.judges_behaviour}
        for path, each in self._checked.items():
            if is_wide or each.findings or each.problems or path in reach.near:
                self._stale.add(path)
            if path in reach.new_dags:
                self._checked[path] = each._replace(settled=frozenset())
            elif path in reach.new_calls:
                self._checked[path] = each._replace(settled=each.settled & lasting)


def _staged(project: Project, paths: Collection[str]) -> list[list[Rule]]:
    """The enabled rules, grouped so that none runs on text that another's fixes are about to change."""
    rules = enabled_rules(project.settings)
    if not rules or (len(paths) > _MAX_STAGED_FILES and not project.imports.shares_much_code):
        return [rules]

    def turn(rule: Rule) -> tuple[bool, bool]:
        return rule.only_reports or (rule.is_unsafe and not project.settings.unsafe_fixes), rule.goes_last

    return [list(stage) for _, stage in groupby(sorted(rules, key=turn), turn)]


def _format(outcomes: list[Outcome], project: Project, original: Project) -> list[Outcome]:
    """Hands the changed Python files to the formatter, each with the text that the user wrote."""
    changed = [(done, path) for done in outcomes for path in done.changes if path.endswith(".py")]
    if changed and (formatter := project.settings.formatter):
        versions = [
            (original.source(path), project.draft(path, done.changes[path])) for done, path in changed
        ]
        for (done, path), text in zip(changed, formatter(versions), strict=True):
            done.changes[path] = text
    return outcomes


def _apply(project: Project, findings: Iterable[Finding], *, mapper: ParallelMap | None = None) -> Outcome:
    from dagfix_codemods.conflicts import compatible

    chosen, clashing = compatible(findings)
    outcome = Outcome(findings=clashing)
    by_path: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in chosen:
        for path in _fix_of(finding).paths:
            by_path[path].append(finding)
    dropped: dict[int, Finding] = {}
    todo = sorted(by_path)
    while todo:
        edits = _edits_by_path((f for f in chosen if id(f) not in dropped), set(todo))
        results = list((mapper or map)(lambda path: _try(project, path, edits[path]), list(edits)))  # noqa: B023
        for path in todo:
            outcome.changes.pop(path, None)
        again: set[str] = set()
        for path, (text, error) in zip(edits, results, strict=True):
            if not error:
                outcome.changes[path] = text
                continue
            for culprit in _culprits(project, path, [f for f in by_path[path] if id(f) not in dropped]):
                dropped[id(culprit)] = culprit.refused(_our_bug(path, error))
                again |= _fix_of(culprit).paths
        todo = sorted(again)
    outcome.fixed = [finding for finding in chosen if id(finding) not in dropped]
    outcome.findings += dropped.values()
    return outcome


def _check_file(project: Project, path: str, rules: list[Rule], settled: frozenset[str]) -> _Checked:
    project.release()
    try:
        parsed = is_parsed(project, path)
        if not (parsed or _is_hidden_or_unreadable(project, path)):
            return _Checked()
        module = project.module(path)
        due = [rule for rule in rules if rule.name not in settled and (parsed or rule.sees_unparsed_files)]
        findings = [
            _priced(project, rule, _sparing_checked_text(project, finding))
            for rule in due
            for finding in rule.check(module)
            if not is_silenced(module, rule.name, *_statement_lines(module, finding))
        ]
        found = {finding.rule for finding in findings}
        settled |= {rule.name for rule in due if rule.name not in found and rule.is_settled(module)}
    except SourceError as error:
        return _Checked(problems=[Problem(path, str(error), error.line)])
    except RecursionError:
        return _Checked(problems=[Problem(path, "nested too deeply to analyse")])
    except Exception as error:  # one file must not stop the run
        return _Checked(
            problems=[Problem(path, f"dagfix failed on this file, which is its own bug: {error!r}")]
        )
    return _Checked(sorted(findings, key=_order), list(_misspelt_ignores(module)), settled)


def _sparing_checked_text(project: Project, finding: Finding) -> Finding:
    """Refuses a default fix that edits any file whose text a test may check."""
    paths = sorted(finding.fix.paths) if finding.fix and not finding.fix.unsafe else ()
    edited = project.live_modules(path for path in paths if path.endswith(".py") and path in project.paths)
    refusal = next(filter(None, map(checked_as_text, edited)), None)
    return finding.refused(refusal) if refusal else finding


def _priced(project: Project, rule: Rule, finding: Finding) -> Finding:
    payers = dag_files_loading(project, finding.path) if rule.costs_importers else ()
    return finding._replace(
        dag_files=max(1, len(payers)), cost=finding.cost if any(finding.cost) else rule.cost
    )


def _is_hidden_or_unreadable(project: Project, path: str) -> bool:
    """Whether a file is in a DAG folder and nothing imports it, so that it may be a skipped DAG file."""
    project.files[path]  # raises if it cannot be read
    layout = project.layout
    return (
        layout.dag_folder(path) is not None
        and not layout.is_test(path)
        and not project.imports.edges_to(path)
    )


def _statement_lines(module: Module, finding: Finding) -> tuple[int, int]:
    """The lines on which an ignore comment silences a finding.

    An ignore comment may also be on the first line of an import that spans several.
    """
    for statement in module.scopes.imports if ignored_rules(module) else ():
        inside = statement.lineno < finding.line <= (statement.end_lineno or 0)
        if inside and is_silenced(module, finding.rule, statement.lineno, None):
            return statement.lineno, finding.end_line
    return finding.line, finding.end_line


def _misspelt_ignores(module: Module) -> Iterable[Problem]:
    names = [rule.name for rule in RULES]
    for line, ignored in ignored_rules(module).items():
        for name in sorted(ignored.difference(names)):
            from difflib import get_close_matches

            nearest = get_close_matches(name, names, n=1, cutoff=0)[0]
            yield Problem(module.path, f"unknown rule {name!r} in a comment; did you mean {nearest!r}?", line)


def _only(project: Project, paths: Iterable[str]) -> Callable[[str], bool]:
    given = set(paths)
    return lambda path: path in given or path not in project.paths or not path.endswith(".py")


def _confined(finding: Finding, writable: Callable[[str], bool]) -> Finding:
    outside = sorted(path for path in finding.fix.paths if not writable(path)) if finding.fix else []
    if not outside:
        return finding
    reason = (
        f"the fix must change {outside[0]}, which is outside the paths given, excluded, ignored or symlinked"
    )
    return finding.refused(Refusal(Cause.OUTSIDE_PATHS, reason, "run dagfix on the whole project"))


def _choose(
    findings: list[Finding],
    settings: Settings,
    accept: Callable[[Finding], bool] | None,
    broken: dict[Identity, Refusal],
) -> list[Finding]:
    chosen = [
        finding
        for finding in sorted(findings, key=_order)
        if finding.fix
        and (settings.unsafe_fixes or not finding.fix.unsafe)
        and finding.identity not in broken
        and (accept is None or accept(finding))
    ]
    late = {rule.name for rule in RULES if rule.goes_last}
    return [each for each in chosen if each.rule not in late and not _fix_of(each).goes_last] or chosen


def _reach(project: Project, fixed: list[Finding]) -> _Reach:
    graph = project.imports

    def above(counts: Callable[[Rule], bool]) -> set[str]:
        """The files that such rules have changed, with their importers."""
        names = {rule.name for rule in RULES if counts(rule)}
        changed = {path for each in fixed if each.rule in names for path in _fix_of(each).paths}
        return {p for path in changed if path.endswith(".py") for p in (path, *graph.dependents(path))}

    def near(paths: set[str]) -> set[str]:
        # Whether a helper's import is worth moving, and whether anyone parses it, depends on who imports it.
        return paths.union(*map(graph.dependencies, paths & project.paths.keys()))

    return _Reach(
        near(above(lambda rule: rule.adds_dags or not rule.judges_behaviour)),
        above(attrgetter("adds_calls")),
        near(above(attrgetter("adds_dags"))),
    )


def _edits_by_path(findings: Iterable[Finding], paths: set[str]) -> dict[str, list[Edit]]:
    edits = defaultdict(list)
    for finding in findings:
        for edit in _fix_of(finding).edits:
            if edit.path in paths:
                edits[edit.path].append(edit)
    return edits


def _try(project: Project, path: str, edits: list[Edit]) -> tuple[str, str]:
    """Applies edits to a file, and returns the new text or what is wrong with it."""
    from dagfix_codemods.rewrite import BrokenEdit, rewrite

    project.release()
    try:
        return rewrite(project, path, edits), ""
    except BrokenEdit as error:
        return "", str(error)
    except RecursionError:
        return "", "it is nested too deeply to rewrite"
    except Exception as error:  # one fix must not stop the run
        return "", repr(error)


def _culprits(project: Project, path: str, findings: list[Finding]) -> list[Finding]:
    alone = [f for f in findings if _try(project, path, _edits_by_path([f], {path})[path])[1]]
    return alone or findings[-1:]


def _our_bug(path: str, error: str) -> Refusal:
    reason = f"dagfix dropped its own fix for {path}: {error}"
    return Refusal(Cause.DAGFIX_BUG, reason, "make the change by hand, and please report this file's shape")


def _marked(finding: Finding, broken: dict[Identity, Refusal]) -> Finding:
    refusal = broken.get(finding.identity) if finding.fix else None
    return finding.refused(refusal) if refusal else finding


def _fix_of(finding: Finding) -> Fix:
    assert finding.fix is not None
    return finding.fix


def _order(finding: Finding) -> tuple[Any, ...]:
    return finding.path, finding.line, finding.column, finding.rule
