"""Loads each Airflow DAG."""

import parking
