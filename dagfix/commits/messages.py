"""Commit messages, for a reviewer who has never heard of dagfix."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from dagfix.commits.plan import Branch, Commit, Label
from dagfix.terminal import count, printable
from dagfix_codemods.model import Finding
from dagfix_codemods.rules import RULES

_WIDTH = 72


class Words(NamedTuple):
    #: What was done, as the subject of a commit.
    action: str
    why: str


WORDS = {
    "heavy-import": Words(
        "Import heavy packages where they are used",
        "Airflow imports every DAG file again about twice a minute, and before each task. A heavy "
        "package at the top of such a file, or of a module that it imports, is loaded every time.",
    ),
    "top-level-io": Words(
        "Move I/O from parse time into tasks",
        "Code at the top of a DAG file runs on every parse. A slow or failed read there delays or "
        "hides the whole DAG; in a task it runs only when its result is needed.",
    ),
    "top-level-variable": Words(
        "Fetch Variables only when they are needed",
        "A Variable.get outside a task asks the database or the secrets backend on every parse. In a "
        "task or a template it is fetched when the task runs, so a missing key now fails that task "
        "and not the import.",
    ),
    "repeated-variable": Words(
        "Fetch each Variable once in a parse",
        "These Variables are needed while the DAG is built, and each Variable.get is a round trip to "
        "the database or the secrets backend, even for a key that was just fetched.",
    ),
    "mutable-default-args": Words(
        "Make shared default_args immutable",
        "Tasks and DAGs share the values in default_args, so a change meant for one reaches the others.",
    ),
    "uncalled-dag": Words(
        "Call the @dag functions that were never called",
        "Airflow only sees a DAG once its @dag function is called. These DAGs will now appear.",
    ),
}
_PARSE_TIME = frozenset({"heavy-import", "top-level-io", "top-level-variable", "repeated-variable"})


def words(rule: str) -> Words:
    summary = next(each.summary for each in RULES if each.name == rule)
    return WORDS.get(rule) or Words(f"Fix {rule}", f"Before this change: {summary.removesuffix('.')}.")


def rules_of(findings: Iterable[Finding]) -> list[str]:
    """The commonest first."""
    return [rule for rule, _ in Counter(finding.rule for finding in findings).most_common()]


def title(fixed: Sequence[Finding], labels: Sequence[Label]) -> str:
    rules = rules_of(fixed)
    action = words(rules[0]).action
    if len(rules) > 1:
        action = (
            "Do less work while DAGs are parsed" if _PARSE_TIME.issuperset(rules) else f"{action}, and more"
        )
    whose = names(labels)
    scope = f"{whose[0]} and {len(whose) - 1} more" if len(whose) > 1 else "".join(whose)
    return printable(f"{action} ({scope})" if scope else action)


def names(labels: Sequence[Label]) -> list[str]:
    return list(dict.fromkeys(name for label in labels for name in label or ["no owner"]))


def kept_whole(branch: Branch, commit: Commit, show: Callable[[str], str] = str) -> str:
    """Why a commit breaks the split that was asked for, if it does."""
    reasons = ["more than --max-files allows"] * commit.oversized
    if len(branch.labels) > 1:
        sides = [" ".join(map(show, label)) or "files with no owner" for label in branch.labels]
        shown = [*sides[:4], *[f"{len(sides) - 4} more"] * (len(sides) > 4)]
        reasons.append(f"across {_listed(shown)}")
    if not reasons:
        return ""
    one = any(finding.fix and finding.fix.paths.issuperset(commit.changes) for finding in commit.fixed)
    what = "One fix spans" if one else "A chain of fixes spans"
    return (
        f"{what} these {len(commit.changes)} files, {', and '.join(reasons)}. "
        "They only work together, so they have a commit of their own."
    )


def message(branch: Branch, commit: Commit, name_of: Callable[[str], str]) -> str:
    """`name_of` gives a file's path in the repository."""
    number, total = commit.part
    subject = title(commit.fixed or branch.fixed, branch.labels) + f", part {number} of {total}" * (total > 1)
    paragraphs = [_filled(words(rule).why) for rule in rules_of(commit.fixed)]
    paragraphs += [_filled(text) for text in [kept_whole(branch, commit)] if text]
    paragraphs += _files(commit, name_of)
    tally = Counter(finding.rule for finding in commit.fixed).most_common()
    made = ", ".join(f"{number} {rule}" for rule, number in tally) or count(len(commit.changes), "file")
    return "\n\n".join([subject, *paragraphs, _filled(f"Made with dagfix: {made}.")]) + "\n"


def changes_by_file(paths: Iterable[str], fixed: Iterable[Finding]) -> dict[str, list[str]]:
    """A few words on each fix in each file."""
    said: defaultdict[str, dict[str, None]] = defaultdict(dict, {path: {} for path in paths})
    serves: defaultdict[str, set[str]] = defaultdict(set)
    alike: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for finding in fixed:
        assert finding.fix is not None
        note = f" {finding.fix.note}" if finding.fix.note else ""
        unsafe = " This fix is marked unsafe: check it." if finding.fix.unsafe else ""
        remedy = finding.fix.title[:1].upper() + finding.fix.title[1:]
        what, verb, rest = finding.message.partition(" is ")
        alike[finding.path, f"{verb}{rest}. {remedy}.{note}{unsafe}"][what] = None
        for path in finding.fix.paths - {finding.path}:
            serves[path].add(finding.path)
    for (path, rest), things in alike.items():
        several = len(things) > 1 and rest.startswith(" is ")
        for what in [f"Each of {_listed(list(things))}"] if several else things:
            said[path][what + rest] = None
    for path in serves.keys() & said.keys():
        served, *more = sorted(serves[path])
        said[path][f"Part of the fix in {served}{f' and {len(more)} more' if more else ''}."] = None
    return {path: list(said[path]) or ["Follows from the other changes."] for path in sorted(said)}


def _files(commit: Commit, name_of: Callable[[str], str]) -> Iterator[str]:
    for path, sentences in changes_by_file(commit.changes, commit.fixed).items():
        # The indent keeps a name that starts with `#` or `---` from meaning something to git.
        lines = [f"* {printable(name_of(path))}", *(_filled(text, "  - ", "    ") for text in sentences)]
        yield "\n".join(lines)


def _listed(things: Sequence[str]) -> str:
    return f"{', '.join(things[:-1])} and {things[-1]}"


def _filled(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
