from . import sums


def report():
    return sums.add([1, 2])
