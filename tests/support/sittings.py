"""What the tests of a study under stress share."""

import subprocess

from cp_tui.screens.annotating import AnnotatePage
from cp_tui.study.sitting import Sitting
from cp_tui.tasks import WORD
from tests.support.pages import Pages


def annotating(study, name="ada"):
    pages = Pages(study, AnnotatePage(Sitting(study, WORD, name)))
    if "What to judge" in pages.text:
        pages.press("<enter>")
    return pages


def elsewhere(*command):
    """In another process, since closing the file in this one would drop SQLite's locks."""
    subprocess.run(command, check=True)
