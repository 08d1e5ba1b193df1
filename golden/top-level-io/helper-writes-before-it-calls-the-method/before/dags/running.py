from pathlib import Path


def run(source):
    Path(__file__).with_name("state.txt").write_text("new")
    return source.since()
