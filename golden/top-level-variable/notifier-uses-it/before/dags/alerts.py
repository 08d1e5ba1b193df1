from airflow.models import Variable
from airflow.notifications.basenotifier import BaseNotifier

ROOM = Variable.get("room", "general")


class Chat(BaseNotifier):
    KEY = "message"

    def notify(self, context):
        print("posted to", ROOM.upper())
