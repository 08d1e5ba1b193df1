PREFIX = "run"
