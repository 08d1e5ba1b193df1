import os


def load_env():
    os.environ["AIRFLOW_VAR_LANE"] = "fast"
