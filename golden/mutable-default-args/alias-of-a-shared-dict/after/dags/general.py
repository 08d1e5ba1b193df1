from types import MappingProxyType

args = MappingProxyType({"owner": "x"})
