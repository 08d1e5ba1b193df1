import pandas as pd
import zones


class Ledger(pd.DataFrame):
    pass


def total():
    return zones.NAME
