import pandas as pd


class Ledger(pd.DataFrame):
    pass


def total(first, **more):
    return first + more["op_args"]
