from datetime import timedelta
from types import MappingProxyType

DEFAULT_ARGS = MappingProxyType(
    {
        "owner": "roads",  # the rota is on the wiki

        "retry_delay": timedelta(minutes=5),
        "doc": """Call the depot
first.""",
    }
)
