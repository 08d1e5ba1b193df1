from airflow import DAG
import general

args = general.args
with DAG("flow", schedule=None, default_args=args):
    pass
with DAG("e", schedule=None, default_args=args):
    pass
