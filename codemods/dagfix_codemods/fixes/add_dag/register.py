"""Fixes that make a DAG appear, and what must hold so that nothing starts to run by itself."""

from __future__ import annotations

import ast
import re
from itertools import chain

from dagfix_codemods.airflow.config import may_auto_register
from dagfix_codemods.analysis.dags.dag_ids import other_holders, possible_holder
from dagfix_codemods.analysis.dags.dags import Dag, dags_in
from dagfix_codemods.analysis.dags.invalid_arguments import argument_faults
from dagfix_codemods.analysis.dags.registration import Built, Loss, built_by
from dagfix_codemods.analysis.index.calls import callee, unknown_decorators
from dagfix_codemods.analysis.index.control_flow import in_loop, is_conditional
from dagfix_codemods.analysis.index.locate import spellings
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.loading import (
    is_parsed,
)
from dagfix_codemods.analysis.timing.when import never_runs_in_airflow
from dagfix_codemods.analysis.uses.attachments import DATA, attachment_matching
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.dynamic_imports import loaders_of
from dagfix_codemods.analysis.values.evaluate import Value, resolve
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import AddBlock, AddDagCall, AssignResult, Edit, Replace
from dagfix_codemods.fixes.add_dag.call_risks import at_stake, call_risks
from dagfix_codemods.fixes.add_dag.noticed_by_tests import noticed_by_a_test
from dagfix_codemods.fixes.add_dag.policies import policy_in_doubt
from dagfix_codemods.fixes.add_dag.validation import validation_doubt
from dagfix_codemods.fixes.places import first_line, is_free, shares_line
from dagfix_codemods.model import Fix, Refusal
from dagfix_codemods.source import Span, comments


def announcement(dags: list[Dag]) -> str:
    said = (f"{dag.title} ({f'schedule: {dag.schedule}' if dag.schedule else 'no schedule'})" for dag in dags)
    return f"{', '.join(dict.fromkeys(said))} will appear"


def _appearing(module: Module, dags: list[Dag], title: str, *edits: Edit, unsafe: bool = False) -> Fix:
    """The fix that makes these DAGs appear. It is unsafe if another DAG, a policy or a test may object."""
    note = announcement(dags)
    if rival := next(filter(None, (possible_holder(module, dag) for dag in dags)), None):
        return Fix(title, edits, unsafe=True, note=f"{note}; check that {rival} does not use the same id")
    if policy := policy_in_doubt(module):
        return Fix(title, edits, unsafe=True, note=f"{note}; check that the policy at {policy} accepts that")
    if test := noticed_by_a_test(module, dags):
        note = f"{note}; check that the test at {test.seen_from(module)} still passes"
        return Fix(title, edits, unsafe=True, note=note)
    if check := checked_as_text(module):
        return Fix(title, edits, unsafe=True, note=f"{note}; {check.reason}")
    return Fix(title, edits, unsafe=unsafe, note=note)


def appearance_hazard(module: Module, dag: Dag) -> Refusal | None:
    """What could go wrong once `module` registers this DAG."""
    if module.project.layout.dag_folder(module.path) is None:
        reason = "the file is outside the DAG folder, so it may be an example"
        return Refusal(
            Cause.OUTSIDE_DAG_FOLDER, reason, "if Airflow loads it, add its folder to `dag-folders`"
        )
    literals: list[str] = []
    dag_id = dag.id(literals)
    rivals = [
        *((b.dag, b.id, b.entry) for b in built_by(module)),
        *((d, d.id(), d.node) for d in dags_in(module)),
    ]
    own = [
        f"line {at.lineno}" for other, its_id, at in rivals if its_id == dag_id and other.node is not dag.node
    ]
    if UNKNOWN not in dag_id and (taken := own or other_holders(module, dag_id, literals, sure=False)):
        return Refusal(
            Cause.ID_TAKEN, f"{taken[0]} already has that id", "give it an id of its own, or delete it"
        )
    if dag.may_catch_up:
        reason = f"it has a schedule ({dag.schedule}) and catchup may be on, so every missed run would be due"
        return Refusal(Cause.CATCHUP, reason, "pass `catchup=False`, or make the change yourself")
    if dag.may_start_unpaused:
        reason = "it may not start paused, so it could run as soon as it appears"
        return Refusal(Cause.STARTS_UNPAUSED, reason, "make the change yourself when it is ready to run")
    return None


def add_call(module: Module, function: Def, dags: list[Dag], *, bind: bool) -> Fix | Refusal:
    """Calls a function that builds these DAGs. With `bind`, what it returns is kept in a global."""
    name = function.name
    hazards = chain((appearance_hazard(module, dag) for dag in dags), call_risks(module, function, dags))
    if obstacle := _call_obstacle(module, function) or next(filter(None, hazards), None):
        return obstacle
    code = f"{name}()"
    if bind or not may_auto_register(module.settings):
        returns = isinstance(function.body[-1], ast.Return) or any(dag.function is function for dag in dags)
        kept = global_name(module, name) if returns and len(dags) == 1 else None
        if kept is None or module.parents[function] is not module.tree:
            return Refusal(
                Cause.NEEDS_A_GLOBAL,
                "the DAG must also end up in a global",
                f"return it, and add `some_name = {code}`",
            )
        code = f"{kept} = {code}"
    edits: list[Edit] = [_after_definition(module, function, code)]
    for dag in dags:
        if dag.function and not isinstance(dag.node, ast.Call) and not module.settings.at_least(3):
            called = f"{module.source.text_of(dag.node)}()"  # Airflow 2 has no bare `@dag`
            edits.append(Replace(module.path, module.source.span(dag.node), called))
    return _appearing(module, dags, f"Add `{code}`", *edits)


def keep(module: Module, lost: list[Built]) -> Fix | Refusal:
    """Plans to keep DAGs that would be lost at one place in globals, where the intent is plain."""
    assert lost[0].lost is not None
    why, (owner, node) = lost[0].lost
    statement, source = owner.scopes.statement(node), module.source
    step = "build it in a `with DAG(...)` block, or give it a global of its own"
    unclear = Refusal(Cause.UNCLEAR, "it may have been put out of use on purpose", step)
    if owner is not module or module.scopes.function(node) or shares_line(source, source.span(statement)):
        return unclear
    dags = [each.dag for each in lost]
    if why is Loss.LAST_OF_LOOP and isinstance(statement, (ast.Assign, ast.AnnAssign)):
        below = (n for s in module.parents[statement].body if s.lineno > statement.lineno for n in walk(s))
        leaves_early = any(isinstance(each, (ast.Continue, ast.Break)) for each in below)
        if leaves_early or not all(_is_always(Value(module, statement.value), each) for each in lost):
            return unclear  # some turns give up on their DAG
        ids = [each.id for each in built_by(module) if each.calls == lost[0].calls]
        if all(UNKNOWN not in each for each in ids) and len(set(ids)) < len(ids):
            return Refusal(
                Cause.ID_TAKEN, "the turns of the loop use one id", "put the loop's variable in the id"
            )
        code = f"globals()[{node.id}.dag_id] = {node.id}"
        edit: Edit = AddBlock(
            module.path, line_after(module, statement), f"{source.indent_at(statement.lineno)}{code}\n"
        )
        # An id would replace a global of the same name, or hide a builtin.
        names = (*module.scopes.top.symbols, *module.scopes.unbound)
        unsafe = any(may_equal(each, name) for each in ids for name in names)
        fix = _appearing(module, dags, f"Add `{code}`", edit, unsafe=unsafe)
    elif why is Loss.DISCARDED and len(lost[0].calls) > 1 and not in_loop(module, node):
        name = next(
            (n for each in lost if (n := re.sub(r"\W", "_", f"{each.id}_dag").lower()).isidentifier()), ""
        )
        if (
            UNKNOWN in lost[0].id
            or not name
            or not is_free(module, name)
            or not isinstance(statement, ast.Expr)
        ):
            return unclear
        edit = AssignResult(module.path, source.span(statement), name)
        fix = _appearing(module, dags, f"Keep it as `{name}`", edit)
    else:
        return unclear
    hazards = (appearance_hazard(module, dag) or _rejection(module, dag) for dag in dags)
    building = module.parents[statement].body if why is Loss.LAST_OF_LOOP else [statement]
    return next(filter(None, hazards), None) or _unproven(module, building, dags) or fix


def _unproven(module: Module, code: list[ast.stmt], dags: list[Dag]) -> Refusal | None:
    """Code for which Airflow may reject a DAG once it sees it, if that would harm anything."""
    if (stake := at_stake(module)) and (doubt := validation_doubt(module, code, dags)):
        reason = f"{stake}, and {doubt.seen_from(module)} may make Airflow reject this one"
        return Refusal(Cause.WOULD_FAIL, reason, "make sure that it loads, then give it a global")
    return None


def _rejection(module: Module, dag: Dag) -> Refusal | None:
    """An argument that Airflow refuses once it sees the DAG, and for which it may drop the file's others."""
    for fault in argument_faults(Value(dag.module, dag.node, dag.frame)):
        if any(map(fault.fails_on, module.settings.airflow)):
            return Refusal(Cause.WOULD_FAIL, f"Airflow would reject it: {fault.message}", fault.remedy)
    return None


def _is_always(value: Value, built: Built) -> bool:
    """Whether an expression gives this DAG each time: no factory on the way can return anything else."""
    for call in built.calls[:-1]:
        target = callee(*call) if resolve(value).node is call.node else None
        if target is None or unknown_decorators(target.module, target.function):
            return False
        last = target.function.body[-1]
        if not isinstance(last, ast.Return) or is_conditional(target.module, last):
            return False
        value = Value(target.module, last.value)
    return resolve(value).node is built.calls[-1].node


def global_name(module: Module, function_name: str) -> str | None:
    stem = re.sub(r"^_*(?:create|make|build|generate|get)_|_?dag$", "", function_name)
    return next((name for name in (f"{stem}_dag".lstrip("_"), "dag") if is_free(module, name)), None)


def _call_obstacle(module: Module, function: Def) -> Refusal | None:
    name, signature, project = function.name, function.args, module.project
    call = re.compile(rf"(?<![\w.`]){re.escape(name)}\s*\(")
    strings = [
        s for s in module.tree.body[1:] if isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)
    ]
    if any(map(call.search, (*comments(module.source.text), *map(module.source.text_of, strings)))):
        step = "restore the call, or delete the function"
        return Refusal(Cause.COMMENTED_OUT, "its call is commented out, so it may be off on purpose", step)
    if len(signature.posonlyargs + signature.args) > len(signature.defaults) or None in signature.kw_defaults:
        return Refusal(
            Cause.REQUIRED_PARAMETERS, "it has parameters with no default", "call it with their values"
        )
    if importers := [
        e.importer for e in project.imports.edges_to(module.path) if is_parsed(project, e.importer)
    ]:
        reason = f"{importers[0]} imports this file, and would register the DAG too"
        return Refusal(Cause.IMPORTED, reason, "call it in one DAG file that nothing imports")
    if loaders := [each for each in loaders_of(project, module.path) if each.importer != module.path]:
        reason = f"{loaders[0].place} may load this file by its name or path, and build the DAG too"
        return Refusal(Cause.DYNAMIC_ACCESS, reason, f"call `{name}()` yourself, if that code does not")
    if data := attachment_matching(project, DATA, rf"\b{re.escape(spellings(module.path)[-1])}[.:]{name}\b"):
        return Refusal(
            Cause.DYNAMIC_ACCESS, f"{data} names it", f"call `{name}()` yourself, if nothing loads that"
        )
    parent = module.parents[function]
    nested = parent is not module.tree and (
        isinstance(parent, ast.ClassDef) or parent.body[-1] is not function
    )
    if nested or isinstance(function, ast.AsyncFunctionDef):
        return Refusal(
            Cause.NESTED, "the place for the call is not plain", f"call `{name}()` where it is ready"
        )
    return None


def _after_definition(module: Module, function: Def, code: str) -> AddDagCall:
    """The edit that adds the call after the last code that binds a name, since the function may read it."""
    at_top = module.parents[function] is module.tree
    last: ast.stmt = function
    if at_top and len(module.scopes.symbol_of[function].bindings) == 1:
        for statement in module.tree.body[module.tree.body.index(function) :]:
            main = isinstance(statement, ast.If) and never_runs_in_airflow(module, statement.body[0])
            last = last if main else statement
    lines = Span(module.source.line_start(first_line(last)), line_after(module, last))
    return AddDagCall(module.path, lines, code)


def line_after(module: Module, statement: ast.stmt) -> int:
    """The start of the line after a statement, and after the indented comments that end its body."""
    source, line = module.source, statement.end_lineno or 0
    depth, end = len(source.indent_at(statement.lineno)), line
    while source.line_start(line := line + 1) < len(source.text):
        text = source.line(line).strip()
        if text.startswith("#") and len(source.indent_at(line)) > depth:
            end = line
        elif text:
            break
    # A file with no final newline is given one while it is edited.
    unended = end == source.position(len(source.text))[0] and not source.text.endswith(("\n", "\r"))
    return source.line_start(end + 1) + unended * len(source.newline)
