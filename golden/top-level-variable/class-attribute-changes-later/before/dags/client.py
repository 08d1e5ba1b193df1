class Client:
    timeout = 60

    def __init__(self, bucket):
        self.bucket, self.timeout = bucket, self.timeout
