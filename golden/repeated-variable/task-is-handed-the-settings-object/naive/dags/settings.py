from variable_cache import cached_variable


class Settings:
    def get(self, key):
        return cached_variable(key, default_var="default")


settings = Settings()
