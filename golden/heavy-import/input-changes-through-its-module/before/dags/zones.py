NAMES = ["north"]
