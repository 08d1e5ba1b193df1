"""An expression's kind does not depend on which others were asked about before it."""

from itertools import permutations

import pytest

from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from tests.support.snippet import module_of


@pytest.mark.parametrize(
    "code",
    [
        "for name in input():\n    name = name.replace('.', '_')\n    name.startswith('a')",
        "text = 'a'\nwhile text:\n    text = text.strip()\n    text.upper()",
        "class A:\n    def clean(self):\n        self.name = self.name.strip()\n        self.name.upper()",
        "class Clouds:\n    Emr: Emr = Emr()",
        "def clean(text):\n    return clean(text).strip()\nclean('a').upper()",
    ],
)
def test_a_kind_that_depends_on_itself(code):
    def answers(order):
        module = module_of(code)
        calls = module.scopes.calls
        return {i: (kind_of(module, calls[i]), call_does(module, calls[i])) for i in order}

    first, *others = map(answers, permutations(range(len(module_of(code).scopes.calls))))
    assert others == [first] * len(others)
