"""One annotator's sitting at a corpus. The screen and `simulate` both work through it."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from cp_tui.annotation.answers import SKIPPED, Answer, Entities
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import PILOT, SAMPLING, SECOND_LOOK, SIMULATED, Offered, Opinion
from cp_tui.errors import CpTuiError
from cp_tui.study.answering import notes
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Entry
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.labelling import answered, awaited, corpus, opinions, steps, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.learner_turn import TO_LEARN
from cp_tui.study.labelling.progress import PACE_ANSWERS, Progress
from cp_tui.study.labelling.queue import CorpusQueue, Waiting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import FOR_THE_PILOT
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study, new_uid, now
from cp_tui.tasks.own_labels import list_of


@dataclass(kw_only=True)
class CorpusDraft(Draft):
    unit: int
    stage: str
    offered: Offered
    in_file: str  # the label that an audit shows as the file's

    @property
    def suggested(self) -> bool:
        return self.was_doubted or any(chance is not None for chance in self.offered.values())


class CorpusSitting(Sitting[CorpusDraft]):
    def __init__(self, study: Study, labelling: Labelling, annotator: str) -> None:
        super().__init__(study, labelling.task, annotator)
        self.labelling, self.queue = labelling, CorpusQueue(study, self.annotator)
        self._locate = corpus.Locator(study)
        self._texts = answered.Texts(study)
        self._pilot: dict[int, Waiting] = {}  # the units of it that this person has still to answer
        self._pilot_batches = 0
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
                    waiting.bring_up_to_date(self.study)
                    opinions.append(self.study, opinions.as_kept(row))
                file.unlink()

    def _draft(self, unit: int, stage: str, offered: Offered) -> CorpusDraft:
        query, in_file, display = self._locate(self.labelling, unit)
        draft = CorpusDraft(
            query=query,
            mode=self.labelling.kind.mode,
            candidates=[*offered],
            subject=notes.about_unit(unit),
            display=display,
            is_second_look=stage == SECOND_LOOK,
            unit=unit,
            stage=stage,
            offered=offered,
            in_file="",
        )
        if draft.mode is Mode.ENTITIES:
            draft.marked = next(filter(None, map(self.labelling.kind.answer, offered)), Entities(()))
        draft.in_file = in_file if draft.suggested else ""
        return draft

    def draft_of(self, asked: Waiting) -> CorpusDraft:
        labelling, ranked = self.labelling, asked.ranked
        if labelling.overlap > 1 and (first := opinions.first_on(self.study, asked.unit)):
            ranked = dict.fromkeys(
                first.offered, 0
            )  # The learner has seen that opinion, and its list would tell of it.
        suggests = labelling.suggest and asked.stage not in (PILOT, SAMPLING)
        return self._draft(asked.unit, asked.stage, labelling.kind.offer(ranked, suggests))

    def pilot(self) -> dict[int, Waiting]:
        """Everyone answers all of the pilot, so it is handed out apart from the queue."""
        if (count := steps.pilot_count(self.study)) != self._pilot_batches:
            self._pilot_batches, done = count, opinions.units_of(self.study, self.annotator)
            self._pilot = {
                unit: Waiting(unit, PILOT, batch.suggestions.ranked(place))
                for batch in steps.batches(self.study, self.labelling, FOR_THE_PILOT)
                for place, unit in enumerate(batch.suggestions.units)
                if unit not in done
            }
        return self._pilot if self._pilot and waiting.progress(self.study).stage != FINISHED else {}

    def next(self) -> CorpusDraft | None:
        self.labelling = corpus.require(self.study)  # A lead may change the terms and the labels while people work.
        self.task = self.labelling.task
        asked = next(iter(self.pilot().values()), None) or self.queue.claim()
        return self.draft_of(asked) if asked else None

    def revisit(self, back: int) -> CorpusDraft | None:
        self.require_admitted()
        if not (given := opinions.earlier(self.study, self.annotator, back)):
            return None
        suggests = self.labelling.suggest and None not in given.offered.values()
        draft = self._draft(given.unit, given.stage, self.labelling.kind.offer(given.offered, suggests))
        return draft.reopened(given.answer.relabelled(self.task.labels.present) or SKIPPED)

    def follow_the_labels(self) -> bool:
        if changed := super().follow_the_labels():
            self.labelling = corpus.require(self.study)
        return changed

    def entries(self) -> list[Entry]:
        return answered.own_entries(self.study, self.annotator, self._texts)

    @property
    def why_no_doubts(self) -> str:
        if self.labelling.overlap > 1:
            return "Opinions must not depend on the model, so only `cp-tui review` lists its doubts."
        return answered.why_no_doubts(self.study)

    def _opinion(self, draft: CorpusDraft, answer: Answer) -> Opinion:
        self.require_admitted()
        self.require_present(answer)
        return Opinion(
            self.annotator,
            answer,
            draft.stage,
            now(),
            new_uid(),
            draft.unit,
            edit=draft.earlier is not None,
            offered=draft.offered,
            seconds=None if self.annotator in SIMULATED else round(draft.seconds, 3),
            suggested=draft.suggested,
            additions=len(self.task.labels.added_at),
        )

    def record(self, draft: CorpusDraft, answer: Answer) -> None:
        """Save an answer without taking another unit."""
        self.queue.submit(self._opinion(draft, answer))
        self._pilot.pop(draft.unit, None)

    def save(self, draft: CorpusDraft, answer: Answer) -> CorpusDraft | None:
        opinion, pilot = self._opinion(draft, answer), dict(self._pilot)
        if draft.earlier and draft.unit in opinions.glimpsed_by(self.study, self.annotator):
            raise CpTuiError("You have seen your colleagues' answers to this one.", "Change it in `cp-tui review`.")
        is_new = not opinions.has_answered(self.study, self.annotator, draft.unit)
        try:
            with self.keeper.saving(draft.unit, opinions.as_row(opinion)):
                self.queue.submit(opinion)
                self._pilot.pop(draft.unit, None)
                following = self.next()
        except CpTuiError:
            self._pilot = pilot
            raise
        if not opinion.edit:
            self.judged += is_new
            self.recent_seconds += [] if opinion.seconds is None else [opinion.seconds]
        return following

    @property
    def progress(self) -> Progress:
        return waiting.progress(self.study)

    @property
    def found(self) -> int:
        """With two opinions only their own finds count, since the whole count would tell of a colleague's answers."""
        labels, only = self.task.labels, self.annotator if self.labelling.overlap > 1 else None
        ids = (
            [it for it in list_of(self.task).labels if labels.present(it) == self.labelling.find]
            if self.labelling.find
            else []
        )
        return opinions.count_with(self.study, ids, only) if ids else 0

    @property
    def is_unread(self) -> bool:
        if self.labelling.is_unread:
            self.labelling = corpus.require(self.study)
        return self.labelling.is_unread

    @property
    def share_read(self) -> float | None:
        """None once the model has read the whole corpus."""
        return TO_LEARN.share_read(self.study) if self.is_unread else None

    @property
    def awaited(self) -> list[str]:
        """In sentences, whom the units wait for that this person may not answer."""
        with self.study.reading():
            people = names.everyone(self.study) - names.excluded(self.study) - {self.annotator}
            seen, given = opinions.glimpsed_by(self.study, self.annotator), waiting.answered_by(self.study).items()
            closed = (others for unit, others in given if self.annotator in others or unit in seen)
            return awaited.in_words(closed, people, self.labelling.noun)

    def close(self) -> None:
        with suppress(CpTuiError):  # What a process that has ended holds is free in any case.
            self.queue.leave()
