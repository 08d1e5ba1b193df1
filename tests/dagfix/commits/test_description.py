import pytest
from markdown_it import MarkdownIt

from dagfix.commits.description import prose
from tests.support.checkout import checkout, description
from tests.support.command import SLOW, STUCK, dagfix, named

MARKUP = [
    "*a*",
    "_a_",
    "`",
    "a`b``c",
    "<b>x</b>",
    "[a](b)",
    "![a](b)",
    "a|b",
    "@all",
    "#12",
    "~~a~~",
    "&amp;",
]
MARKUP += ["https://example.org", "www.example.org", "a\\|b", "a\nb", ":tada:", "$x$", '"a" `b`', "a\\"]


@pytest.mark.parametrize("text", MARKUP)
def test_users_text_stays_text_in_a_table(text):
    for sentence in (f'"{text}" is fetched', f"{text} is fetched", f"`{text}` is fetched"):
        tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(f"| {prose(sentence)} |\n| --- |")
        [cell] = [token.children for token in tokens if token.children]
        assert tokens[0].type == "table_open" and {part.type for part in cell} <= {"text", "code_inline"}
        plain = "".join(part.content for part in cell if part.type == "text")
        assert plain.endswith(" is fetched") and not any(
            mark in plain for mark in ("@", "#", ":t", "$", "www")
        )


def test_a_long_description_fits_in_a_pull_request(tmp_path):
    files = {f"dags/{'x' * 200}{n}.py": named((SLOW, STUCK)[n % 2], f"d{n}") for n in range(300)}
    dagfix(checkout(tmp_path, files), "--commit")
    text = description(tmp_path, "dagfix/fixes")
    assert len(text) < 65_536 and "more; the commit messages list them all" in text
