import runpy
import sys
import textwrap
from types import SimpleNamespace

import pytest
from operator_table.checks import checked_keywords
from operator_table.constructors import Trace, Use, constructor_code, is_opaque

MODULE = """
class BaseOperator:
    template_ext = (".sql",)

class Parent(BaseOperator):
    def __init__(self, table=None, **kwargs):
        super().__init__(**kwargs)
        self.table = table

    @property
    def schema(self):
        return self.table.split(".")[0]

    def unchanged(self, value):
        return value

    def check(self, value):
        assert "." in value

class Operator(Parent):
    def __init__(self, {parameters}):
{body}
"""


@pytest.fixture
def operator_with(tmp_path, monkeypatch):
    def build(body, parameters="table"):
        name, path = f"airflow.{tmp_path.name}", tmp_path / "operator.py"
        path.write_text(MODULE.format(parameters=parameters, body=textwrap.indent(body, " " * 8)))
        namespace = runpy.run_path(str(path), run_name=name)
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**namespace))
        return namespace["Operator"]

    return build


def trace(operator):
    return Trace(operator, constructor_code(operator), "table")


@pytest.mark.parametrize(
    ("body", "use"),
    [
        ("self.table = table or {}", Use.STORED),
        ("self.table = 'all' if table is None else table", Use.STORED),
        ("super().__init__(table=self.unchanged(table))", Use.STORED),
        ("if '*' in table: warn(table)\nself.table = table", Use.STORED),
        ("self.table = table\nif table.endswith('.sql'): self.text = open(table)", Use.STORED),
        ("self.table = table or 'all'", Use.TESTED),
        ("if not table: raise ValueError(table)\nself.table = table", Use.TESTED),
        ("self.table = list(table)", Use.CONVERTED),
        ("self.table = [table] if isinstance(table, str) else table", Use.CONVERTED),
        ("if isinstance(table, str): table = loads(table)\nself.table = table", Use.READ_IF_TEXT),
        ("self.table = table.strip()", Use.READ),
        ("self.table = table\nif table.endswith('.csv'): self.text = open(table)", Use.READ),
        ("if '*' in table: raise ValueError\nself.table = table", Use.READ),
        ("self.table = table\nself.sql = f'select * from {self.table}'", Use.READ),
        ("super().__init__(table)\nself.database = self.schema", Use.READ),
        ("self.check(table)\nself.table = table", Use.READ),
        ("self.table = table\nself.hook = Hook(table=table)", Use.READ),
        ("self.table = table\nself.table += '_new'", Use.READ),
    ],
)
def test_a_named_keyword(operator_with, body, use):
    found = trace(operator_with(body))
    assert found.use is use
    assert use is Use.READ or found.attributes == {"table"}


@pytest.mark.parametrize(
    ("body", "use"),
    [
        ("kwargs.get('other').strip()", Use.STORED),
        ("kwargs['table'].strip()", Use.READ),
        ("self.hook_arguments = kwargs", Use.READ),
        ("self.hook = Hook(**kwargs)", Use.READ),
    ],
)
def test_a_keyword_that_passes_through_kwargs(operator_with, body, use):
    assert trace(operator_with(f"super().__init__(**kwargs)\n{body}", "**kwargs")).use is use


def test_a_copy_in_another_attribute_is_seen(operator_with):
    assert trace(operator_with("self.table = self.target = table")).attributes == {"table", "target"}


@pytest.mark.parametrize(
    ("body", "opaque"),
    [
        ("Hook(self)", True),
        ("Hook(**locals())", True),
        ("Hook(self.__dict__)", True),
        ("Hook(self.x)", False),
    ],
)
def test_opaque(operator_with, body, opaque):
    assert is_opaque(constructor_code(operator_with(body))) is opaque


@pytest.mark.parametrize(
    ("body", "checked"),
    [
        ("if table is None and query is None:\n    raise ValueError", {"table", "query"}),
        ("self._source = query or 'a'\nif not self._source:\n    raise ValueError", {"query"}),
        ("if table:\n    return\nraise ValueError", {"table"}),
        ("self.check(query)", {"query", "value"}),
        ("self.query = self.unchanged(query)\nif table is None:\n    self.table = 'a'", set()),
    ],
)
def test_the_keywords_that_decide_whether_it_raises(operator_with, body, checked):
    assert checked_keywords(operator_with(body, "table=None, query=None")) == checked
