"""A trial's arms: which one a judgment gets, and what it then shows."""

from typing import NamedTuple

from cp_tui.seeding import shuffled
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.study.rounds.rounds import Design
from cp_tui.study.storage.file import Study

NO_HELP, TOP_K, CONFORMAL = ARMS = ("none", "top-k", "conformal")


class ArmHelp(NamedTuple):
    arm: str
    labels: list[str]  # the best first


def arm_at(place: int, *seed: object) -> str:
    """Every block of three has each arm once."""
    return shuffled(ARMS, "arms", *seed, place // len(ARMS))[place % len(ARMS)]


def arm_for(study: Study, item: Item, round_number: int, annotator: str) -> str:
    """The arm depends on how many of the round's items the annotator has had, so returning does not change it."""
    seed = (study.settings.seed, round_number, annotator)
    if not item.counts:
        return arm_at(0, *seed, item.uid)
    earlier = """SELECT count(*) FROM (
        SELECT item FROM finished WHERE annotator = :name UNION SELECT item FROM claims WHERE annotator = :name
    ) JOIN items ON items.uid = item WHERE round = :round AND item != :item AND role NOT IN ('practice', 'check')"""
    return arm_at(study.value(earlier, name=annotator, round=item.round, item=item.uid), *seed)


def help_for(arm: str, design: Design, prediction: Prediction) -> ArmHelp:
    in_set = sum(score <= design.threshold for score in prediction.scores)
    return ArmHelp(arm, prediction.labels[: {NO_HELP: 0, TOP_K: design.k, CONFORMAL: in_set}[arm]])
