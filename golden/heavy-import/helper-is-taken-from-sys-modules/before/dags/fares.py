import pandas as pd


class Ledger(pd.DataFrame):
    pass


def total():
    return len(Ledger())
