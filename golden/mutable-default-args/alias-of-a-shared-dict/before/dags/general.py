args = {"owner": "x"}
