"""A secret's look-up stays if a command may print the environment, where only that look-up masks it."""

import subprocess

import pytest

from dagfix_codemods.libraries.shell_environment import prints_environment
from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import RULES, SECRET, causes, flow, outcome

SHOWS = [
    *("env", "printenv", "set", "export", "export -p", "declare -x", "declare -p", "typeset"),
    *("env -0", "env A=b", "env -u HOME", "env 2>&1", "/usr/bin/env | sort", "nice env", "env env"),
    *("set | grep AIRFLOW", "if true; then set; fi", "{ export; }", "bash -c 'set'", "echo `env`"),
    *("env  # for debugging", 'echo "$(declare)"', "export $(true)", "cat /proc/self/environ"),
    "for name in $(compgen -e); do echo ${!name}; done",
    "for name in $(compgen -e); do printenv $name; done",
    "awk 'BEGIN { for (name in ENVIRON) print ENVIRON[name] }'",
]
SHOWS_NOTHING = [
    *("set -euo pipefail", "set -x; date", "bash -x -c date", "export A=b", "export HOME", "declare -a rows"),
    *("env A=b date", "env -i", "printenv HOME", "echo not set", "echo env", "echo ${env} {{ env }}"),
    *("# env", "#!/usr/bin/env bash", "rows=(a b); echo ${!rows[@]}", "true -m venv env"),
]


@pytest.mark.parametrize("command", SHOWS + SHOWS_NOTHING)
def test_bash_agrees(command, tmp_path):
    env = {"PATH": "/usr/bin:/bin", "AIRFLOW_VAR_API_KEY": "hunter2"}
    shown = subprocess.run(["bash", "-c", command], env=env, cwd=tmp_path, capture_output=True, check=False)
    assert prints_environment(command) == (b"hunter2" in shown.stdout + shown.stderr) == (command in SHOWS)


def verdict(code):
    top = f"import os, subprocess\nfrom airflow.operators.bash import BashOperator\n{SECRET}\n{code}"
    scripts = {"dags/debug.sh": "date\ndeclare -x\n", "bin/report.py": "import os\nprint(dict(os.environ))\n"}
    scripts |= {
        "bin/diagnose": "#!/bin/sh\nenv\n",
        "bin/outer.sh": "bash bin/diagnose\n",
        "bin/quiet.sh": "date\n",
        "NOTES": "env\n",
        "Makefile": "show:\n\t@env | sort\n",
        "conf/steps.yml": "- name: a\n  command: printenv\n",
        "dags/pod.yml": "env:\n  name: env\n",
    }
    result = outcome(top, "print(KEY)", scripts)
    return "fixed" if result.changes else " ".join(causes(result))


def bash(arguments):
    return f"BashOperator(task_id='b', bash_command={arguments})"


@pytest.mark.parametrize(
    "code",
    [
        bash("'set'"),
        bash("'sudo -E env'"),
        bash("'debug.sh'"),
        bash("' && '.join(['whoami', 'env', 'date'])"),
        bash("'date; {}'.format('env')"),
        bash("'{{ params.step }}', params={'step': 'env'}"),
        bash("'{% if params.debug %}env{% endif %}'"),
        bash("'{{ params.step or \"env\" }}'"),
        *(bash(repr(command)) for command in ("bash bin/diagnose", "make show", "outer.sh")),
        "STEPS = 'conf/steps.yml'\n" + bash("input()"),
        bash("'python report.py; date'"),
        "@task\ndef show():\n    for name in os.environ:\n        print(os.environ[name])\nshow()",
        "@task\ndef show():\n    print({name: os.getenv(name) for name in os.environ.keys()})\nshow()",
        "COMMAND = 'export'\n" + bash("COMMAND"),
        "@task.bash\ndef show():\n    return 'set'\nshow()",
        "@task\ndef show():\n    subprocess.run(['env'])\nshow()",
        bash("'env', env={'A': 'b'}, append_env=True"),
        bash("'env', env={'A': 'b'}, default_args={'append_env': True}"),
        bash("'env', env={**os.environ, 'A': 'b'}"),
        bash("'env', env=None"),
        bash("'cat /proc/$PPID/environ', env={'A': 'b'}"),
        bash("'env', env={'A': '{{ var.value.api_key }}'}"),
        "COMMAND = 'env'\n" + bash("COMMAND, env={}") + "\n" + bash("COMMAND"),
    ],
)
def test_the_look_up_stays(code):
    assert verdict(code) == "masks-secret"


@pytest.mark.parametrize(
    "code",
    [
        bash("'env', env={'A': 'b'}"),
        bash("'cat NOTES; quiet.sh'"),
        bash("'env | sort', env={}, append_env=False"),
        bash("'debug.sh', env={'A': 'b'}"),
        bash("'env', env={'A': 'b'}") + "\n" + bash("'date', env={'A': 'b'}, append_env=True"),
        bash("f'export {os.name}=1; date'"),
        bash("'date', params={'env': 'set', 'step': 'export', 'note': 'no such env'}"),
        "@task\ndef show():\n    subprocess.run(['conda', 'env', 'list'])\nshow()",
    ],
)
def test_the_look_up_moves(code):
    assert verdict(code) == "fixed"


@pytest.mark.parametrize(("command", "is_fixed"), [("printenv", False), ("date", True)])
def test_a_list_of_steps_counts_where_the_root_is_the_dag_folder(command, is_fixed):
    top = f"from airflow.operators.bash import BashOperator\n{SECRET}\n{bash('input()')}"
    files = {"flow.py": flow(top, "print(KEY)"), "steps/a.yml": f"command: {command}\n"}
    assert bool(golden.fix(files, Settings(rules=RULES)).changes) == is_fixed


def in_a_task(body):
    """For a file that runs no shell."""
    imports = "import glob, os, posix, psutil\nfrom pathlib import Path\nfrom os import environb\n"
    result = outcome(f"{imports}{SECRET}\n@task\ndef show():\n    {body}\nshow()", "print(KEY)")
    return "fixed" if result.changes else " ".join(causes(result))


@pytest.mark.parametrize(
    "body",
    [
        "print(Path('/proc/self/environ').read_text())",
        "with open(f'/proc/{os.getpid()}/environ') as file: print(file.read())",
        "print((Path('/proc') / 'self' / 'environ').read_bytes())",
        "for name in glob.glob('/proc/self/*'): print(open(name).read())",
        "for key, value in psutil.Process().environ().items(): print(key, value)",
        "print(psutil.Process().as_dict())",
        "print([each.info for each in psutil.process_iter([])])",
        "print(os.environb)",
        "print(environb)",
        "print(posix.environ)",
        "print(getattr(os, 'environ'))",
    ],
)
def test_python_has_other_ways_to_the_whole_environment(body):
    assert in_a_task(body) == "masks-secret"


@pytest.mark.parametrize(
    "body",
    [
        "print(Path('/proc/meminfo').read_text())",
        "print(len(Path('/proc/self/environ').read_text()))",
        "print(psutil.Process().environ()['HOME'], psutil.Process().memory_info())",
        "print(environb[b'HOME'], 'the environ is fine')",
    ],
)
def test_a_part_of_it_shows_no_secret(body):
    assert in_a_task(body) == "fixed"
