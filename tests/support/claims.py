"""What the tests of claims share."""

import csv

from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven

# With about 600 calibration items and 2,000 fresh ones, a true 90% is measured within these.
HOLDS, FAILS, WASTES = 0.875, 0.86, 0.935
ITEMS = 1_200


def tick_all_that_suit(draft, blank):
    draft.ticked = blank.suits.intersection(draft.card.item.candidates)
    return "answered" if draft.ticked else "none"


def table(path, header, rows):
    with path.open("w", newline="") as content:
        csv.writer(content).writerows([header, *rows])
    return path


def row_of(result, target, model="oracle"):
    (row,) = (row for row in result["rows"] if (row["target"], row["model"]) == (target, model))
    return row


def screen_text(path, keys=""):
    """What a newcomer sees of the first item, after these keys."""
    with Study.open(path) as study:
        return Driven(study, RoundScreen(RoundSitting(study, WORD, "newcomer"))).press(f"<enter>{keys}")
