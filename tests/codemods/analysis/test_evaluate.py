"""The one evaluator, and the order of code that it rests on."""

import pytest

from dagfix_codemods.analysis.index.control_flow import in_loop, is_conditional, runs_before
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from tests.support.snippet import find, module_of


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("a = 'p'\nx = f'{a}/{b}'\nuse(x)", "p/?"),
        ("x = '%s-%s' % ('a', 1)\nuse(x)", "a-1"),
        ("x = '{}.{e}'.format('a', e='b').upper()\nuse(x)", "A.B"),
        ("d = {'k': 'v'}\nx = d['k']\nuse(x)", "v"),
        ("d = {'k': 'v'}\nd.update(y)\nx = d['k']\nuse(x)", "?"),
        ("x = 'a'\nx = 'b'\nuse(x)", "b"),
        ("x = 'a'\nif y:\n    x = 'b'\nuse(x)", "?"),
        ("x = 'a'\nfor _ in y:\n    use(x)\n    x = 'b'", "?"),
        ("def f():\n    global x\n    x = 'b'\nx = 'a'\nf()\nuse(x)", "?"),
        ("from other import NAME\nx = NAME + '!'\nuse(x)", "far!"),
        ("x = y\ny = x\nuse(x)", "?"),
    ],
)
def test_known_text(code, text):
    module = module_of(code, {"dags/other.py": "NAME = 'far'\n"})
    assert known_text(module, find(module, "x")).replace(UNKNOWN, "?") == text


def test_text_that_doubles_sixty_times_keeps_its_ends():
    levels = "".join(f"a{n + 1} = a{n} + a{n}\n" for n in range(60))
    module = module_of(f"a0 = '<>'\n{levels}use(a60)")
    text = known_text(module, find(module, "a60"))
    assert (text[0], text[-1], UNKNOWN in text) == ("<", ">", True)


@pytest.mark.parametrize(
    ("code", "looped", "conditional"),
    [
        ("for _ in x: ...", False, False),
        ("for _ in y: x", True, False),
        ("[x for _ in y]", True, False),
        ("[1 for _ in f(x)]", False, False),
        ("if x: ...", False, False),
        ("y and x", False, True),
        ("def f():\n    if y:\n        return\n    x", False, True),
        ("def f():\n    for _ in y:\n        break\n    x", False, False),
    ],
)
def test_loops_and_branches(code, looped, conditional):
    module = module_of(code)
    node = find(module, "x")
    assert (in_loop(module, node), is_conditional(module, node)) == (looped, conditional)


@pytest.mark.parametrize(
    ("code", "is_before"),
    [("a; b", True), ("b; a", False), ("for _ in y:\n    a\n    b", False), ("def f(): a\nb", False)],
)
def test_runs_before(code, is_before):
    module = module_of(code)
    assert runs_before(module, find(module, "a"), find(module, "b")) == is_before


@pytest.mark.parametrize(
    ("pattern", "text", "fits"),
    [
        ("a?", "abc", True),
        ("?b?", "abc", True),
        ("a??c", "ac", True),
        ("?", "two\nlines", True),
        ("ab?bc", "abc", False),
        ("?c?b?", "abc", False),
        ("?b?b", "ab", False),
        ("b?", "abc", False),
        ("a.c", "abc", False),
    ],
)
def test_partly_known_text_may_equal_what_fills_its_gaps(pattern, text, fits):
    pattern = pattern.replace("?", UNKNOWN)
    assert (may_equal(pattern, text), may_equal(text, pattern)) == (fits, fits)
