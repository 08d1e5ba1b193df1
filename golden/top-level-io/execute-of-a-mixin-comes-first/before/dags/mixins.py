from pathlib import Path


class SavesState:
    def execute(self, context, **kwargs):
        Path(__file__).with_name("state.txt").write_text("new")
        return super().execute(context, **kwargs)
