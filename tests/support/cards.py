"""What the screen shows beside a round's items."""

from fractions import Fraction

from cp_tui.study.rounds import items, rounds
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD


def shown_in_round(path, number):
    """The number of the round's calibration, and each model's 90% set for some of its items."""
    with Study.open(path) as study:
        sitting, uid = RoundSitting(study, WORD, "onlooker"), rounds.numbered(study, number).uid
        cards = [sitting._card(item.uid) for item in items.of_task(study, WORD) if item.round == uid][:10]
    sets = {}
    for card in cards:
        for column in card.columns:
            sets.setdefault(column.name, []).append(column.members(Fraction(9, 10)))
    return cards[0].calibration.version if cards[0].calibration else None, sets
