import pandas as pd

print("report is ready")


def show(rows, kind=pd.Series):
    print(kind(rows).sum())
