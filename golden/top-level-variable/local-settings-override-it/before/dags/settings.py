from airflow.models import Variable

BUCKET = Variable.get("bucket")

try:
    from local_settings import *  # per-environment overrides
except ImportError:
    pass
