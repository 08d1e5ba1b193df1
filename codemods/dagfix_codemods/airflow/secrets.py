"""What Airflow masks in logs, in the one process that looked it up."""

from __future__ import annotations

from dagfix_codemods.regex import regex
from dagfix_codemods.settings import Settings

_SENSITIVE = (
    *("access_key", "access_token", "api_key", "apikey", "authorization", "keyfile_dict", "passphrase"),
    *("passwd", "password", "private_key", "proxy", "proxies", "secret", "service_account", "token"),
    *("auth_header", "bearer", "connection_string", "dsn", "webhook_url", "service_key"),
)
_PUNCTUATION = regex(r"[\W_]+")
_NAME = regex(r"[\w.-]+")
_SCALARS = (
    *("host", "hostname", "port", "name", "id", "path", "dir", "prefix", "count", "limit", "size", "timeout"),
    *("username", "version", "region"),
)
#: As often a section as one value, so the use must agree.
_OFTEN_SCALARS = ("bucket", "folder", "schema", "table", "dataset", "project", "zone", "url")
PLAIN_CONNECTION_PARTS = frozenset({"conn_id", "conn_type", "host", "port", "schema", "login", "description"})
#: What holds a connection's password.
SECRET_CONNECTION_PARTS = frozenset(
    {"password", "extra", "extra_dejson", "get_uri", "get_password", "get_extra"}
)


def is_sensitive(name: str, settings: Settings) -> bool:
    """Whether Airflow masks the value of a key with this name.

    Airflow 3.3 reads any run of punctuation in a name as `_`.
    """
    further = settings.airflow_config.get(("core", "sensitive_var_conn_names"), "").lower().split(",")
    for names in settings.deployed_config.get("sensitive_var_conn_names", ()):
        further += _NAME.findall(names)
    spellings = f"{name.lower()} {_PUNCTUATION.sub('_', name.lower())}"
    return any(word.strip() and word.strip() in spellings for word in (*_SENSITIVE, *further))


def is_credential_argument(keyword: str, settings: Settings) -> bool:
    """Whether a library's parameter takes what it logs in with."""
    return keyword in ("auth", "http_auth", "basic_auth", "headers", "credentials", "credential", "pwd") or (
        is_sensitive(keyword, settings)
    )


def names_a_scalar(key: str, *, is_put_in_text: bool = False) -> bool:
    """Whether a key in JSON stands for one plain value, and so for no section that could hold a secret."""
    last = _PUNCTUATION.split(key.lower())[-1]
    return last in _SCALARS or (is_put_in_text and last in _OFTEN_SCALARS)


def holds_secret(value: object, settings: Settings) -> bool:
    """Whether decoded JSON has a sensitive key, at any depth."""
    if isinstance(value, dict):
        return any(
            is_sensitive(str(key), settings) or holds_secret(part, settings) for key, part in value.items()
        )
    return isinstance(value, list) and any(holds_secret(part, settings) for part in value)
