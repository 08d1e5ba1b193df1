class Settings:
    _instance = None

    def __new__(cls, region="us"):
        if cls._instance is None:
            cls._instance = super().__new__(cls)
            cls._instance.region = region
        return cls._instance
