"""What Airflow masks in logs, in the one process that looked it up."""

from __future__ import annotations

from dagfix_codemods.settings import Settings

_SENSITIVE = (
    *("access_key", "access_token", "api_key", "apikey", "authorization", "keyfile_dict", "passphrase"),
    *("passwd", "password", "private_key", "proxy", "proxies", "secret", "service_account", "token"),
    *("auth_header", "bearer", "connection_string", "dsn", "webhook_url"),
)
#: What holds a connection's password.
SECRET_CONNECTION_PARTS = frozenset(
    {"password", "extra", "extra_dejson", "get_uri", "get_password", "get_extra"}
)


def is_sensitive(name: str, settings: Settings) -> bool:
    further = settings.airflow_config.get(("core", "sensitive_var_conn_names"), "").lower().split(",")
    return any(word.strip() and word.strip() in name.lower() for word in (*_SENSITIVE, *further))


def holds_secret(value: object, settings: Settings) -> bool:
    """Whether decoded JSON has a sensitive key, at any depth."""
    if isinstance(value, dict):
        return any(
            is_sensitive(str(key), settings) or holds_secret(part, settings) for key, part in value.items()
        )
    return isinstance(value, list) and any(holds_secret(part, settings) for part in value)
