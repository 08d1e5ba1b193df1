import pandas as pd


class Ledger(pd.DataFrame):
    pass


def total(**context):
    """Counts the fares."""
    return len(Ledger({"fare": [1, 2]}))
