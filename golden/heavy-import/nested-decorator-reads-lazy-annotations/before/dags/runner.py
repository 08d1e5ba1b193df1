import typing


def checked(f):
    hints = typing.get_type_hints(f)

    def wrapper(df):
        assert isinstance(df, hints["df"])
        return f(df)

    return wrapper
