"""Which SQL statements, database URLs and shell commands are known only to read, or to keep a secret."""

from __future__ import annotations

import re

from dagfix_codemods.regex import regex

#: How code names a database that is a file: by a URL, a driver, Airflow's default connection or a hook.
FILE_DATABASE = regex(r"""\b(?:sqlite|duckdb)(?:\+\w+)?(?::/|_default|["'])|(?:Sqlite|DuckDB)Hook""")
#: SQLite's URIs that open only what is there.
OPENS_NO_NEW_FILE = regex(r"^file::memory:|[?&]mode=(?:ro|rw|memory)(?:&|$)")
_FROM_TABLE = regex(r"""(?i)\s*select\b[^']*?\bfrom\s+"?(?!sqlite_|pragma_|duckdb_)\w++(?!\s*[(.])""")
#: Programs, with their first argument where that matters, that only report.
_READING_COMMANDS = (
    *("echo", "cat", "ls", "pwd", "whoami", "id", "uname", "nproc", "which", "wc", "head"),
    *("git rev-parse", "git describe", "git ls-files"),
)
#: Programs that log in with a secret, and answer with what the other side says.
_LOGIN_PROGRAMS = (
    *("psql", "pg_dump", "pg_restore", "mysql", "mysqldump", "mongodump", "mongorestore"),
    *("sqlcmd", "dbt", "redis-cli", "snowsql", "clickhouse-client", "gsutil", "rsync", "lftp", "test", "["),
)
_QUIET_OPTION = regex(
    r"-[sSfLXHudoOkTFq]+|--(?:header|data\S*|json|user|password|fail|silent|quiet|request|location|output|retry)"
)
#: The places for a login, which an answer does not repeat as it may a URL or a request's body.
_LOGIN = regex(
    r"""\s(?:-[sSfLk]*[uH]|-[pPa]|--(?:user|header|password))[ =]?(?:"[^"]*"|'[^']*'|\S)+"""
    r"|://[^/\s]*@"
)
_OUTPUT_OPTION = regex(r"^wget|\s(?:-[a-zA-Z]*[oO]|--output|--file|--result-file)\b|^(?!curl).*\s-f\b")
#: Programs that have no use for a secret.
_PLAIN_PROGRAMS = ("", "cd", "mkdir", "rm", "cp", "mv", "ls", "chmod", "sleep", "date", "true", "exit")
#: The keywords and functions that may stand before a bracket. Any other function may write.
_BEFORE_BRACKET = """
    select from where and or not in as on using join exists any all over by values when then else union having
    distinct count min max sum avg coalesce cast lower upper trim length round concat extract date date_trunc
    to_char nullif array_agg string_agg row_number rank now varchar numeric decimal
"""


def needs_a_table(sql: str) -> bool:
    """Whether a query fails on a new, empty database."""
    return _FROM_TABLE.match(sql) is not None


def is_reading_sql(text: str) -> bool:
    code = re.sub(r"'[^']*'|--.*", " ", text).lower().strip().removesuffix(";")
    if not re.match(r"(?:select|show|describe|with)\b", code):
        return False
    acts = re.search(r";|\b(?:into|insert|update|delete|merge|nextval|next\s+value|for\s+share)\b", code)
    return not acts and set(re.findall(r"(\w+)\s*\(", code)) <= set(_BEFORE_BRACKET.split())


def is_reading_command(text: str) -> bool:
    """Whether a shell command only reads: it is one known program, with plain words for arguments."""
    is_plain = re.fullmatch(r"[\w ./=:,@%+-]*", text) is not None
    return is_plain and (text == "hostname" or any(f"{text} ".startswith(f"{c} ") for c in _READING_COMMANDS))


def keeps_secrets(command: str, *, output_is_kept: bool, variable: str = "") -> bool:
    """Whether a shell command is known to put no secret that it is given into a file, or into kept output.

    The secret is in the shell's `variable`, or in any if none is named.
    """
    secret = rf"\$\{{?{re.escape(variable)}\b" if variable else r"\$"
    if re.search(r"\$\(|`", command):
        return False
    for part in re.split(r"&&|\|\||[;\n]", command.replace("\\\n", " ")):
        first, *filters = (re.sub(r"^(?:\s*\w+=\S*)*\s*", "", piece) for piece in part.split("|"))
        program = first.partition(" ")[0]
        is_kept = output_is_kept or filters or re.search(r">(?!&| */dev/null)", part)
        if program == "echo":
            is_known = not (is_kept and re.search(r"[$\0]", part))
        elif program in ("curl", "wget"):  # other options print the request
            is_known = all(map(_QUIET_OPTION.fullmatch, re.findall(r" (--?[\w-]+)", first)))
        else:
            is_known = program in (*_PLAIN_PROGRAMS, *_LOGIN_PROGRAMS)
        # Outside a login, a program may repeat it: in a link to the next page, a result or a file's name.
        is_repeated = (
            is_kept or program in _PLAIN_PROGRAMS or program == "dbt" or _OUTPUT_OPTION.search(first)
        )
        words = _LOGIN.sub("", "|".join((first, *filters))) if program else part
        if not is_known or (is_repeated and program not in ("test", "[") and re.search(secret, words)):
            return False
    return True
