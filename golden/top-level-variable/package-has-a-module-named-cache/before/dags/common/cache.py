_seen = {}


def remember(key, value):
    return _seen.setdefault(key, value)
