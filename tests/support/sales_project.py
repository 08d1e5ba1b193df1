"""A small project with secret values, for the commands that run DAG files."""

import json

from tests.support.airflow_envs import airflow_python
from tests.support.command import make

SALES = """\
import numpy as np
from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook
from airflow.models import Variable
from airflow.operators.bash import BashOperator

from kit import region

HOST = BaseHook.get_connection("store").host


@task
def load():
    return np.e


with DAG("sales", schedule=None):
    load()
    BashOperator(task_id="ship", bash_command="ship", env={"HOST": HOST, "TIER": Variable.get("tier")})
    BashOperator(task_id="wait", bash_command="true", queue=region())
"""
KIT = 'from airflow.models import Variable\n\n\ndef region():\n    return Variable.get("region")\n'
HEAD = "from airflow import DAG\nfrom airflow.models import Variable\n"
DATED = f"""\
import datetime
import numpy
{HEAD}DAG("dated", schedule=None, start_date=datetime.datetime.fromisoformat(Variable.get("start")))
"""
PLAIN = HEAD + 'dag = DAG("plain", schedule=None)\n'
PROJECT = {"dags/sales.py": SALES, "dags/kit.py": KIT, "dags/plain.py": PLAIN}
VARIABLES = {"region": "qx-north-71", "tier": "zirconium", "start": "whenever-93", "limits": {"top": 86753}}
CONNECTIONS = {"store": "postgres://wkeeper:hunter2x@vault-17.invalid/papers"}
SECRETS = ("qx-north", "zirconium", "whenever", "86753", "wkeeper", "hunter2x", "vault-17")


def python(major=2):
    return "--python", airflow_python(major)


def exports(folder):
    make(folder, {"variables.json": json.dumps(VARIABLES), "connections.json": json.dumps(CONNECTIONS)})
    return "--variables", folder / "variables.json", "--connections", folder / "connections.json"


def leaked(*texts):
    return [secret for secret in SECRETS if any(secret in text.lower() for text in texts)]
