"""One annotator's sitting at a corpus. The screen and `simulate` both work through it."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import PILOT, SAMPLING, SIMULATED, Offered, Opinion
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.labelling import awaited, corpus, opinions, steps, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import PACE_ANSWERS, Progress
from cp_tui.study.labelling.queue import CorpusQueue, Waiting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import FOR_THE_PILOT, MOST_CANDIDATES
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study, new_uid, now


@dataclass(kw_only=True)
class CorpusDraft(Draft):
    unit: int
    stage: str
    offered: Offered
    in_file: str  # the label that an audit shows as the file's

    @property
    def suggested(self) -> bool:
        return any(chance is not None for chance in self.offered.values())


class CorpusSitting(Sitting[CorpusDraft]):
    def __init__(self, study: Study, labelling: Labelling, annotator: str) -> None:
        super().__init__(study, labelling.task, annotator)
        self.labelling, self.queue = labelling, CorpusQueue(study, self.annotator)
        self._locate = corpus.Locator(study, labelling)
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
        query, in_file = self._locate(unit)
        draft = CorpusDraft(
            query=query, mode=Mode.LABEL, candidates=[*offered], unit=unit, stage=stage, offered=offered, in_file=""
        )
        draft.in_file = in_file if draft.suggested else ""
        return draft

    def draft_of(self, asked: Waiting) -> CorpusDraft:
        """Unless suggestions are wanted, nothing tells which candidate is the model's."""
        labelling, listed = self.labelling, asked.ranked
        if labelling.overlap > 1 and (first := opinions.first_on(self.study, asked.unit)):
            # The learner has seen that opinion since, and its own list would tell of it.
            listed = dict.fromkeys(first.offered, 0)
        in_order = self._in_order(listed)
        if not labelling.suggest or asked.stage in (PILOT, SAMPLING):
            return self._draft(asked.unit, asked.stage, dict.fromkeys(in_order))
        keeps_digits = len(self.task.labels.ids) <= MOST_CANDIDATES
        return self._draft(
            asked.unit, asked.stage, {each: listed[each] for each in in_order} if keeps_digits else listed
        )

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
        self.labelling = corpus.require(self.study)  # A lead may change the terms while people work.
        asked = next(iter(self.pilot().values()), None) or self.queue.claim()
        return self.draft_of(asked) if asked else None

    def revisit(self, back: int) -> CorpusDraft | None:
        if not (given := opinions.earlier(self.study, self.annotator, back)):
            return None
        offered = given.offered if self.labelling.suggest else dict.fromkeys(self._in_order(given.offered))
        return self._draft(given.unit, given.stage, offered).reopened(given.answer)

    def _in_order(self, labels: Offered) -> list[str]:
        return [label for label in self.task.labels.ids if label in labels]

    def _opinion(self, draft: CorpusDraft, answer: Answer) -> Opinion:
        self.require_admitted()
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
        )

    def record(self, draft: CorpusDraft, answer: Answer) -> None:
        """Save an answer without taking another unit."""
        self.queue.submit(self._opinion(draft, answer))
        self._pilot.pop(draft.unit, None)

    def save(self, draft: CorpusDraft, answer: Answer) -> CorpusDraft | None:
        opinion, pilot = self._opinion(draft, answer), dict(self._pilot)
        try:
            with self.keeper.saving(draft.unit, opinions.as_row(opinion)):
                self.queue.submit(opinion)
                self._pilot.pop(draft.unit, None)
                following = self.next()
        except CpTuiError:
            self._pilot = pilot
            raise
        if not opinion.edit:
            self.judged += 1
            self.recent_seconds += [] if opinion.seconds is None else [opinion.seconds]
        return following

    @property
    def progress(self) -> Progress:
        return waiting.progress(self.study)

    @property
    def awaited(self) -> list[str]:
        """Whom the waiting units wait for, in sentences."""
        with self.study.reading():
            people = names.everyone(self.study) - names.excluded(self.study)
            return awaited.in_words(waiting.answered_by(self.study), people, self.labelling.noun)

    def close(self) -> None:
        with suppress(CpTuiError):  # What a process that has ended holds is free in any case.
            self.queue.leave()
