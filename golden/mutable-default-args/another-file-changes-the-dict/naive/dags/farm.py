from types import MappingProxyType

DEFAULT_ARGS = MappingProxyType({"owner": "farm", "retries": 1})
