"""The record of each time that a table's encoder was fine-tuned. It holds the encoder's scores, and not its weights."""

import json
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study


class Tuning(NamedTuple):
    uid: str  # a hash of all that it was made from
    answers: int  # how many distinct rows had a label when it began
    units: Sequence[int]  # those that it learned from
    label_ids: Sequence[str]


def all_in(study: Study) -> list[Tuning]:
    rows = study.db.execute("SELECT uid, answers, units, label_ids FROM tunings ORDER BY answers, rowid")
    return [Tuning(uid, answers, array("I", units), json.loads(ids)) for uid, answers, units, ids in rows]


def latest(tunings: Sequence[Tuning], labelling: Labelling) -> Tuning | None:
    """One that was made for other labels is of no use."""
    fitting = [each for each in tunings if list(each.label_ids) == list(labelling.label_ids)]
    return fitting[-1] if fitting and labelling.tune and labelling.goal.gains_from_tuning else None


def packed_scores(study: Study, uid: str) -> bytes:
    return study.value("SELECT scores FROM tunings WHERE uid = ?", uid)


def add(study: Study, tuning: Tuning, scores: bytes) -> None:
    row = tuning._asdict() | {"units": array("I", tuning.units).tobytes(), "scores": scores}
    study.insert("tunings", [row], "DO NOTHING")
