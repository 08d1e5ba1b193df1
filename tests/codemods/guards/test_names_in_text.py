"""A name stays where a library, or the project's own code, may find it in a caller's frame."""

import pytest

from tests.support.one_task import causes, outcome

NUMPY = "import acme\nimport numpy as np"
RATES = "import acme, pandas\nRATES = pandas.read_csv('/etc/rates.csv')"
LIMIT = "import acme\nLIMIT = int(Variable.get('limit'))"
CONNECT = {"dags/db.py": "import duckdb\ndef connect():\n    return duckdb.connect()\n"}
FILL = "from helper import fill\n" + LIMIT


def helper(value):
    return {"dags/helper.py": f"import inspect, sys\ndef fill(given):\n    return {value}\n"}


@pytest.mark.parametrize(
    ("top", "body", "others"),
    [
        (NUMPY, "terms = [f'np.log({c})' for c in 'ab']\nacme.fit('y ~ ' + '+'.join(terms))", {}),
        (NUMPY, "acme.plot(x='np.log(price)')", {}),
        (NUMPY + "\ndef term():\n    return 'np.sqrt(a)'", "acme.fit(term())", {}),
        (NUMPY, "import patsy\npatsy.dmatrices(acme.model())", {"dags/model.yaml": "f: y ~ np.log(a)"}),
        (NUMPY, "acme.load().query(acme.rule())", {"conf/rules.json": '{"a": "x > @np.pi"}'}),
        (LIMIT, "acme.fit('y ~ bs(x, df=LIMIT)')", {}),
        (LIMIT, "acme.evaluate('price * LIMIT')", {}),
        (LIMIT, "acme.load().eval(acme.rule())", {"dags/rules.txt": "LIMIT + 1"}),
        (
            LIMIT + "\nfrom rules import BIG",
            "acme.load().query(BIG)",
            {"dags/rules.py": "BIG = 'a > @LIMIT'"},
        ),
        (RATES, "acme.run('select * from t, RATES')", {}),
        (RATES, "acme.connect().sql(acme.text())", {"dags/q.sql": "select 1 from RATES"}),
        (RATES + "\nimport db", "for t in ['RATES']:\n    db.connect().execute(f'table {t}')", CONNECT),
        (RATES + "\nimport db", "db.connect().execute(acme.text())", {**CONNECT, "q.sql": "pivot RATES"}),
        (FILL, "fill('{LIMIT}')", helper("given.format(**sys._getframe(1).f_globals)")),
        (FILL, "fill('LIMIT')", helper("inspect.stack()[1].frame.f_globals[given]")),
        (FILL, "fill('LIMIT')", helper("vars(inspect.getmodule(inspect.stack()[1][0]))[given]")),
        (FILL, "fill(lambda: 1)", helper("given.__globals__.get('LIMIT')")),
    ],
)
def test_stays(top, body, others):
    result = outcome(top, body, others)
    kept = next(line for line in top.splitlines() if line.startswith(("import numpy", "LIMIT", "RATES")))
    assert f"\n{kept}\n" in result.changes.get("dags/flow.py", f"\n{kept}\n")
    assert "dynamic-access" in causes(result)


@pytest.mark.parametrize(
    ("top", "body", "others"),
    [
        (NUMPY, "'Uses np.log(x).'\nacme.fit(np.log(2))", {}),
        (NUMPY, "print('np.log(2) is', np.log(2))\nacme.fit(1)", {}),
        (NUMPY, "acme.load().query('a > 1'), np.pi", {"dags/rules.yaml": "a: x > @np.pi"}),
        (LIMIT, "acme.notify('Over the LIMIT today', LIMIT)", {}),
        (LIMIT + "\nimport db", "db.connect().sql(f'select 1 from t LIMIT {LIMIT}')", CONNECT),
        (RATES, "acme.run(RATES)", {"dags/q.sql": "select 1 from RATES"}),
        (FILL, "fill(LIMIT)", helper("sys._getframe(1).f_globals['__file__']")),
    ],
)
def test_moves(top, body, others):
    result = outcome(top, body, others)
    assert ("dags/flow.py" in result.changes, "dynamic-access" in causes(result)) == (True, False)


@pytest.mark.parametrize(
    ("top", "name", "local"),
    [("import acme\nZONE = Variable.get('zone')", "ZONE", "zone"), (RATES, "RATES", "RATES")],
)
def test_only_a_possible_table_keeps_its_capitals_near_duckdb(top, name, local):
    result = outcome(f"{top}\nimport db", f"db.connect().execute(acme.text(), [{name}])", CONNECT)
    assert f"\n    {local} = " in result.changes["dags/flow.py"]
