def checked(function):
    def inner(value):
        assert isinstance(value, *function.__annotations__.values())
        return function(value)

    return inner
