"""The golden cases, as the engine sees them. `python -m tests.support.golden CASE...` records them."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

from dagfix.workspace.airflow_config import read_deployed_config
from dagfix.workspace.formatting.project_formatter import ProjectFormatter
from dagfix_codemods import engine
from dagfix_codemods.airflow import versions
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.settings import Settings

GOLDEN = Path(__file__).parents[2] / "golden"
CASES = sorted(path.parent for path in GOLDEN.glob("*/*/before"))


def read_tree(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def settings_of(case):
    """From case.toml: `airflow`, `select`, `unsafe`, `evidence`, and fields of Settings under [settings]."""
    file = case / "case.toml"
    options = tomllib.loads(file.read_text()) if file.exists() else {}
    variables = None
    if options.get("evidence"):
        exported = json.loads((case / "variables.json").read_text())
        variables = {
            key: value if isinstance(value, str) else json.dumps(value) for key, value in exported.items()
        }
    further = {
        name: type(getattr(Settings(), name))(value) if isinstance(value, list) else value
        for name, value in options.get("settings", {}).items()
    }
    return Settings(
        airflow=versions.parse(",".join(map(str, options.get("airflow", [2, 3])))),
        rules=frozenset(options["select"]) if "select" in options else None,
        unsafe_fixes=options.get("unsafe", False),
        variables=variables,
        deployed_config=read_deployed_config(read_tree(case / "before")),
        formatter=ProjectFormatter(case / "before"),
        **further,
    )


def fix(files, settings, **options):
    project = Project(files, settings)
    return engine.fix(project, project.python_files, **options)


def findings_text(files, settings):
    project = Project(files, settings)
    outcome = engine.check(project, project.python_files)
    lines = [f"{problem.path}: {problem.message}" for problem in outcome.problems]
    for found in outcome.findings:
        lines.append(f"{found.path}:{found.line}:{found.column} {found.rule}  {found.message}")
        if found.fix:
            lines.append(f"  {'unsafe fix' if found.fix.unsafe else 'fix'}: {found.fix.title}")
        else:
            lines.append(f"  not fixed [{found.refusal.cause}]: {found.refusal.reason}")
    return "".join(f"{line}\n" for line in lines)


def record(case):
    before, settings = read_tree(case / "before"), settings_of(case)
    (case / "findings.txt").write_text(findings_text(before, settings))
    shutil.rmtree(case / "after", ignore_errors=True)
    for path, text in fix(before, settings).changes.items():
        (case / "after" / path).parent.mkdir(parents=True, exist_ok=True)
        (case / "after" / path).write_bytes(text.encode())


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
