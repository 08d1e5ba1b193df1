from paths import landing


def run():
    return landing("orders")
