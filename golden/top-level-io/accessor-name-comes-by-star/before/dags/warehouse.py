def get_conn(name):
    return f"warehouse:{name}"
