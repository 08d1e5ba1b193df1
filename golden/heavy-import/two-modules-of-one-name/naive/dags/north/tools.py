def empty():
    import pandas as pd

    return pd.Series()
