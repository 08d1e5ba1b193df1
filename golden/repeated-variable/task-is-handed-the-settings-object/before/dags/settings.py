from airflow.models import Variable


class Settings:
    def get(self, key):
        return Variable.get(key, default_var="default")


settings = Settings()
