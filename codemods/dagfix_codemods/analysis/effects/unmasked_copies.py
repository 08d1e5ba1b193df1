"""Copies of a secret that a task gets in a way that masks nothing, so that even its own log may show them.

A child process registers what it fetches for itself alone, while the task logs its output. The environment
and a secrets backend may hold any Variable or connection.
"""

from __future__ import annotations

from collections.abc import Iterable

from dagfix_codemods.analysis.effects.backend_reads import BACKEND_WORDS, backends_used, calls_given_key
from dagfix_codemods.analysis.effects.lookups import Lookup, lookup
from dagfix_codemods.analysis.effects.other_fetches import FETCHING_WORDS, keys_of
from dagfix_codemods.analysis.effects.secrecy import Secrecy, secrecy
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.effects.whole_environment import ENVIRONMENT_WORDS, whole_environment
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.named_scripts import scripts_named_by
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal


def unmasked_copy(site: Site, found: Lookup, parsed: Module) -> Site | None:
    """Where a task that may load a file can show what a look-up in that file's parse masks."""
    keys = keys_of(found)
    for call, made in _fetches_by_children(parsed, found.is_connection):
        if call != site and any(may_equal(key, other) for key in keys for other in keys_of(made)):
            held = secrecy(call.module, made) or Secrecy.WHOLE
            if escape := leak([call], held, is_masked=False):
                return escape
    return _backend_shown(parsed, () if found.is_connection else keys) or _environment_shown(parsed)


def _backend_shown(module: Module, keys: Iterable[str]) -> Site | None:
    """Where a task may show what it gets from a secrets backend, or from any call that is given a key."""
    project, paths = module.project, _files_run(module)
    for home in project.live_modules(p for p in paths if project.text_fact(p, holds_any, BACKEND_WORDS)):
        if escape := leak(backends_used(home), Secrecy.WHOLE, is_masked=False):
            return escape
    for key in (each for each in keys if each and UNKNOWN not in each):
        for home in project.live_modules(path for path in paths if key in project.text(path)):
            if escape := _answer_shown(home, key):
                return escape
    return None


@remembered
def _answer_shown(module: Module, key: str) -> Site | None:
    return leak(calls_given_key(module, key), Secrecy.WHOLE, is_masked=False)


@remembered
def _files_run(module: Module) -> list[str]:
    """The files whose code may run in a task that loads this one, or in a script that the task starts."""
    return sorted(_run_as_scripts(module).union(live_companions(module)))


@remembered
def _fetches_by_children(module: Module, is_connection: bool) -> list[tuple[Site, Lookup]]:
    """The look-ups in the isolated tasks that may load a file, and in the scripts that its tasks may run."""
    project, words = module.project, FETCHING_WORDS[is_connection]
    near = live_companions(module)
    run = _run_as_scripts(module)
    suspects = (path for path in sorted({*near, *run}) if project.text_fact(path, holds_any, words))
    return [
        (call, made)
        for home in project.live_modules(suspects)
        for call, made in _look_ups(home)
        if made.is_connection == is_connection
        and (When.ISOLATED in when(*call) or (home.path in run and _may_run_in_a_script(call, near)))
    ]


@remembered
def _run_as_scripts(module: Module) -> set[str]:
    """The scripts that the tasks which load a file may run, with what those import."""
    project = module.project
    scripts = {script for path in live_companions(module) for script in scripts_named_by(project, path)}
    return scripts.union(*map(project.imports.dependencies, scripts))


def _may_run_in_a_script(call: Site, near: list[str]) -> bool:
    """For a file that a script loads. What the task's own parse fetches too is masked by that."""
    return call.module.path not in near or When.OUTSIDE in when(*call)


@remembered
def _look_ups(module: Module) -> list[tuple[Site, Lookup]]:
    return [(Site(module, call), made) for call in module.scopes.calls if (made := lookup(module, call))]


def live_companions(module: Module) -> list[str]:
    """The files, other than tests, that may share a process with one."""
    project = module.project
    return [
        path for path in sorted(project.imports.companions(module.path)) if not project.layout.is_test(path)
    ]


@remembered
def _environment_shown(module: Module) -> Site | None:
    project, run = module.project, _run_as_scripts(module)
    paths = (path for path in _files_run(module) if project.text_fact(path, holds_any, ENVIRONMENT_WORDS))
    suspects = project.live_modules(paths)
    return next(filter(None, (_shows_environment(each, each.path in run) for each in suspects)), None)


@remembered
def _shows_environment(module: Module, is_script: bool) -> Site | None:
    return leak(whole_environment(module, is_script), Secrecy.WHOLE, is_masked=False)
