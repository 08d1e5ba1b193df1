class Client:
    def link(self):
        return f"https://tiles.invalid/?key={self.key}"
