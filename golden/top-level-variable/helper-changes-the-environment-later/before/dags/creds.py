import os


def use_partner():
    os.environ["STAGE"] = "partner"
