def run_all(loader):
    return [loader.load(i) for i in range(3)]
