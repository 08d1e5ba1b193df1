from functools import lru_cache

from airflow.models import Variable

BUCKET_TEMPLATE = "{{ var.value.bucket }}"


@lru_cache
def get_bucket():
    return Variable.get("bucket")


REGION_TEMPLATE = "{{ var.value.get('region', 'north') }}"


@lru_cache
def get_region():
    return Variable.get("region", "north")
