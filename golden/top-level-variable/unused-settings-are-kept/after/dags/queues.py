"""Queues that infra gives to the DAGs."""

from functools import lru_cache

from airflow.models import Variable

ORDERS_TEMPLATE = "{{ var.value.get('orders_queue', 'prod-orders') }}"  # qa


@lru_cache
def get_returns():
    return Variable.get("returns_queue", "prod-returns-7f3a")  # qa
