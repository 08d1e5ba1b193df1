import importlib, os

settings = importlib.import_module("config." + os.getenv("ENV", "dev"))
