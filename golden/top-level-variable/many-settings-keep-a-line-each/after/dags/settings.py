from functools import cache

from airflow.models import Variable

# Storage
get_bucket = cache(lambda: Variable.get("bucket"))
get_region = cache(lambda: Variable.get("region"))  # of the bucket
EXPORTS_TEMPLATE = "s3://{{ var.value.bucket }}/exports"
get_exports = cache(lambda: f"s3://{get_bucket()}/exports")

# Search
SHARDS = 2
get_batch_size = cache(lambda: int(Variable.get("batch_size", default_var=500)))
get_replication_timeout_seconds = cache(
    lambda: int(Variable.get("replication_timeout_seconds", default_var=60))
)
