import pandas as pd


def blank():
    return pd.DataFrame()
