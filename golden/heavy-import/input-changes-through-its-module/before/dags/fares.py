import pandas as pd
import zones

FIRST = tuple(zones.NAMES)


class Ledger(pd.DataFrame):
    pass


def total():
    return list(FIRST)
