"""What the tests of a study under stress share."""

import subprocess

from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks import WORD
from cp_tui.tui.rounds.round_page import RoundPage
from tests.support.pages import Pages


def annotating(study, name="ada"):
    pages = Pages(study, RoundPage(RoundSitting(study, WORD, name)))
    if "What to judge" in pages.text:
        pages.press("<enter>")
    return pages


def elsewhere(*command):
    """In another process, since closing the file in this one would drop SQLite's locks."""
    subprocess.run(command, check=True)
