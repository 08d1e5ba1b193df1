"""Queues that infra gives to the DAGs."""

from airflow.models import Variable

ORDERS = Variable.get("orders_queue", "prod-orders")  # qa
RETURNS = Variable.get("returns_queue", "prod-returns-7f3a")  # qa
