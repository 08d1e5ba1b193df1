QUEUE = "local"
