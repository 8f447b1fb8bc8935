"""The least that Textual can do, as the source of a program."""

BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    presses = 0
    def compose(self):
        yield Static("press 0.")
    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(f"press {self.presses}.")

Bare().run()
"""
