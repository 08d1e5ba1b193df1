import os

os.environ.setdefault("TEAM", "data")
