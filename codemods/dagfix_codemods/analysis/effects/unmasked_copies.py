"""Copies of a secret that a task gets in a way that masks nothing, so that even its own log may show them.

A child process registers what it fetches for itself alone, while the task logs its output. The environment
may hold any Variable or connection.
"""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.effects.environment import environment_key
from dagfix_codemods.analysis.effects.lookups import Lookup, lookup
from dagfix_codemods.analysis.effects.other_fetches import FETCHING_WORDS, keys_of
from dagfix_codemods.analysis.effects.secrecy import Secrecy, secrecy
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.named_scripts import scripts_named_by
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal

_KEYED = ("get", "setdefault", "pop", "update")


def unmasked_copy(site: Site, found: Lookup, parsed: Module) -> Site | None:
    """Where a task that may load a file can show what a look-up in that file's parse masks."""
    keys = keys_of(found)
    for call, made in _fetches_by_children(parsed, found.is_connection):
        if call != site and any(may_equal(key, other) for key in keys for other in keys_of(made)):
            held = secrecy(call.module, made) or Secrecy.WHOLE
            if escape := leak([call], held, is_masked=False):
                return escape
    return _environment_shown(parsed)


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
    paths = sorted(run.union(live_companions(module)))
    suspects = project.live_modules(p for p in paths if project.text_fact(p, holds_any, ("environ",)))
    return next(filter(None, (_shows_environment(each, each.path in run) for each in suspects)), None)


@remembered
def _shows_environment(module: Module, is_script: bool) -> Site | None:
    return leak(_whole_environment(module, is_script), Secrecy.WHOLE, is_masked=False)


def _whole_environment(module: Module, is_script: bool) -> list[Site]:
    """Each use of `os.environ` that may take every value. With one, a computed key may be any name too."""
    whole, by_computed_key = [], []
    for node in module.outside_names(("os.environ.", "os.getenv.")):
        name, step = module.qualified(node), steps(module, node)[0]
        if name not in ("os.environ", "os.getenv") or not (is_script or when(module, node) & ~When.OUTSIDE):
            continue
        is_keyed = step.to in (To.ITEM, To.OVERWRITTEN, To.CALLED) or step.name in _KEYED
        if not is_keyed and name == "os.environ" and not isinstance(step.node, ast.Compare):
            whole.append(Site(module, node))
        elif is_keyed and step.to is not To.OVERWRITTEN and UNKNOWN in environment_key(module, node):
            by_computed_key.append(Site(module, step.node))
    return whole and [*whole, *by_computed_key]
