def add(values):
    import pandas as pd

    return int(pd.Series(values).sum())
