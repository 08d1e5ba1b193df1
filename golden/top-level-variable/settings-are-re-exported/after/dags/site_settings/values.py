from functools import lru_cache

from airflow.models import Variable

get_pier = lru_cache(lambda: Variable.get("pier"))
get_tide = lru_cache(lambda: Variable.get("tide"))


@lru_cache
def get_query():
    return f"""
    select {get_tide()} from {get_pier()}
"""
