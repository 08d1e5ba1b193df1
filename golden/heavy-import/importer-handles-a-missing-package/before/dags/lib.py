import sktime


def load():
    return sktime.sql("select 1")
