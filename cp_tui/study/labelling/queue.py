"""The units that wait for a person, handed out a sentence at a time."""

import json
import time
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cp_tui.study.labelling import corpus, steps, verdicts
from cp_tui.study.labelling.standing import standing
from cp_tui.study.labelling.steps import SURE, Suggestions
from cp_tui.study.labelling.verdicts import FINISHED, LEARNING, SAMPLING, Offered, Verdict
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, new_holder

IDLE_SECONDS = 60  # after which a colleague who has nothing else to do may take a sentence over
_LEARNER_SECONDS = 180
_FEW_LEFT = 10
_FREE_SENTENCE = """SELECT sentence FROM waiting AS own WHERE holder IS NULL AND NOT EXISTS (
    SELECT 1 FROM waiting WHERE sentence = own.sentence AND +holder NOT NULL) ORDER BY place LIMIT 1"""


class Waiting(NamedTuple):
    unit: int
    stage: str
    offered: Offered


def refill(study: Study) -> None:
    """Make the queue agree with the steps and the verdicts. Units that stay keep their places and holders."""
    with study.writing():
        if not (labelling := corpus.find(study)):
            return
        answers, names = verdicts.counting(study), labelling.task.labels.ids
        if freeze := steps.freeze(study):
            now = standing(freeze, answers, names)
            stage, places = now.stage, [(freeze.suggestions, place) for place in now.unanswered]
        else:
            asked = [batch.suggestions for batch in steps.batches(study)]
            places = [(each, place) for each in asked for place, unit in enumerate(each.units) if unit not in answers]
            stage = LEARNING
        _keep_only(study, stage, {each.units[place]: (each, place) for each, place in places}, names)


def _keep_only(study: Study, stage: str, wanted: Mapping[int, tuple[Suggestions, int]], names: Sequence[str]) -> None:
    study.db.execute("DELETE FROM waiting WHERE stage != ?", [stage])
    present = {unit for (unit,) in study.db.execute("SELECT unit FROM waiting")}
    study.db.executemany("DELETE FROM waiting WHERE unit = ?", ([unit] for unit in present - wanted.keys()))
    starts = corpus.sentence_starts(study)
    rows = (
        {
            "unit": unit,
            "sentence": starts[bisect_right(starts, unit) - 1],
            "stage": stage,
            "offered": offered(*wanted[unit], names, stage),
        }
        for unit in sorted(wanted.keys() - present)
    )
    study.insert("waiting", rows)


def offered(suggestions: Suggestions, place: int, names: Sequence[str], stage: str) -> Offered:
    if stage == SAMPLING:  # Nothing may tell which is the machine's.
        return {names[label]: None for label, _ in sorted(suggestions.rows(place))}
    return {names[label]: round(chance / SURE, 3) for label, chance in suggestions.rows(place)}


def length(study: Study) -> int:
    return study.value("SELECT count(*) FROM waiting")


def stage(study: Study) -> str:
    """A frozen labelling's queue is refilled whenever it runs out, so an empty one is the end."""
    return study.value("SELECT stage FROM waiting LIMIT 1") or (FINISHED if steps.is_frozen(study) else LEARNING)


def wants_a_step(study: Study) -> bool:
    """A little before the batch runs out, so that nobody waits for the next."""
    return not steps.is_frozen(study) and length(study) <= _FEW_LEFT


class CorpusQueue:
    """One terminal's view."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._holder = new_holder()

    def free_the_abandoned(self) -> None:
        with self._study.writing():
            held = self._study.db.execute("SELECT DISTINCT holder FROM waiting WHERE holder NOT NULL").fetchall()
            for (holder,) in held:
                if has_left(holder):
                    self._release(holder)

    def _release(self, holder: str) -> None:
        self._study.db.execute("UPDATE waiting SET holder = NULL WHERE holder = ?", [holder])

    def claim(self) -> Waiting | None:
        """The next word of this terminal's sentence, or the first of another."""
        study, now = self._study, time.time()
        with study.writing():
            if (sentence := self._sentence(now)) is None:
                return None
            study.db.execute(
                "UPDATE waiting SET (holder, held_at) = (?, ?) WHERE sentence = ?", [self._holder, now, sentence]
            )
            sql = "SELECT unit, stage, offered FROM waiting WHERE sentence = ? ORDER BY +unit LIMIT 1"
            unit, asked_in, rows = study.db.execute(sql, [sentence]).fetchone()
        return Waiting(unit, asked_in, json.loads(rows))

    def _sentence(self, now: float) -> int | None:
        study = self._study
        if (own := study.value("SELECT sentence FROM waiting WHERE holder = ? LIMIT 1", self._holder)) is not None:
            return own
        if (sentence := study.value(_FREE_SENTENCE)) is not None:
            return sentence
        self.free_the_abandoned()
        if (sentence := study.value(_FREE_SENTENCE)) is not None:
            return sentence
        return study.value("SELECT sentence FROM waiting WHERE abs(? - held_at) > ? LIMIT 1", now, IDLE_SECONDS)

    def submit(self, verdict: Verdict) -> None:
        study = self._study
        with study.writing():
            verdict.created_at = study.stamp("verdicts", "created_at")
            verdicts.append(study, verdict)
            sql = "DELETE FROM waiting WHERE unit = ? AND stage = ?"
            was_waiting = study.db.execute(sql, [verdict.unit, verdict.stage]).rowcount
            # Any other verdict may have changed the sample's errors, or what is still needed.
            settled = not study.value("SELECT 1 FROM waiting WHERE unit = ?", verdict.unit)
            harmless = was_waiting or (settled and verdict.label and not self._is_sampled(verdict))
            if not harmless or (was_waiting and not study.value("SELECT 1 FROM waiting LIMIT 1")):
                refill(study)

    def _is_sampled(self, verdict: Verdict) -> bool:
        """Or may be: a unit that was skipped while learning went back into the pool."""
        sql = "SELECT 1 FROM verdicts WHERE unit = ? AND (stage = ? OR stage = ? AND label IS NULL)"
        return bool(self._study.value(sql, verdict.unit, SAMPLING, LEARNING))

    def may_start_a_learner(self) -> bool:
        """True for one terminal at a time."""
        study = self._study
        with study.writing():
            for holder, since in study.db.execute("SELECT holder, held_at FROM learners").fetchall():
                if holder != self._holder and not has_left(holder) and abs(time.time() - since) < _LEARNER_SECONDS:
                    return False
            study.db.execute("DELETE FROM learners")
            study.insert("learners", [{"holder": self._holder, "held_at": time.time()}])
        return True

    def leave(self) -> None:
        with self._study.writing():
            self._release(self._holder)
            self._study.db.execute("DELETE FROM learners WHERE holder = ?", [self._holder])


def add_step(study: Study, step: steps.Batch | steps.Freeze, after: int) -> None:
    """Unless another learner has added one since there were `after`, or the bound has changed."""
    with study.writing():
        labelling = corpus.require(study)
        if steps.count(study) == after and (isinstance(step, steps.Batch) or step.error == labelling.error):
            steps.add(study, step)
            study.db.execute("DELETE FROM learners")
            refill(study)
