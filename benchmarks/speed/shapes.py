"""Projects that grow in one direction only. Each holds fixes that have to follow that growth."""

from __future__ import annotations

_HEAD = """\
from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
"""


def _dag_file(name: str, top: str, tasks: str) -> str:
    return f'{_HEAD}{top}\n\nwith DAG("{name}", schedule=None) as dag:\n{tasks}'


def _python_task(function: str) -> str:
    return f'    PythonOperator(task_id="{function}", python_callable={function})\n'


def findings(size: int) -> dict[str, str]:
    """One file. Half of its look-ups move into a task, and half become templates."""
    top = "".join(f'KEY_{n} = Variable.get("key_{n}")\n' for n in range(size))
    top += "".join(f"\n\ndef use_{n}():\n    return KEY_{n}.upper()\n" for n in range(0, size, 2))
    tasks = (
        f'    BashOperator(task_id="run_{n}", bash_command="run", env={{"KEY": KEY_{n}}})\n'
        if n % 2
        else _python_task(f"use_{n}")
        for n in range(size)
    )
    return {"dags/wide.py": _dag_file("wide", top, "".join(tasks))}


def depth(size: int) -> dict[str, str]:
    """A chain of helpers, with a heavy import and a look-up at its far end."""
    link = "from link_{1} import step_{1}\n\n\ndef step_{0}():\n    return step_{1}()\n"
    return {
        **{f"dags/link_{n}.py": link.format(n, n + 1) for n in range(size)},
        f"dags/link_{size}.py": "import pandas as pd\nfrom airflow.models import Variable\n\n"
        f'PATH = Variable.get("path")\n\n\ndef step_{size}():\n    return len(pd.read_csv(PATH))\n',
        "dags/deep.py": _dag_file("deep", "from link_0 import step_0\n", _python_task("step_0")),
    }


def users(size: int) -> dict[str, str]:
    """One look-up, whose fix changes every DAG file."""
    top = "from settings import BUCKET\n\n\ndef upload():\n    return BUCKET.upper()\n"
    return {
        "dags/settings.py": 'from airflow.models import Variable\n\nBUCKET = Variable.get("bucket")\n',
        **{f"dags/user_{n}.py": _dag_file(f"user_{n}", top, _python_task("upload")) for n in range(size)},
    }


def _bash_task(name: str, value: str) -> str:
    return f'    BashOperator(task_id="{name}", bash_command="run", env={{"VALUE": {value}}})\n'


def lattice(size: int) -> dict[str, str]:
    """Two constants a level, each built from both of the level before: the paths double at each."""
    top = 'A_0 = Variable.get("zone")\nB_0 = Variable.get("team")\n'
    top += "".join(f'A_{n + 1} = f"{{A_{n}}}-{{B_{n}}}"\nB_{n + 1} = B_{n} + A_{n}\n' for n in range(size))
    top += f"\n\ndef show():\n    print(B_{size})\n"
    return {
        "dags/lattice.py": _dag_file(
            "lattice", top, _bash_task("run", f'A_{size} + ".csv"') + _python_task("show")
        )
    }


def star(size: int) -> dict[str, str]:
    """DAG files that say `from settings import *`, with four look-ups in the settings for each."""
    settings = "".join(f'KEY_{n} = Variable.get("key_{n}")\n' for n in range(4 * size))
    files = {"dags/settings.py": f"from airflow.models import Variable\n\n{settings}"}
    for n in range(size):
        top = f"from settings import *\n\n\ndef use():\n    print(KEY_{4 * n}, KEY_{4 * n + 1})\n"
        tasks = "".join(_bash_task(f"run_{k}", f"KEY_{4 * n + k}") for k in (2, 3))
        files[f"dags/user_{n}.py"] = _dag_file(f"user_{n}", top, tasks + _python_task("use"))
    return files


def table(size: int) -> dict[str, str]:
    """One dict of look-ups, with a task for each key."""
    tasks = "".join(_bash_task(f"run_{n}", f'CONFIG["key_{n}"]') for n in range(size))
    return {"dags/table.py": _dag_file("table", _config(size), tasks)}


def readers(size: int) -> dict[str, str]:
    """One dict of look-ups, with a task function for each key."""
    top = _config(size) + "".join(f'\n\ndef use_{n}():\n    print(CONFIG["key_{n}"])\n' for n in range(size))
    tasks = "".join(_python_task(f"use_{n}") for n in range(size))
    return {"dags/readers.py": _dag_file("readers", top, tasks)}


def secrets(size: int) -> dict[str, str]:
    """One file of secrets. Each has a task that uses it, and another that fetches it for itself."""
    top = "".join(f'KEY_{n} = Variable.get("token_{n}")\n' for n in range(size))
    for n in range(size):
        top += f"\n\ndef use_{n}():\n    print(KEY_{n})\n"
        top += f'\n\ndef own_{n}():\n    assert Variable.get("token_{n}")\n'
    tasks = "".join(_python_task(f"use_{n}") + _python_task(f"own_{n}") for n in range(size))
    return {"dags/tokens.py": _dag_file("secrets", top, tasks)}


def uncalled(size: int) -> dict[str, str]:
    """DAG files whose `@dag` function is never called."""
    text = "from airflow.decorators import dag\n\n\n@dag(schedule=None)\ndef flow_{}():\n    pass\n"
    return {f"dags/flow_{n}.py": text.format(n) for n in range(size)}


def _config(size: int) -> str:
    entries = "".join(f'    "key_{n}": Variable.get("key_{n}"),\n' for n in range(size))
    return f"CONFIG = {{\n{entries}}}\n"
