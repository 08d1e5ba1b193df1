class Job:
    def run(self):
        return self.extract()
