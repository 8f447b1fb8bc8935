"""What the tests of a study under stress share."""

import subprocess

from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven


def annotating(study, name="ada", size=(80, 24)):
    app = Driven(study, RoundScreen(RoundSitting(study, WORD, name)), size)
    if "Welcome" in app.text:
        app.press("<enter>")
    return app


def elsewhere(*command):
    """In another process, since closing the file in this one would drop SQLite's locks."""
    subprocess.run(command, check=True)
