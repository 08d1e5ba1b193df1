"""Shared settings."""

from functools import lru_cache

from airflow.models import Variable

OWNER = "ops"
REGION_TEMPLATE = "{{ var.value.region }}"


@lru_cache
def get_region():
    return Variable.get("region")


@lru_cache
def get_count():
    return int(Variable.get("count", 3))
