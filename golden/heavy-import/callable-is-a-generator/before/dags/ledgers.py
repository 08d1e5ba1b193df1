import pandas as pd


class Ledger(pd.DataFrame):
    pass


def total(**context):
    yield from ()
    return len(Ledger({"fare": [1, 2]}))
