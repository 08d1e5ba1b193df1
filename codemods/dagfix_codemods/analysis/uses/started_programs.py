"""The programs that a test starts. Each may load the DAGs or read their files, unless it is known not to."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from posixpath import basename

from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import project_test, tests_mentioning
from dagfix_codemods.analysis.values.evaluate import Value, known_text, resolve
from dagfix_codemods.analysis.values.text import UNKNOWN

PYTHON = "python"
_STARTERS = (
    *(f"subprocess.{name}" for name in ("run", "call", "check_", "Popen", "getoutput", "getstatusoutput")),
    *(f"os.{name}" for name in ("system", "popen", "exec", "spawn", "posix_spawn")),
    *("asyncio.create_subprocess", "pty.spawn", "pexpect.", "sh.", "plumbum.", "invoke.run"),
)
#: A test that starts a program holds one of these.
_STARTING_WORDS = (
    *("subprocess", "system(", "popen(", "os.exec", "spawn", "pexpect", "import sh\n", "from sh "),
    *("plumbum", "invoke"),
)
#: These run no Python, and look into no file of source.
_UNRELATED = frozenset(
    {"chmod", "date", "echo", "ffmpeg", "ffprobe", "mkdir", "mysql", "psql", "sleep", "sqlite3", "true"}
    | {"git describe", "git rev-parse", "hostname", "pwd", "touch", "uname", "which", "whoami"}
)


def programs_started(project: Project) -> Iterator[tuple[Site, list[str]]]:
    """Each call by which a test starts such a program, with its command's words. They may hold UNKNOWN."""
    for test in filter(None, (project_test(project, p) for p in tests_mentioning(project, *_STARTING_WORDS))):
        for site in test.select(_starts):
            words = _command(*site)
            is_plain = not any(mark in word for word in words for mark in ";|&`$\n")
            program = " ".join(words[:2]) if words[0] == "git" else basename(words[0])
            if not is_plain or program not in _UNRELATED:
                yield site, words


@remembered
def _starts(module: Module) -> list[ast.expr]:
    return [
        call for name, calls in module.calls_by_name.items() if name.startswith(_STARTERS) for call in calls
    ]


def _command(module: Module, call: ast.Call) -> list[str]:
    name = module.qualified(call.func)
    words = name.split(".")[1:] if name.startswith("sh.") else []
    for given in (*call.args, *(each.value for each in call.keywords if each.arg in ("args", "cmd"))):
        home, node, _ = resolve(Value(module, given))
        for part in node.elts if isinstance(node, (ast.List, ast.Tuple)) else [node]:
            words += _words(home, part)
    return words or [UNKNOWN]


def _words(module: Module, part: ast.expr) -> list[str]:
    if module.qualified(part) == "sys.executable":
        return [PYTHON]
    text = known_text(module, part)
    if text != UNKNOWN:
        return text.replace("\n", " ; ").split()
    texts = (each.value for each in walk(part) if isinstance(each, ast.Constant))
    return ["/".join([UNKNOWN, *(each for each in texts if isinstance(each, str))])]
