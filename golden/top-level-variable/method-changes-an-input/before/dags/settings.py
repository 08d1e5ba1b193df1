class Paths:
    def __init__(self, layer):
        self.layer = layer

    def with_layer(self, layer):
        self.layer = layer
        return self
