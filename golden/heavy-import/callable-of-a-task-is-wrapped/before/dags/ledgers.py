import pandas as pd


class Ledger(pd.DataFrame):
    pass


def total(**context):
    return [context["ti"].task_id, context["unit"], len(Ledger({"fare": [1, 2]}))]


def scaled(fare, run_id, factor):
    return [fare * factor, bool(run_id)]


def pick(*choices, **context):
    return choices[0]
