from pathlib import Path

from airflow import DAG
from airflow.decorators import task

FOLDER = Path(__file__).parent


def reset(context):
    Path(__file__).with_name("state.txt").write_text("new")


def restore(context, result):
    Path(__file__).with_name("state.txt").write_text("old")


@task(pre_execute=reset, post_execute=restore)
def report():
    STATE = (FOLDER / "state.txt").read_text()

    return STATE


with DAG("flow", schedule=None):
    report()
