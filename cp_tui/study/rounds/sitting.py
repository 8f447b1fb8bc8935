"""One annotator's sitting: what to show next, and saving what they answer."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from cp_tui.errors import CpTuiError
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.people import names
from cp_tui.study.rounds import arms, calibrations, items, judgments, models, predictions, rounds
from cp_tui.study.rounds.cards import Card, Column
from cp_tui.study.rounds.drafts import Draft
from cp_tui.study.rounds.judgments import BLIND, CLOZE, IMPORTED, TRIAL, Judgment
from cp_tui.study.rounds.queue import RoundQueue
from cp_tui.study.rounds.sources import Source
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


def _lines(stored: str | None) -> list[str]:
    return stored.split("\n") if stored else []


class RoundSitting:
    def __init__(self, study: Study, task: Task, annotator: str, mode: str | None = None) -> None:
        self.study = study
        self.task = task
        self.annotator = names.admitted(study, names.annotator_name(annotator))
        self.settings = study.settings
        self._wanted_mode = mode
        self._queue = RoundQueue(study, task, self.annotator)
        self.keeper = Keeper(study, self.annotator, "judgment")
        self._save_those_kept()
        self.length = self._queue.length()
        self.judged = self._queue.judged_count()
        self._calibration: calibrations.Version | None = None
        self._names: dict[str, str] = {}

    @property
    def why_stopped(self) -> str:
        return names.why_stopped(self.study, self.annotator)

    @property
    def is_the_leads(self) -> bool:
        """Whether it is their own study, and no round of it is meant for participants."""
        for_several = self.study.value("SELECT 1 FROM items WHERE overlap > 1 LIMIT 1")
        return (
            self.study.is_own
            and not for_several
            and all(each.shows_models and not each.locked for each in rounds.of_task(self.study, self.task))
        )

    def resume(self) -> Draft | None:
        """After the end of the queue, which may have grown."""
        self.length = self._queue.length()
        return self.next()

    def modes_known(self) -> set[str]:
        """Those in which they have answered before."""
        sql = """SELECT DISTINCT mode FROM (SELECT item FROM finished WHERE annotator = :name AND task = :task
                 ORDER BY number DESC LIMIT 100) CROSS JOIN judgments USING (item) WHERE annotator = :name"""
        return {mode for (mode,) in self.study.db.execute(sql, {"name": self.annotator, "task": self.task.name})}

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
            uid = None if self.why_stopped else self._queue.claim()
            if not uid:
                return None
            card = self._card(uid)
            draft = Draft(card, card.round.mode_for(self._wanted_mode))
            sql = "SELECT unaided FROM sightings WHERE item = ? AND annotator = ?"
            if design := card.round.trial:
                prediction = predictions.of_item(study, uid)[uid, design.model]
                arm = arms.arm_for(study, card.item, card.round.number, self.annotator)
                draft.help = arms.help_for(arm, design, prediction)
            elif sighting := study.db.execute(sql, [uid, self.annotator]).fetchone():
                draft.unaided = _lines(sighting["unaided"])
                if draft.mode == CLOZE:
                    draft.saw_rows = True
                elif draft.unaided:
                    draft.mode = BLIND
                elif draft.mode == BLIND:
                    draft.mode = "mark"
            elif draft.shows_rows:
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
        if draft.earlier and self.why_stopped:
            raise CpTuiError(self.why_stopped)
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
        if earlier.mode == TRIAL:
            raise CpTuiError("In this round, an answer cannot be changed.")
        sql = "SELECT unaided FROM sightings WHERE item = ? AND annotator = ?"
        unaided = list(earlier.unaided) or _lines(self.study.value(sql, earlier.item, self.annotator))
        card = self._card(earlier.item)
        mode = earlier.mode if earlier.mode != IMPORTED else CLOZE if card.round.mode == CLOZE else "mark"
        saw_rows = earlier.shown.get("saw_rows", False)
        return Draft(card, mode, set(earlier.ticked), list(earlier.typed), unaided, earlier, saw_rows=saw_rows)

    def reveal(self, back: int) -> str | None:
        """The corpus's answer to the item judged `back` items ago. Later edits of that item no longer count."""
        uid = self._queue.judged(back)
        if not uid or (item := items.get(self.study, uid)).original is None:
            return None
        last = judgments.latest(self.study, uid, self.annotator)
        if not rounds.get(self.study, item.round).reveals or (last and last.mode in (BLIND, CLOZE)):
            raise CpTuiError("That item's answer is not shown in this study.")
        judgments.expose(self.study, uid, self.annotator, "original")
        return item.original

    def judged_item(self, back: int) -> items.Item:
        uid = self._queue.judged(back)
        assert uid
        return items.get(self.study, uid)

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
        own_round = rounds.get(study, item.round)
        wanted = own_round.frozen_calibration or calibrations.active_uid(study, self.task)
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
        return Card(item, self._calibration, columns, own_round, self.settings.show_slurs)
