from airflow.models import Variable


def advance(settings):
    old = settings.get("last_loaded")
    Variable.set("last_loaded", "2024")
    return [old, settings.get("last_loaded")]
