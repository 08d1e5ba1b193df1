"""Settings that all DAGs share."""

BUCKET = "{{ var.value.bucket }}"
OWNER = "x"
