from airflow import DAG
from airflow.operators.bash import BashOperator


def make(name):
    dag = DAG(name, schedule=None)
    BashOperator(task_id="work", bash_command="echo done", dag=dag)
    return dag


def fill(dag):
    with dag:
        BashOperator(task_id="more", bash_command="echo done")


for name in ("slow", "fast"):
    globals()[name] = make(f"trains_{name}")

for name in ("up", "down"):
    dag = DAG(f"trains_{name}", schedule=None)
    fill(dag)

sleepers = {name: make(name) for name in ("sleeper_north", "sleeper_south")}
globals().update(sleepers)

for name in ["freight"]:
    freight = make(name)
