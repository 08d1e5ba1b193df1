import sys


def loaded():
    return int("fares" in sys.modules)
