"""One annotator's sitting at a corpus. The screen and `simulate` both work through it."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import CHECKING, SAMPLING, SIMULATED, Offered, Opinion
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.labelling import corpus, opinions, queue
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import PACE_ANSWERS, LabellingState, Progress
from cp_tui.study.labelling.queue import CorpusQueue, Waiting
from cp_tui.study.storage.file import Study, new_uid, now


@dataclass(kw_only=True)
class CorpusDraft(Draft):
    unit: int
    stage: str
    offered: Offered
    in_file: str  # the label that an audit shows as the file's


class CorpusSitting(Sitting[CorpusDraft]):
    def __init__(self, study: Study, labelling: Labelling, annotator: str) -> None:
        super().__init__(study, labelling.task, annotator)
        self.labelling, self.queue = labelling, CorpusQueue(study)
        self._locate = corpus.Locator(study, labelling)
        self._skipped: dict[int, Waiting] = {}
        self.keeper = Keeper(study, self.annotator, "verdict")
        self._save_those_kept()
        self.queue.free_the_abandoned()
        self.judged = opinions.count_by(study, self.annotator)
        self.recent_seconds = deque(opinions.recent_seconds(study, PACE_ANSWERS), maxlen=PACE_ANSWERS)

    def _save_those_kept(self) -> None:
        """Each keeps its time, so a later answer outranks it."""
        for row, file in sorted(self.keeper.waiting(), key=lambda kept: kept[0]["created_at"]):
            if row["unit"] < self.labelling.units:
                with self.study.writing():
                    opinions.append(self.study, opinions.upgraded(row) if "label" in row else row)
                file.unlink()

    def _draft(self, unit: int, stage: str, offered: Offered) -> CorpusDraft:
        query, in_file = self._locate(unit)
        shown = "" if stage == SAMPLING else in_file
        return CorpusDraft(
            query=query, mode=Mode.LABEL, candidates=[*offered], unit=unit, stage=stage, offered=offered, in_file=shown
        )

    def next(self) -> CorpusDraft | None:
        waiting = self.queue.claim() or next(iter(self._skipped.values()), None)
        return self._draft(*waiting) if waiting else None

    def ask_the_skipped_again(self) -> None:
        """Queue the skipped units that raise the bound for this person, whoever skipped them."""
        state = LabellingState(self.study)
        if state.freeze and state.standing:
            frozen, sampled = state.freeze.suggestions, set(state.freeze.sample)
            for place in sorted(state.standing.skipped, key=frozen.units.__getitem__):
                self._skipped[frozen.units[place]] = Waiting.at(
                    frozen, place, SAMPLING if place in sampled else CHECKING
                )

    def revisit(self, back: int) -> CorpusDraft | None:
        given = opinions.earlier(self.study, self.annotator, back)
        return self._draft(given.unit, given.stage, given.offered).reopened(given.answer) if given else None

    def save(self, draft: CorpusDraft, answer: Answer) -> CorpusDraft | None:
        self.require_admitted()
        edit, seconds = draft.earlier is not None, None if self.annotator == SIMULATED else round(draft.seconds, 3)
        opinion = Opinion(
            self.annotator, answer, draft.stage, now(), new_uid(), draft.unit, edit, draft.offered, seconds
        )
        with self.keeper.saving(draft.unit, opinions.as_row(opinion)):
            self.queue.submit(opinion)
            self._skipped.pop(draft.unit, None)
            following = self.next()
        if not edit:
            self.judged += 1
            self.recent_seconds += [] if seconds is None else [seconds]
        return following

    @property
    def progress(self) -> Progress:
        found = queue.progress(self.study)
        return found._replace(asked=found.asked + len(self._skipped))

    def close(self) -> None:
        with suppress(CpTuiError):  # What a process that has ended holds is free in any case.
            self.queue.leave()
