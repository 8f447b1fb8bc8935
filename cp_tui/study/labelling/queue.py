"""Handing out the waiting units a document at a time, and taking in the answers."""

import json
import time
from typing import NamedTuple

from cp_tui.annotation.opinions import LEARNING, REVIEW
from cp_tui.seeding import digest
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.labelling import corpus, opinions, steps, waiting
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, new_holder

IDLE_SECONDS = 60  # after which a colleague who has nothing else to do may take a sentence over
_AWAY_SECONDS = 30 * 60  # after which someone who has not answered no longer counts as working
_OPEN_TO_THEM = """(needs OR :optional)
    AND NOT EXISTS (SELECT 1 FROM barred WHERE unit = own.unit AND annotator = :annotator)
    AND NOT (stage IN ('sampling', 'checking') AND (SELECT overlap > 1 FROM labelling)
             AND EXISTS (SELECT 1 FROM exposures WHERE item = 'unit ' || own.unit AND annotator = :annotator))"""
_FREE = f"""SELECT sentence FROM waiting AS own WHERE place > :after AND +holder IS NULL AND {_OPEN_TO_THEM}
    AND NOT EXISTS (SELECT 1 FROM waiting WHERE sentence = own.sentence AND +holder NOT NULL) ORDER BY place LIMIT 1"""
_IDLE = f"""SELECT sentence FROM waiting AS own
    WHERE holder > '' AND abs(:now - held_at) > :idle AND {_OPEN_TO_THEM} LIMIT 1"""


class Waiting(NamedTuple):
    unit: int
    stage: str
    ranked: dict[str, float]  # the model's likeliest labels, with their probabilities


def _waiting(row: tuple[int, str, str] | None) -> Waiting | None:
    return Waiting(row[0], row[1], json.loads(row[2])) if row else None


def first(study: Study) -> Waiting | None:
    """The next unit that needs an answer, whoever holds it."""
    waiting.bring_up_to_date(study)
    sql = "SELECT unit, stage, offered FROM waiting WHERE needs ORDER BY place LIMIT 1"
    return _waiting(study.db.execute(sql).fetchone())


def _mark(study: Study, annotator: str) -> str:
    """Ends the name of a person's holders. It is a keyed hash, since a holder can outlast an erasure."""
    return f"-{digest('holder', study.settings.secret, annotator)}"


def is_working(study: Study, annotator: str) -> bool:
    """Whether this person has a unit on a screen that is still open."""
    sql = "SELECT DISTINCT holder FROM waiting WHERE holder > '' AND holder LIKE ? AND abs(? - held_at) < ?"
    holders = study.column(sql, f"%{_mark(study, annotator)}", time.time(), _AWAY_SECONDS)
    return not all(map(has_left, holders))


class CorpusQueue:
    """One terminal's view of the waiting units."""

    def __init__(self, study: Study, annotator: str) -> None:
        self._study, self._annotator, self._holder = study, annotator, new_holder() + _mark(study, annotator)
        self._optional = False
        self._after = 0  # With two opinions, the search for work carries on from this place, past their own answers.
        self._sample: tuple[str | None, frozenset[int]] = (None, frozenset())

    def offer_the_skipped(self) -> None:
        """From now on, also hand out the skipped units that raise the bound, each once."""
        self._optional, self._after = True, 0

    @property
    def on_offer(self) -> int:
        """How many skipped units this person may still get."""
        sql = "SELECT count(*) FROM waiting WHERE NOT needs AND (holder = ? OR holder IS NULL AND place > ?)"
        return self._study.value(sql, self._holder, self._after) if self._optional else 0

    def free_the_abandoned(self) -> None:
        with self._study.writing():
            for holder in self._study.column("SELECT DISTINCT holder FROM waiting WHERE holder > ''"):
                if has_left(holder):
                    self._release(holder)

    def _release(self, holder: str) -> None:
        self._study.db.execute("UPDATE waiting SET holder = NULL WHERE holder = ?", [holder])

    def claim(self) -> Waiting | None:
        """The next unit of this terminal's document, or the first of another."""
        study = self._study
        given = {"holder": self._holder, "annotator": self._annotator, "optional": self._optional, "now": time.time()}
        own = (
            f"SELECT unit, stage, offered FROM waiting AS own WHERE holder = :holder AND {_OPEN_TO_THEM} ORDER BY +unit"
        )
        with study.writing():
            waiting.bring_up_to_date(study)
            if study.value(own, **given) is None:
                self._take_another(given)
            study.db.execute("UPDATE waiting SET held_at = :now WHERE holder = :holder", given)
            return _waiting(study.db.execute(own, given).fetchone())

    def _take_another(self, given: dict[str, object]) -> None:
        study, from_the_top = self._study, given | {"optional": False, "after": 0}
        self._release(self._holder)
        sentence = study.value(_FREE, **given, after=self._after)
        if sentence is None:
            self.free_the_abandoned()
            sentence = study.value(_FREE, **from_the_top)
        if sentence is None:
            sentence = study.value(_IDLE, **from_the_top, idle=IDLE_SECONDS)
        sql = f"UPDATE waiting AS own SET holder = :holder WHERE sentence = :sentence AND {_OPEN_TO_THEM}"
        study.db.execute(sql, given | {"sentence": sentence})
        if sentence is not None and (self._optional or study.value("SELECT overlap > 1 FROM labelling")):
            self._after = study.value("SELECT max(place) FROM waiting WHERE holder = ?", self._holder)

    def submit(self, opinion: Judgment) -> None:
        study = self._study
        with study.writing():
            stage, asked, *_ = waiting.progress(study)
            opinion.created_at = stored.next_time(study)
            stored.append(study, opinion)
            study.db.execute("UPDATE waiting SET holder = NULL WHERE unit = ?", [opinion.unit])
            fewer = self._update_its_row(opinion, stage)
            if fewer is not None and (stage == LEARNING or not fewer or asked > fewer):
                waiting.mark_as_current(study, stage, asked - fewer)
            waiting.bring_up_to_date(study)

    def _update_its_row(self, opinion: Judgment, stage: str) -> int | None:
        """Returns how many fewer answers the unit now needs, or None if the opinion may change what else is asked."""
        study, unit = self._study, opinion.unit
        if stage == LEARNING and study.value("SELECT find != '' AND overlap > 1 FROM labelling"):
            return None  # Any answer may be one that confirms a find.
        before = study.value("SELECT needs FROM waiting WHERE unit = ?", unit)
        needs = 0 if stage == LEARNING else self._still_needed(unit)
        as_asked = before and (stage == LEARNING or opinion.stage == stage or opinion.stage == REVIEW)
        if not as_asked and stage != LEARNING and (before or needs or opinion.answer.is_skip or self._is_sampled(unit)):
            return None
        if needs:
            study.db.execute("UPDATE waiting SET needs = ? WHERE unit = ?", [needs, unit])
            waiting.bar(study, [(unit, opinion.annotator)])
        else:
            study.db.execute("DELETE FROM waiting WHERE unit = ?", [unit])
            study.db.execute("DELETE FROM barred WHERE unit = ?", [unit])
        return (before or 0) - needs

    def _still_needed(self, unit: int) -> int:
        labelling = corpus.require(self._study)
        if labelling.overlap == 1:
            return 0
        histories = opinions.standing(opinions.by_unit(self._study, unit), labelling.task.labels)
        return next(
            (each.needs for each in opinions.settled(histories, labelling.overlap, labelling.task.labels).values()),
            labelling.overlap,
        )

    def _is_sampled(self, unit: int) -> bool:
        uid = steps.freeze_uid(self._study)
        if uid != self._sample[0]:
            freeze = steps.freeze(self._study, corpus.require(self._study))
            repeats = corpus.repeats(self._study)
            self._sample = (uid, frozenset(repeats.get(it, it) for it in (freeze.sampled_units if freeze else ())))
        return unit in self._sample[1]

    def leave(self) -> None:
        with self._study.writing():
            self._release(self._holder)
