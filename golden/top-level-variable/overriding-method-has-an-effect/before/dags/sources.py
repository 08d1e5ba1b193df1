import os


class Base:
    def __init__(self, region):
        self.region = region
        self.apply()

    def apply(self):
        pass


class Config(Base):
    def apply(self):
        os.environ["REGION"] = self.region
