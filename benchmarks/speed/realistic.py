"""A seeded project in the proportions of public DAG repositories.

Half of the files are DAG files, of about 130 lines. Nearly half of those load a heavy package, most through a
helper, and a third read a Variable while they are parsed. Some findings have a fix and some do not.
"""

from __future__ import annotations

from random import Random

TEAM_SIZE = 40

_COMMON = {
    "requirements.txt": "apache-airflow==2.11.0\n",
    "dags/common/__init__.py": "",
    "dags/common/alerts.py": '''\
import logging

from airflow.models import Variable

CHANNEL = Variable.get("alert_channel", default_var="data-alerts")


def on_failure(context):
    """Tell the team's channel."""
    logging.error("%s failed; see %s", context["task_instance"].task_id, CHANNEL)
''',
}

_SETTINGS = """\
from airflow.models import Variable

BUCKET = Variable.get("{team}_bucket")
REGIONS = Variable.get("{team}_regions", default_var="eu,us").split(",")
"""

_OPERATOR = """\
from airflow.models import BaseOperator


class ExportOperator(BaseOperator):
    template_fields = ("target",)

    def __init__(self, target, table, **kwargs):
        super().__init__(**kwargs)
        self.target = target
        self.table = table

    def execute(self, context):
        self.log.info("exporting %s to %s", self.table, self.target)
"""

_FUNCTION = '''

def {name}(rows=(), limit={number}, **context):
    """Total the valid rows by region."""
    totals = {{}}
    for row in rows:
        if not row.get("id") or row.get("amount") is None:
            log.warning("skipping %s", row)
            continue
        region = str(row.get("region", "unknown")).strip().lower()
        totals[region] = totals.get(region, 0) + min(row["amount"], limit)

    # The largest first, for the report.
    ranked = sorted(totals.items(), key=lambda item: -item[1])
    log.info(f"{name}: {{len(ranked)}} regions")
    return {result}
'''

_DAG_HEAD = '''\
"""Loads the {name} tables."""

import json
import logging
from datetime import datetime, timedelta

{imports}

log = logging.getLogger(__name__)
{constants}
default_args = {{
    "owner": "{team}",
    "retries": 2,
    "retry_delay": timedelta(minutes=5),{defaults}
}}
'''

_DAG = """

with DAG(
    dag_id="{name}",
    default_args=default_args,
    start_date=datetime(2024, 1, 1),
    schedule="0 3 * * *",
    catchup=False,
    dagrun_timeout=timedelta(hours=2),
    tags=["{team}"],
) as dag:
"""

_TASK = """\
    {name} = {operator}(
        task_id="{name}",
        {arguments},
        execution_timeout=timedelta(minutes=30),
    )

"""

_LOOP = """\
    for region in REGIONS:
        BashOperator(task_id=f"sync_{region}", bash_command=f"sync --region {region}")

"""

#: A heavy import, and a use of it.
_HEAVY = [
    ("import pandas as pd", "pd.DataFrame(ranked).to_dict()"),
    ("import numpy as np", "float(np.mean([total for _, total in ranked]))"),
]


def project(size: int) -> dict[str, str]:
    """About `size` Python files. A larger project starts with the files of a smaller one."""
    files, random = dict(_COMMON), Random(0)
    helpers: list[str] = []
    for number in range(size - 2):
        team, place = f"team_{number // TEAM_SIZE:03}", number % TEAM_SIZE
        if place < 3:
            name = ("__init__", "settings", "operators")[place]
            text, helpers = ("", _SETTINGS.format(team=team), _OPERATOR)[place], []
        elif place % 2:
            name, text = f"steps_{place:02}", _helper(random, team, helpers)
            helpers.append(name)
        else:
            name = f"load_{place:02}"
            text = _dag_file(random, team, f"{team}_{name}", helpers)
        files[f"dags/{team}/{name}.py"] = text
    return files


def _function(random: Random, name: str, result: str = "ranked") -> str:
    return _FUNCTION.format(name=name, number=random.randrange(10_000), result=result)


def _results(random: Random, number: int) -> list[str]:
    """What each function returns. The first always uses `json`, so that its import is needed."""
    return ["json.dumps(ranked)", *random.choices(["ranked", "json.dumps(ranked)"], (4, 1), k=number - 1)]


def _helper(random: Random, team: str, earlier: list[str]) -> str:
    imports, results = ["import json\nimport logging"], _results(random, random.randint(2, 12))
    if random.random() < 0.25:
        statement, use = random.choice(_HEAVY)
        imports.append(statement)
        results.append(use)
    if earlier and random.random() < 0.4:
        imports.append(f"from {team}.{random.choice(earlier)} import step_0 as prepare")
        results[1] = "prepare(rows) or ranked"
    functions = (_function(random, f"step_{number}", result) for number, result in enumerate(results))
    return "\n\n".join(imports) + "\n\nlog = logging.getLogger(__name__)\n" + "".join(functions)


def _dag_file(random: Random, team: str, name: str, helpers: list[str]) -> str:
    imports = [
        "from airflow import DAG",
        "from airflow.operators.bash import BashOperator",
        "from airflow.operators.python import PythonOperator",
        f"from {team}.{random.choice(helpers)} import step_0",
    ]
    results = _results(random, random.choice((1, 2, 2, 3, 3, 4, 5, 10)))
    tasks = [("PythonOperator", "python_callable=step_0"), ("BashOperator", 'bash_command="load {{ ds }}"')]
    constants = defaults = loop = ""
    if random.random() < 0.13:
        statement, use = random.choice(_HEAVY)
        imports.insert(0, statement)
        results.append(use)
    if random.random() < 0.2:
        imports.append("from airflow.models import Variable")
        constants += (
            f'SCHEMA = Variable.get("{team}_schema")\nHOST = Variable.get("host", default_var="db")\n'
        )
        results.append("SCHEMA.upper(), ranked")
        tasks.append(("BashOperator", 'bash_command="vacuum", env={"HOST": HOST}'))
    if random.random() < 0.12:
        imports += [
            f"from {team}.operators import ExportOperator",
            f"from {team}.settings import BUCKET, REGIONS",
        ]
        tasks.append(("ExportOperator", 'target=f"s3://{BUCKET}/out", table="orders"'))
        loop = _LOOP
    if random.random() < 0.05:
        imports.append("from airflow.hooks.base import BaseHook")
        constants += 'warehouse = BaseHook.get_connection("warehouse")\n'
        results.append("warehouse.host, ranked")
    if random.random() < 0.2:
        defaults += f'\n    "email": ["{team}@example.org"],'
    if random.random() < 0.1:
        imports.append("from common.alerts import on_failure")
        defaults += '\n    "on_failure_callback": on_failure,'
    tasks += [("PythonOperator", f"python_callable=transform_{number}") for number in range(len(results))]
    fields = {"imports": "\n".join(imports), "constants": constants, "defaults": defaults}
    return "".join(
        [
            _DAG_HEAD.format(name=name, team=team, **fields),
            *(_function(random, f"transform_{number}", result) for number, result in enumerate(results)),
            _DAG.format(name=name, team=team),
            *(
                _TASK.format(name=f"task_{n}", operator=op, arguments=rest)
                for n, (op, rest) in enumerate(tasks)
            ),
            loop,
            "    " + " >> ".join(f"task_{number}" for number in range(len(tasks))) + "\n",
        ]
    )
