"""What the index keeps when a project changes."""

from tests.support.snippet import find, module_of


def test_a_name_is_resolved_again_after_a_change_to_a_file_that_it_comes_through():
    others = {"dags/near.py": "from far import get\n", "dags/far.py": "from requests import get\n"}
    before = module_of("from near import get\nget()", others)
    call = find(before, "get()")
    assert before.qualified(call.func) == "requests.get"
    after = before.project.with_changes({"dags/far.py": "from httpx import get\n"}).module(before.path)
    assert after.qualified(call.func) == "httpx.get"
    assert before.qualified(call.func) == "requests.get"
