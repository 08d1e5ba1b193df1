"""The one walker, and the steps that its clients share."""

import ast

import pytest

from dagfix_codemods.analysis.effects.value_flow import carry
from dagfix_codemods.analysis.values.steps import At, To, steps, trace
from tests.support.snippet import find, module_of


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("y = z = x", "ASSIGNED ASSIGNED"),
        ("def f(a=x): ...", "ASSIGNED"),
        ("(y := x)", "ASSIGNED SAME"),
        ("y += x", "ADDED"),
        ("x or 1", "TESTED SAME"),
        ("1 if y else x", "SAME"),
        ("1 if x else y", "TESTED"),
        ("[y for y in z if x]", "TESTED"),
        ("{'a': x}", "CONTAINER"),
        ("{x: 1}", "KEY"),
        ("y[x]", "KEY"),
        ("x[0]", "ITEM"),
        ("x.a", "ATTRIBUTE"),
        ("x.a()", "METHOD"),
        ("x.a = 1", "OVERWRITTEN"),
        ("del x[0]", "OVERWRITTEN"),
        ("f(k=x)", "ARGUMENT"),
        ("f(**x)", "UNPACKED"),
        ("[*x]", "UNPACKED"),
        ("x()", "CALLED"),
        ("@x\ndef f(): ...", "CALLED"),
        ("f'{x}'", "OPERAND"),
        ("for y in x: ...", "LOOPED"),
        ("with x as y: ...", "ENTERED"),
        ("lambda: x", "RETURNED"),
        ("x", "DROPPED"),
        ("f(*y, x)", "UNKNOWN"),
        ("def f():\n    yield x", "UNKNOWN"),
        ("match x:\n    case 1: ...", "UNKNOWN"),
        ("assert y, x", "UNKNOWN"),
        ("class A(metaclass=x): ...", "UNKNOWN"),
    ],
)
def test_each_use_has_its_step(code, kinds):
    module = module_of(code)
    assert [step.to for step in steps(module, find(module, "x"))] == [To[kind] for kind in kinds.split()]


def ends(code):
    """The code at which `x` is no longer carried."""
    module = module_of(code)

    def advance(at, step):
        carried = carry(at, step)
        return [ast.unparse(step.node)] if carried is None else carried

    return list(trace([At(module, find(module, "x"), ())], advance))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = x\nb = a\nuse(b)", ["use(b)"]),
        ("a = x\na = 1\nuse(a)", []),
        ("a = {'k': x, 'j': 1}\nuse(a['k'])\nother(a['j'])", ["use(a['k'])"]),
        ("a, b = 1, x\nuse(b)\nother(a)", ["use(b)"]),
        ("def f(p):\n    return [p]\nfor a in f(x):\n    use(a)", ["use(a)"]),
        ("def f(**given):\n    use(given['k'])\nf(k=x)", ["use(given['k'])"]),
        ("self.a = x", ["self.a"]),
        ("a = [x]\nfor _ in y:\n    a = [a]", ["a"]),
    ],
)
def test_a_value_is_carried_until_something_else_is_done(code, expected):
    assert sorted(set(ends(code))) == expected


def test_a_tree_built_round_a_value_is_not_followed_in_every_form():
    nestings = "".join(f"    if a == {n}:\n        tree = {{'k{n}': tree}}\n" for n in range(4))
    found = ends(f"tree = x\nfor a in b:\n{nestings}use(tree)")
    assert "use(tree)" in found
    assert len(found) < 4**6  # against 4**8 nestings


def test_many_forms_are_all_followed_where_none_comes_back():
    calls = "".join(f"use{n}(same({{'k{n}': a}})['k{n}'])\n" for n in range(100))
    found = ends(f"def same(p):\n    return p\na = x\n{calls}")
    assert [end.partition("(")[0] for end in found] == [f"use{n}" for n in range(100)]
