DEFAULT_ARGS = {"owner": "farm", "retries": 1}
