from functools import lru_cache

from airflow.models import Variable
from airflow.notifications.basenotifier import BaseNotifier


@lru_cache
def get_room():
    return Variable.get("room", "general")


class Chat(BaseNotifier):
    KEY = "message"

    def notify(self, context):
        print("posted to", get_room().upper())
