def load():
    import sktime

    return sktime.sql("select 1")
