def load(source):
    return source.path()
