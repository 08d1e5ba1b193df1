import pytest

from dagfix.commits.codeowners import CodeOwners
from tests.support.checkout import branches, checkout
from tests.support.command import SLOW, dagfix, make


@pytest.mark.parametrize(
    ("pattern", "owned", "not_owned"),
    [
        ("*", ["a.py", "x/y/a.py"], []),
        ("*.py", ["a.py", "x/y/a.py"], ["a.pyi"]),
        ("/dags/", ["dags/a.py", "dags/x/a.py"], ["x/dags/a.py", "dags", "Dags/a.py"]),
        ("dags/", ["dags/a.py", "x/dags/y/a.py"], ["mydags/a.py"]),
        ("/dags", ["dags", "dags/x/a.py"], ["dags2/a.py"]),
        ("dags/*", ["dags/a.py"], ["dags/x/a.py", "x/dags/a.py"]),
        ("dags/**", ["dags/a.py", "dags/x/a.py"], ["x/dags/a.py"]),
        ("**/etl", ["etl/a.py", "x/y/etl/z/a.py"], ["etl2/a.py"]),
        ("dags/**/a?.py", ["dags/a1.py", "dags/x/y/a2.py"], ["dags/a.py"]),
        (r"my\ dags/", ["my dags/a.py"], ["my/a.py"]),
        (r"a\*.py", ["a*.py"], ["ab.py"]),
        ("a+(b).py", ["a+(b).py"], ["aab.py"]),
        ("**/" * 40 + "z", ["a/" * 40 + "z"], ["a/" * 40 + "y"]),
    ],
)
def test_patterns(pattern, owned, not_owned):
    owners = CodeOwners(f"{pattern} @team")
    assert [path for path in owned + not_owned if owners.of(path)] == owned


def test_the_last_valid_line_wins_even_if_it_names_nobody():
    lines = [
        "* @all",
        "a/ @B x@example.org @b # why",
        "a/free",
        "!a/ @no",
        "[ab]/ @no",
        r"\#a @no",
        "a/ nobody",
    ]
    owners = CodeOwners("\n".join(lines))
    assert [owners.of(path) for path in ("z.py", "a/z.py", "a/free/z.py")] == [
        ("@all",),
        ("@b", "x@example.org"),
        (),
    ]
    assert owners.invalid == [4, 5, 6, 7]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf/dags/ @acme/data\n",
        b"# Owners\r\n\r\n/dags/ @acme/data\r\n",
        b"# Owners\r/dags/ @acme/data\r",
        b"  /dags/\t\t@Acme/Data  ",
        b"# Caf\xe9\n/dags/ @acme/data\t#them\n",
    ],
)
def test_as_people_save_it(tmp_path, data):
    ran = dagfix(
        checkout(tmp_path, {"dags/sales.py": SLOW, "CODEOWNERS": data}), "--commit", "--split", "owner"
    )
    assert (ran.err, branches(tmp_path)) == ("", ["dagfix/fixes-data"])


def test_the_first_location_counts_as_it_is_committed(tmp_path):
    files = {
        ".github/CODEOWNERS": "* @first\n[x] @no",
        "CODEOWNERS": "* @second",
        "docs/CODEOWNERS": "* @third",
    }
    make(checkout(tmp_path, {"dags/sales.py": SLOW, **files}), {".github/CODEOWNERS": "* @edited"})
    assert ".github/CODEOWNERS:2: GitHub skips" in dagfix(tmp_path, "--commit", "--split", "owner").err
    assert branches(tmp_path) == ["dagfix/fixes-first"]


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "needs a committed CODEOWNERS"), ({"CODEOWNERS": "* @a".encode("utf-16")}, "save it as UTF-8")],
)
def test_one_that_cannot_be_used(tmp_path, files, message):
    ran = dagfix(checkout(tmp_path, {"dags/sales.py": SLOW, **files}), "--commit", "--split", "owner")
    assert (ran.code, branches(tmp_path)) == (2, []) and message in ran.err
