"""One annotator's sitting at a round's items."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.study.answering.annotating import AnnotatorSitting
from cp_tui.study.answering.finding import Chances, Described
from cp_tui.study.answering.refusals import Overtaken
from cp_tui.study.judgments import exposures, stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.judgments.stored import OwnAnswers
from cp_tui.study.people import names
from cp_tui.study.rounds import arms, calibrations, items, models, predictions, relabelling, rounds
from cp_tui.study.rounds.cards import Card, Column
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.study.rounds.queue import RoundQueue
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


class RoundSitting(AnnotatorSitting[ItemDraft]):
    def __init__(self, study: Study, task: Task, annotator: str, mode: Mode | None = None) -> None:
        super().__init__(study, task, names.annotator_name(annotator))
        self._wanted_mode = mode and Mode(mode)
        self._held: ItemDraft | None = None
        self._queue = RoundQueue(study, task, self.annotator)
        self._begin(OwnAnswers(study, self.annotator, task))
        self.length = self._queue.length()
        self._calibration: calibrations.Version | None = None
        self._names: dict[str, str] = {}
        self._texts: dict[str, Described] = {}

    def modes_known(self) -> set[Mode]:
        """The modes in which this annotator has answered lately."""
        sql = """SELECT DISTINCT mode FROM (SELECT item FROM finished WHERE annotator = :name AND task = :task
                 ORDER BY number DESC LIMIT 100) CROSS JOIN judgments USING (item)
                 WHERE +annotator = :name AND stage = ''"""
        found = self.study.db.execute(sql, {"name": self.annotator, "task": self.task.name})
        return {Mode(mode) for (mode,) in found}

    def _asks_about(self, judgment: Judgment) -> bool:
        return items.task_of(self.study, judgment.item) == self.task.name

    def next(self) -> ItemDraft | None:
        if not self._held or self.why_overtaken(self._held):
            self._held = self._claim()
            if self.judged >= self.length:  # The queue may have grown.
                self.length = self._queue.length()
        return self._held

    def _put_in_order(self, card: Card, mode: Mode) -> None:
        """Candidates are stored likeliest first. They stay so where the first that fits is picked, which needs that."""
        item, labels = card.item, self.task.labels
        if not mode.ticks_all_that_fit:
            return
        if all(map(labels.key_of, item.candidates)):  # Their digits are fixed.
            item.candidates.sort(key=labels.ids.index)
        elif card.round.hide_models and not item.query.options:
            item.candidates[:] = shuffled(item.candidates, "hidden models", self.settings.seed, item.uid)

    def _draft(self, card: Card, mode: Mode) -> ItemDraft:
        item = card.item
        self._put_in_order(card, mode)
        return ItemDraft(
            query=item.query,
            mode=mode,
            candidates=item.candidates,
            spellings=item.spellings,
            subject=item.uid,
            card=card,
            level=self.task.confidence,
        )

    def _commonest_for(self, draft: ItemDraft) -> str | None:
        """A locked round shows everyone the same."""
        return None if draft.card.round.locked else super()._commonest_for(draft)

    def follow_the_labels(self) -> bool:
        changed = super().follow_the_labels()
        if changed:
            self._held = None
        return changed

    def _described(self, subjects: Collection[str]) -> dict[str, Described]:
        for uid in subjects:
            if uid not in self._texts:
                self._texts[uid] = Described(uid, items.get(self.study, self.task, uid).query.marked_text)
        return self._texts

    @property
    def why_no_doubts(self) -> str:
        if all(each.shows_models and each.mode.lists_candidates for each in rounds.of_task(self.study, self.task)):
            return ""
        return "This study keeps the models out of sight, so only `cp-tui review` lists their doubts."

    def stored_chances(self) -> Chances:
        return predictions.chances(self.study, self.task, self.entries())

    def _sighting(self, item: str) -> list[str] | None:
        """Returns the unaided answers given before this annotator saw the candidates, or None if they never did."""
        sql = "SELECT ifnull(unaided, '') FROM sightings WHERE item = ? AND annotator = ?"
        lines = self.study.value(sql, item, self.annotator)
        return None if lines is None else list(filter(None, lines.split("\n")))

    def _claim(self) -> ItemDraft | None:
        """Claims the next item. An answer is unaided only if this annotator has never seen its candidates."""
        study = self.study
        with study.writing():
            super().follow_the_labels()
            again = relabelling.next_second_look(study, self.task, self.annotator)
            uid = None if self.why_stopped else again or self._queue.claim()
            if not uid:
                return None
            card = self._card(uid)
            draft = self._draft(card, card.round.mode_for(self._wanted_mode))
            draft.is_second_look = bool(again)
            design = card.round.trial
            if design:
                arm = arms.arm_for(study, card.item, card.round.number, self.annotator)
                draft.help = arms.help_for(arm, design, predictions.of_item(study, uid)[uid, design.model])
            elif (unaided := self._sighting(uid)) is not None:
                draft.unaided = unaided
                if not draft.mode.lists_candidates:
                    draft.saw_candidates = True
                elif unaided or draft.mode.starts_unaided:
                    draft.mode = Mode.BLIND if unaided else Mode.MARK
                    self._put_in_order(card, draft.mode)
            elif draft.shows_candidates:
                study.insert("sightings", [{"item": uid, "annotator": self.annotator}])
        return draft

    def answer_blind(self, draft: ItemDraft, labels: list[str]) -> None:
        """Commit the unaided answer before any candidate appears."""
        with self.study.writing():
            row = {"item": draft.card.item.uid, "annotator": self.annotator, "unaided": "\n".join(labels)}
            self.study.insert("sightings", [row], "DO NOTHING")
        draft.unaided = labels

    def why_overtaken(self, draft: ItemDraft) -> str:
        if draft.earlier is not None:
            return ""
        sql = """SELECT 1 FROM finished WHERE item = ?1 AND annotator = ?2
                 AND NOT EXISTS (SELECT 1 FROM second_looks WHERE item = ?1 AND annotator = ?2)"""
        if self.study.value(sql, draft.subject, self.annotator):
            return "You answered that item on another screen, and that answer stands."
        return ""

    def require_acceptable(self, draft: ItemDraft, answer: Answer) -> None:
        """Someone who has just been excluded may still finish the item on screen."""
        if draft.earlier is not None:
            self.require_admitted()
        why = self.why_overtaken(draft)
        if why:
            raise Overtaken(why)
        self.require_present(answer)

    def _judgment(self, draft: ItemDraft, answer: Answer) -> Judgment:
        return draft.judgment(self.annotator, answer)

    def _submit(self, judgment: Judgment) -> None:
        self._queue.submit(judgment)

    def _following(self, draft: ItemDraft) -> ItemDraft | None:
        following = self._claim() if draft.earlier is None else self._held
        if self.judged + 1 >= self.length:  # The queue may have grown.
            self.length = self._queue.length()
        return following

    def _committed(self, draft: ItemDraft, judgment: Judgment, following: ItemDraft | None) -> None:
        draft.saved, self._held = judgment, following

    def _reopened_from(self, given: Judgment) -> ItemDraft:
        uid, labels = given.item, self.task.labels
        card = self._card(uid)
        if labels.closed:
            given = given.as_counted(labels)
        for_an_import = Mode.MARK if card.round.mode.lists_candidates or card.round.trial else card.round.mode
        return replace(
            self._draft(card, given.mode if given.mode.is_on_screen else for_an_import),
            ticked=set(given.ticked),
            typed=list(given.typed),
            unaided=list(given.unaided) or self._sighting(uid) or [],
            earlier=given.answer,
            saw_candidates=given.shown.get("saw_rows", False),
        )

    def judged_item(self, back: int) -> items.Item | None:
        uid = self._own.item_asked(back)
        return items.get(self.study, self.task, uid) if uid else None

    def reveal(self, item: items.Item) -> None:
        """Record that this annotator sees an item's known answer. Later changes to theirs no longer count."""
        last = stored.latest(self.study, item.uid, self.annotator)
        if not rounds.get(self.study, item.round).reveals or (last and last.mode.starts_unaided):
            raise CpTuiError("That item's answer is not shown in this study.")
        exposures.record(self.study, self.annotator, [item.uid], exposures.ORIGINAL)

    def close(self) -> None:
        with suppress(CpTuiError):  # The claim of a process that has ended is free in any case.
            self._queue.leave()

    def _card(self, uid: str) -> Card:
        study = self.study
        item = items.get(study, self.task, uid)
        labels, show_slurs = self.task.labels, self.settings.show_slurs
        item.candidates = [label for label in item.candidates if labels.is_offered(label, show_slurs)]
        own_round = rounds.get(study, item.round)
        wanted = calibrations.uid_for_round(study, own_round)
        if not wanted:  # People can judge without sets.
            return Card(item, None, [], own_round, show_slurs)
        if not self._calibration or self._calibration.uid != wanted:
            self._calibration = calibrations.get(study, wanted)
            self._names = {m.uid: m.name for m in models.every(study, self.task).values()}
        predicted = predictions.of_item(study, uid)
        place = self.task.scope.places(item.query)[0]
        columns = []
        for model, thresholds in self._calibration.models.items():
            prediction = predicted.get((uid, model))
            if prediction and model in own_round.models:
                columns.append(Column(self._names[model], prediction, thresholds.of_item(place, prediction.scores[0])))
        return Card(item, self._calibration, columns, own_round, show_slurs)
