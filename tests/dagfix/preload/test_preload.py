"""`preload` as a user meets it, and its plugin in the real DAG processor and scheduler."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from dagfix.preload import plugin
from tests.support.airflow_envs import MAJORS, airflow_python
from tests.support.command import dagfix, make, snapshot
from tests.support.processor import Deployment

PLUGIN = "plugins/dagfix_preload.py"
BURN = "import time\nend = time.process_time() + 0.01\nwhile time.process_time() < end:\n    pass\n"
LOOK_UP = "from airflow.models import Variable\nVariable.get('zone')\n"
INSTALLED = {
    "steady": "",
    "indifferent": "",
    "threaded": "import threading\nthreading.Thread(target=time.sleep, args=[99], daemon=True).start()",
    "listening": "import socket\nPAIR = socket.socketpair()",
    "trapping": "import signal\nsignal.signal(signal.SIGUSR1, print)",
    "patching": "import shutil\nshutil.which = print",
    "asking": "from airflow.models import Variable\nVariable.get('zone', None)",
    "calling_back": "import helper",
    "tuned": "import os\nMODE = os.environ.get('TUNED_MODE')",
    "easel": "BACKEND = []\ndef use(name):\n    BACKEND.append(name)",
    "canvas": "import easel\nCHOSEN = list(easel.BACKEND)",
    "ancient": "import collections\nHAS = hasattr(collections, 'Mapping')",
    "dotenv": "def load_dotenv():\n    pass",
    "keyed": "import os\nKEY = os.getenv('KEYED_KEY')",
}
FILES = {
    "plain": "import steady, helper, shared",
    "unsafe": "import threaded, listening, trapping, asking, calling_back",
    "patched": "import patching",
    "environment": "import os\nos.environ['TUNED_MODE'] = 'fast'\nimport tuned, indifferent",
    "configured": "import easel\neasel.use('agg')\nimport canvas",
    "shimmed": "import collections\ncollections.Mapping = dict\nimport ancient",
    "loaded": "from dotenv import load_dotenv\nload_dotenv()\nimport keyed",
}
REFUSED = {
    "threaded": "starts a thread",
    "listening": "keeps a file or socket open",
    "trapping": "sets a signal handler",
    "patching": "replaces shutil.which",
    "asking": "makes a look-up",
    # On 2 it "is not all installed". On 3 it "cannot be imported", since the parent has no DAG folder.
    "calling_back": "not ",
    "shared": "is not all installed in the environment (shared)",
    "tuned": "what dags/environment.py:3 sets",
    "canvas": "what dags/configured.py:3 sets",
    "ancient": "what dags/shimmed.py:3 sets",
    "keyed": "what dags/loaded.py:3 sets",
}


def dag_file(name, text, description="None"):
    body = f"from airflow import DAG\n{text}\ndag = DAG({name!r}, schedule=None, description={description})\n"
    return {f"dags/{name}.py": body}


def deploy(folder, major, installed, files):
    """Packages count as installed if they are in the user's site folder."""
    python, env = airflow_python(major), {"PYTHONUSERBASE": str(folder / "user")}
    site = subprocess.run([python, "-m", "site", "--user-site"], env=env, capture_output=True, text=True)
    site = make(folder / site.stdout.strip(), {f"{n}.py": f"{BURN}{text}\n" for n, text in installed.items()})
    env["PYTHONPATH"] = f"{site}:{make(folder / 'team', {'shared.py': BURN})}"
    return Deployment(python, make(folder / "project", files) / "dags", env=env)


def run(deployment, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in deployment.env.items():
            patch.setenv(name, value)
        return dagfix(deployment.dags.parent, *arguments, "--python", deployment.python)


@pytest.fixture(scope="module", params=MAJORS)
def preloaded(request, tmp_path_factory):
    files = {"dags/helper.py": BURN}
    for name, text in FILES.items():
        files |= dag_file(name, text)
    deployment = deploy(tmp_path_factory.mktemp("preload"), request.param, INSTALLED, files)
    with deployment.installed() as airflow:
        airflow.sweep(1)
        before = airflow.serialized_dags()
    report = json.loads(run(deployment, "preload", "--output-format=json").out)
    path = deployment.dags.parent / PLUGIN
    path.write_text(path.read_text().replace("MODULES = [\n", 'MODULES = [\n    "since_uninstalled",\n'))
    with deployment.installed() as airflow:
        swept, started = airflow.sweep(), airflow.start_tasks(["plain.py"])
        return SimpleNamespace(
            report=report, swept=swept, started=started, dags=(before, airflow.serialized_dags())
        )


def test_only_harmless_modules_are_held(preloaded):
    # Airflow 3 loads `dotenv` itself.
    held = set(preloaded.report["modules"]) - {"dotenv"}
    assert held & {*INSTALLED, "helper"} == {"steady", "indifferent", "easel"}
    reasons = {each["module"]: each["reason"] for each in preloaded.report["refused"]}
    assert {
        name: reasons.get(name) for name, words in REFUSED.items() if words not in reasons.get(name, "")
    } == {}


def test_the_real_processor_stores_the_same_dags_though_a_package_is_missing(preloaded):
    before, after = preloaded.dags
    assert before.keys() == FILES.keys()
    assert after == before


def test_a_parse_inherits_the_package_and_still_loads_the_projects_module(preloaded):
    assert "steady" in preloaded.swept.held
    assert {"steady", "helper"} & set(preloaded.swept.files["plain.py"].modules) == {"helper"}


def test_no_other_process_preloads(preloaded):
    assert "steady" not in preloaded.started.held


def test_the_report_gives_the_saving_and_the_memory(preloaded):
    report = preloaded.report
    assert (report["written"], report["verified"], report["not_verified"]) == (True, len(FILES), [])
    assert {"seconds", "seconds_spread"} <= report["gain"]["after"].keys()
    assert report["memory_bytes"] >= 0


def test_diff_shows_a_refresh_without_the_module_that_changes_a_dag(tmp_path):
    installed = {"steady": "", "leaky": "import os\nos.environ['LEAKED'] = 'yes'"}
    files = {PLUGIN: plugin.text(["stale"]), **dag_file("one", "import leaky, steady")}
    files |= dag_file("other", "import os", "os.getenv('LEAKED')")
    deployment = deploy(tmp_path, 2, installed, files)
    before = snapshot(deployment.dags.parent)
    ran = run(deployment, "preload", "--diff")
    assert {'-    "stale",', '+    "steady",'} <= set(ran.out.splitlines())
    assert "leaky" not in ran.out
    assert "not preloaded: leaky: changes dags/other.py" in ran.err
    assert (ran.code, snapshot(deployment.dags.parent)) == (1, before)


def test_profile_counts_on_the_plugin(tmp_path):
    files = {PLUGIN: plugin.text(["steady"]), **dag_file("one", "import steady, indifferent")}
    ran = run(deploy(tmp_path, 2, INSTALLED, files), "profile", "--output-format=json")
    assert set(json.loads(ran.out)["files"][0]["packages"]) & INSTALLED.keys() == {"indifferent"}


@pytest.mark.parametrize(
    ("flags", "more", "code", "words"),
    [
        ([], "", 0, "With 3 parsing processes a sweep of 2 files lasts about"),
        (
            ["--output-format=markdown"],
            LOOK_UP * 2,
            1,
            "- `dags/two.py` is over budget: look-ups 2, limit 1.",
        ),
        (["--diff"], "1 / 0", 2, "The budgets could not be checked: 1 file did not load."),
    ],
    ids=["within", "over", "unchecked"],
)
def test_profiles_options_describe_the_sweep_with_the_plugin(tmp_path, flags, more, code, words):
    files = {"dagfix.toml": 'heavy-packages = ["steady"]\nmax-heavy-imports = 0\n'}
    files |= dag_file("one", "import steady\n" + LOOK_UP) | dag_file("two", more)
    deployment = deploy(tmp_path, 2, INSTALLED, files)
    ran = run(deployment, "preload", "--max-lookups=1", "--parsing-processes=3", "--save=../p.json", *flags)
    assert (ran.code, (deployment.dags.parent / PLUGIN).exists()) == (code, "--diff" not in flags)
    assert words in ran.out + ran.err
    saved = json.loads((tmp_path / "p.json").read_text())
    assert (saved["parsing_processes"], saved["budgets"]) == (3, {"lookups": 1, "heavy_imports": 0})
    assert not any("steady" in file["packages"] for file in saved["files"])


def test_a_file_of_that_name_that_someone_else_wrote_stays(tmp_path):
    make(tmp_path, {PLUGIN: "MINE = 1\n", **dag_file("one", "")})
    ran = dagfix(tmp_path, "preload")
    assert (ran.code, (tmp_path / PLUGIN).read_text()) == (2, "MINE = 1\n")
    assert f"{PLUGIN} was not written by dagfix preload" in ran.err


def test_only_the_dag_folder_that_is_named_is_run(tmp_path):
    other = f"import airflow  # dag\nopen({str(tmp_path / 'ran')!r}, 'w')\nairflow.DAG('other')\n"
    files = {"pyproject.toml": "", "a_team/dags/other.py": other, **dag_file("one", "import steady")}
    deployment = deploy(tmp_path, 2, INSTALLED, files)
    assert run(deployment, "preload", "dags/one.py").code == 0
    assert '"steady",' in (deployment.dags.parent / PLUGIN).read_text()
    assert not (tmp_path / "ran").exists()


def test_forks_do_not_share_numpys_random_numbers():
    draws = """
preload()
for _ in range(2):
    if not os.fork():
        print(sys.modules["numpy.random"].random(), flush=True)
        os._exit(0)
    os.wait()
"""
    command = [airflow_python(2), "-c", plugin.text(["numpy.random"]) + draws]
    assert len(set(subprocess.run(command, capture_output=True, check=True).stdout.split())) == 2


def test_the_locals_of_the_code_that_forks_are_freed_at_once(tmp_path):
    """Airflow 3 closes the child's end of a socket only by dropping it, and then waits for its end."""
    processor = """
import gc, os, weakref
import dagfix_preload
gc.disable()
__name__ = "airflow.dag_processing.processor"

def start():
    socket = set()
    if not os.fork():
        os._exit(0)
    return weakref.ref(socket)

print(start()(), start()(), dagfix_preload.MODULES)
"""
    keeper = "try:\n    import absent\nexcept ImportError as error:\n    KEPT = error\n"
    make(tmp_path, {"dagfix_preload.py": plugin.text(["keeper"]), "keeper.py": keeper, "run.py": processor})
    assert subprocess.check_output([sys.executable, tmp_path / "run.py"]) == b"None None []\n"


SCHEDULED = """\
import datetime, sys
from airflow import DAG
from airflow.decorators import task

with DAG("once", "steady" in sys.modules and "inherited" or "", schedule="@once",
         start_date=datetime.datetime(2024, 1, 1), is_paused_upon_creation=False):
    @task
    def work():
        assert "steady" not in sys.modules

    work()
"""


def test_on_2_the_schedulers_processor_preloads_and_its_local_executor_does_not(tmp_path):
    files = {PLUGIN: plugin.text(["steady"]), "dags/once.py": SCHEDULED}
    with deploy(tmp_path, 2, INSTALLED, files).installed() as airflow:
        settings = {
            "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
            "AIRFLOW__CORE__PARALLELISM": "1",
            "_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK": "1",
        }
        command = [airflow.deployment.python, "-m", "airflow", "scheduler", "--skip-serve-logs"]
        state = "SELECT state, description FROM task_instance JOIN dag USING (dag_id)"
        with subprocess.Popen(command, env=airflow.env | settings, start_new_session=True) as scheduler:
            try:
                deadline = time.monotonic() + 600
                while (rows := airflow.query(state)) != [("success", "inherited")]:
                    assert time.monotonic() < deadline and scheduler.poll() is None
                    assert "failed" not in dict(rows)
                    time.sleep(0.5)
            finally:
                # Its DAG processor makes a process group of its own.
                started = psutil.Process(scheduler.pid).children(recursive=True)
                os.killpg(scheduler.pid, signal.SIGKILL)
                for process in started:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
