cache = {}


def remember(key, value):
    return cache.setdefault(key, value)
