class Registry:
    def __init__(self):
        self.sources = {}

    def source(self, name, bucket):
        self.sources[name] = bucket
        return bucket


def make_registry():
    return Registry()
