"""The units that wait for a person, handed out a document at a time.

Deriving them takes too long for a key press, so they are kept in the table `waiting`. Triggers mark that table as
outdated whenever a step or an opinion changes, and everything here then derives it again before using it.
"""

import json
import time
from bisect import bisect_right
from typing import NamedTuple

from cp_tui.annotation.opinions import LEARNING, SAMPLING, Offered, Opinion
from cp_tui.study.labelling import corpus, opinions, steps
from cp_tui.study.labelling.progress import LabellingState, Progress
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import SURE, Suggestions
from cp_tui.study.storage.file import Study, now
from cp_tui.study.storage.holders import has_left, new_holder

IDLE_SECONDS = 60  # after which a colleague who has nothing else to do may take a sentence over
_LEARNER_SECONDS = 180
_FREE_SENTENCE = """SELECT sentence FROM waiting AS own WHERE holder IS NULL AND NOT EXISTS (
    SELECT 1 FROM waiting WHERE sentence = own.sentence AND +holder NOT NULL) ORDER BY place LIMIT 1"""


class Waiting(NamedTuple):
    unit: int
    stage: str
    offered: Offered

    @classmethod
    def at(cls, suggestions: Suggestions, place: int, stage: str) -> "Waiting":
        unit, candidates = suggestions.units[place], dict(suggestions.candidates(place))
        if stage == SAMPLING:  # Nothing may tell which is the machine's.
            return cls(unit, stage, dict.fromkeys(label for label in suggestions.label_ids if label in candidates))
        return cls(unit, stage, {label: round(chance / SURE, 3) for label, chance in candidates.items()})


def _bring_up_to_date(study: Study) -> None:
    """Units that still wait keep their places and their holders."""
    if study.value("SELECT 1 FROM waiting_is_current"):
        return
    with study.writing():
        state, starts = LabellingState(study), corpus.document_starts(study)
        stage = state.progress.stage
        study.db.execute("DELETE FROM waiting WHERE stage != ?", [stage])
        present = {unit for (unit,) in study.db.execute("SELECT unit FROM waiting")}
        study.db.executemany("DELETE FROM waiting WHERE unit = ?", ([unit] for unit in present - state.asked.keys()))
        for unit in sorted(state.asked.keys() - present):
            row = Waiting.at(*state.asked[unit], stage)._asdict()
            study.insert("waiting", [row | {"sentence": starts[bisect_right(starts, unit) - 1]}])
        study.insert("waiting_is_current", [{"since": now()}])


def progress(study: Study) -> Progress:
    """The same as `LabellingState.progress`, but quick enough for every key."""
    _bring_up_to_date(study)
    stage, count = study.db.execute("SELECT (SELECT stage FROM waiting LIMIT 1), count(*) FROM waiting").fetchone()
    return Progress(stage or (FINISHED if steps.is_frozen(study) else LEARNING), count, steps.expected_work(study))


class CorpusQueue:
    """One terminal's view of the waiting units."""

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
            _bring_up_to_date(study)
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

    def submit(self, opinion: Opinion) -> None:
        study = self._study
        with study.writing():
            _bring_up_to_date(study)
            opinion.created_at = study.stamp("verdicts", "created_at")
            opinions.append(study, opinions.as_row(opinion))
            sql = "DELETE FROM waiting WHERE unit = ? AND stage = ?"
            if study.db.execute(sql, [opinion.unit, opinion.stage]).rowcount:
                changes_others = not study.value("SELECT 1 FROM waiting LIMIT 1")  # It ended a stage.
            else:
                changes_others = opinion.answer.is_skip or self._may_be_waiting_or_sampled(opinion.unit)
            if not changes_others:
                study.insert("waiting_is_current", [{"since": opinion.created_at}])

    def _may_be_waiting_or_sampled(self, unit: int) -> bool:
        """A unit that was skipped while learning went back into the pool, and so may have been sampled."""
        sql = """SELECT 1 FROM waiting WHERE unit = ?1 UNION ALL SELECT 1 FROM verdicts WHERE unit = ?1
                 AND (stage = ?2 OR stage = ?3 AND json_extract(answer, '$.flagged') NOT NULL)"""
        return bool(self._study.value(sql, unit, SAMPLING, LEARNING))

    def may_start_a_learner(self) -> bool:
        """Whether this terminal may run the learner now, as only one may at a time."""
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
    """Store a step, unless another learner has added one since there were `after`, or the bound has changed."""
    with study.writing():
        labelling = corpus.require(study)
        if steps.count(study) == after and (isinstance(step, steps.Batch) or step.error == labelling.error):
            steps.add(study, step)
            study.db.execute("DELETE FROM learners")
            _bring_up_to_date(study)
