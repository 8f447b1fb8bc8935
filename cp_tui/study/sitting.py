"""One annotator's sitting: what to show next, and saving what they answer."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from cp_tui.errors import CpTuiError
from cp_tui.study import calibrations, items, judgments, models, names, predictions, rounds
from cp_tui.study.cards import Card, Column
from cp_tui.study.file import Study
from cp_tui.study.judgments import IMPORTED, Judgment, Shown
from cp_tui.study.queue import Queue
from cp_tui.study.sources import Source
from cp_tui.study.unsaved import Keeper
from cp_tui.tasks import Task


@dataclass
class Draft:
    """An answer in the making."""

    card: Card
    mode: str
    ticked: set[str] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)
    unaided: list[str] = field(default_factory=list)
    earlier: Judgment | None = None
    helpers: set[str] = field(default_factory=set)  # "sets" and "attention", once used
    seconds_before: float = 0.0  # on screen, before it was last put aside
    shown_at: float | None = field(default_factory=lambda: time.monotonic())

    @property
    def seconds(self) -> float:
        return self.seconds_before + (0 if self.shown_at is None else time.monotonic() - self.shown_at)

    def stop_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, None

    def start_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, time.monotonic()

    @property
    def awaiting_blind_answer(self) -> bool:
        return self.mode == "blind" and not self.unaided

    @property
    def shows_models(self) -> bool:
        return not self.card.hidden and not self.awaiting_blind_answer

    @property
    def has_answer(self) -> bool:
        return bool(self.ticked or self.typed or self.unaided)

    @property
    def changed(self) -> bool:
        """Whether it differs from the earlier answer that it began as."""
        earlier = self.earlier
        if not earlier:
            return True
        return (self.ticked, self.typed, self.unaided) != (set(earlier.ticked), earlier.typed, list(earlier.unaided))

    def judgment(self, annotator: str, outcome: str, level: Fraction) -> Judgment:
        rows = [] if self.awaiting_blind_answer else self.card.item.candidates
        ticked = [row for row in rows if row in self.ticked] if outcome == "answered" else []
        typed = self.typed if outcome in ("answered", "none") else []
        judged = rows[: rows.index(ticked[0])] if self.mode == "first" and ticked else rows
        if outcome in ("skipped", "flagged"):
            judged = []
        shown = self.card.shown(level) if rows else Shown(rows=[], marks_visible=False)
        shown["viewed_sets"] = "sets" in self.helpers
        shown["viewed_attention"] = "attention" in self.helpers
        return Judgment(
            item=self.card.item.uid,
            annotator=annotator,
            mode=self.mode,
            outcome=outcome,
            ticked=ticked,
            rejected=[row for row in judged if row not in (*ticked, *typed, *self.unaided)],
            typed=list(typed),
            unaided={label: 1 / len(self.unaided) for label in self.unaided},
            shown=shown,
            seconds=round(self.seconds, 3),
        )


def _lines(stored: str | None) -> list[str]:
    return stored.split("\n") if stored else []


class Sitting:
    def __init__(self, study: Study, task: Task, annotator: str, mode: str | None = None) -> None:
        self.study = study
        self.task = task
        self.annotator = names.known_as(study, judgments.annotator_name(annotator))
        self.settings = study.settings
        self.mode: str = mode or self.settings.mode
        self._queue = Queue(study, task, self.annotator)
        self.keeper = Keeper(study, self.annotator, "judgment")
        self._save_those_kept()
        self.length = self._queue.length()
        self.judged = self._queue.judged_count()
        self._calibration: calibrations.Version | None = None
        self._names: dict[str, str] = {}

    def _save_those_kept(self) -> None:
        """Unless the annotator has answered the item since."""
        for kept, file in self.keeper.waiting():
            judgment = replace(Judgment(**kept), revision=1)
            if items.task_of(self.study, judgment.item) == self.task.name:
                with self.study.writing():
                    latest = judgments.latest(self.study, judgment.item, self.annotator)
                    if not latest or latest.created_at < judgment.created_at:
                        self._queue.submit(judgment)
                file.unlink()

    def next(self) -> Draft | None:
        """Claim the next item. It is blind only if this annotator has never seen its candidates."""
        study = self.study
        with study.writing():
            uid = self._queue.claim()
            if not uid:
                return None
            draft = Draft(self._card(uid), self.mode)
            sql = "SELECT unaided FROM sightings WHERE item = ? AND annotator = ?"
            if sighting := study.db.execute(sql, [uid, self.annotator]).fetchone():
                draft.unaided = _lines(sighting["unaided"])
                if draft.unaided:
                    draft.mode = "blind"
                elif self.mode == "blind":
                    draft.mode = "mark"
            elif self.mode != "blind":
                study.insert("sightings", [{"item": uid, "annotator": self.annotator}])
        return draft

    def answer_blind(self, draft: Draft, labels: list[str]) -> None:
        """Commit the unaided answer before any candidate appears."""
        with self.study.writing():
            row = {"item": draft.card.item.uid, "annotator": self.annotator, "unaided": "\n".join(labels)}
            self.study.insert("sightings", [row], "DO NOTHING")
        draft.unaided = labels

    def save(self, draft: Draft, outcome: str, level: Fraction) -> tuple[Judgment, Draft | None]:
        """Commit an answer and, unless it changes an earlier one, claim the next item in the same transaction."""
        judgment = draft.judgment(self.annotator, outcome, level)
        with self.keeper.saving(judgment.item, judgment):
            self._queue.submit(judgment)
            following = None if draft.earlier else self.next()
            if self.judged + 1 >= self.length:
                self.length = self._queue.length()
        if judgment.revision == 1:
            self.judged += 1
        return judgment, following

    def revisit(self, back: int) -> Draft | None:
        """The answer given `back` items ago, ready to be changed."""
        uid = self._queue.judged(back)
        earlier = judgments.latest(self.study, uid, self.annotator) if uid else None
        if not earlier:
            return None
        sql = "SELECT unaided FROM sightings WHERE item = ? AND annotator = ?"
        unaided = list(earlier.unaided) or _lines(self.study.value(sql, earlier.item, self.annotator))
        mode = "mark" if earlier.mode == IMPORTED else earlier.mode
        return Draft(self._card(earlier.item), mode, set(earlier.ticked), list(earlier.typed), unaided, earlier)

    def reveal(self, back: int) -> str | None:
        """The corpus's answer to the item judged `back` items ago. Later edits of that item no longer count."""
        uid = self._queue.judged(back)
        original = items.get(self.study, uid).original if uid else None
        if uid and original is not None:
            judgments.expose(self.study, uid, self.annotator, "original")
        return original

    def last_source(self) -> Source | None:
        uid = self._queue.judged(1)
        return Source(items.get(self.study, uid).source) if uid else None

    def leave(self) -> None:
        with suppress(CpTuiError):  # The claim of a process that has ended is free in any case.
            self._queue.leave()

    def _card(self, uid: str) -> Card:
        study = self.study
        item = items.get(study, uid)
        item.candidates = [row for row in item.candidates if self.task.labels.is_offered(row, self.settings.show_slurs)]
        wanted = rounds.frozen_calibration(study, item.round) or calibrations.active_uid(study, self.task)
        if not wanted:
            raise CpTuiError(f"The study has no calibration for {self.task.name}. Run `cp-tui prepare`.")
        if not self._calibration or self._calibration.uid != wanted:
            self._calibration = calibrations.get(study, wanted)
            self._names = {m.uid: m.name for m in models.every(study, self.task).values() if m.on_screen}
        stored = predictions.of_item(study, uid)
        columns = [
            Column(self._names[model], stored[uid, model], thresholds)
            for model, thresholds in self._calibration.models.items()
            if model in self._names and (uid, model) in stored
        ]
        return Card(item, self._calibration, columns, self.settings.hide_models, self.settings.show_slurs)
