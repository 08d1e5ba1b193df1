from functools import lru_cache


@lru_cache
def get_settings():
    return {"region": "us"}


def configure(region):
    settings = get_settings()
    settings["region"] = region
    return settings
