"""One annotator's sitting at a corpus. The screen and `simulate` both work through it."""

from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from cp_tui.annotation.answers import SKIPPED, Answer
from cp_tui.annotation.opinions import PILOT, SAMPLING, SECOND_LOOK, SIMULATED, Offered
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.annotating import AnnotatorSitting
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Described
from cp_tui.study.answering.refusals import Refused
from cp_tui.study.judgments import exposures, stored
from cp_tui.study.judgments.record import Judgment, item_of
from cp_tui.study.judgments.stored import OwnAnswers
from cp_tui.study.labelling import answered, awaited, corpus, involvement, opinions, steps, waiting
from cp_tui.study.labelling.answer_kind import AnswerKind
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.involvement import Involvement
from cp_tui.study.labelling.learner_turn import TO_LEARN
from cp_tui.study.labelling.progress import PACE_ANSWERS, Progress
from cp_tui.study.labelling.queue import CorpusQueue, Waiting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import FOR_THE_PILOT
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.display import counted


@dataclass(kw_only=True)
class CorpusDraft(Draft):
    unit: int
    stage: str
    offered: Offered
    in_file: str  # the label that an audit shows as the file's
    involvement: Involvement  # this person's with the unit, when the question was put
    additions: int  # how many labels had been added to the list on screen
    began_with_suggestions: bool = False  # The work on it was taken over from a draft that showed some.

    @property
    def suggested(self) -> bool:
        shows_chances = any(chance is not None for chance in self.offered.values())
        return shows_chances or self.was_doubted or self.began_with_suggestions

    def take_over(self, begun: Self, labels: LabelSet) -> None:
        super().take_over(begun, labels)
        self.began_with_suggestions = begun.suggested


class CorpusSitting(AnnotatorSitting[CorpusDraft]):
    def __init__(self, study: Study, labelling: Labelling, annotator: str) -> None:
        super().__init__(study, labelling.task, annotator)
        self.labelling, self.queue = labelling, CorpusQueue(study, self.annotator)
        self._locate = corpus.Locator(study)
        self._texts = answered.Texts(study)
        self._pilot: dict[int, Waiting] = {}
        self._pilot_batches = 0
        self._terms_told = labelling  # as this person last heard of them
        self._begin(OwnAnswers(study, self.annotator, None))
        self.queue.free_the_abandoned()
        self.recent_seconds = deque(opinions.recent_seconds(study, PACE_ANSWERS), maxlen=PACE_ANSWERS)

    def _asks_about(self, judgment: Judgment) -> bool:
        return judgment.is_of_a_corpus and judgment.unit < self.labelling.units

    def _submit(self, judgment: Judgment) -> None:
        self.queue.submit(judgment)

    def _submit_kept(self, judgment: Judgment) -> None:
        """It keeps its time, so a colleague's later answer outranks it."""
        waiting.bring_up_to_date(self.study)
        stored.append(self.study, judgment)

    @property
    def kind(self) -> AnswerKind:
        return self.labelling.kind

    def _draft(self, unit: int, stage: str, offered: Offered) -> CorpusDraft:
        query, in_file, display = self._locate(self.labelling, unit)
        draft = CorpusDraft(
            query=query,
            mode=self.labelling.kind.mode,
            candidates=[*offered],
            marked=self.kind.first_marks(offered),
            subject=item_of(unit),
            display=display,
            is_second_look=stage == SECOND_LOOK,
            unit=unit,
            stage=stage,
            offered=offered,
            in_file="",
            involvement=involvement.with_unit(self.study, self.annotator, unit),
            additions=len(self.task.labels.added_at),
        )
        draft.in_file = in_file if draft.suggested else ""
        return draft

    def draft_of(self, asked: Waiting) -> CorpusDraft:
        labelling, ranked = self.labelling, asked.ranked
        first = opinions.first_on(self.study, asked.unit) if labelling.overlap > 1 else None
        if first:  # The learner has seen that opinion, and its list would tell of it.
            ranked = dict.fromkeys(first.offered, 0)
        suggests = labelling.suggest and asked.stage not in (PILOT, SAMPLING)
        return self._draft(asked.unit, asked.stage, labelling.kind.offer(ranked, suggests))

    def _whole_pilot(self) -> dict[int, Waiting]:
        count = steps.pilot_count(self.study)
        if count != self._pilot_batches:
            self._pilot = {
                unit: Waiting(unit, PILOT, batch.suggestions.ranked(place))
                for batch in steps.batches(self.study, self.labelling, FOR_THE_PILOT)
                for place, unit in enumerate(batch.suggestions.units)
            }
            self._pilot_batches = count
        return self._pilot

    def pilot(self) -> dict[int, Waiting]:
        """What is left of it for this person. Everyone answers all of it, so it is handed out apart from the queue."""
        whole = self._whole_pilot()
        left = involvement.new_to(self.study, self.annotator, whole) if whole else set()
        if not left or waiting.progress(self.study).stage == FINISHED:
            return {}
        return {unit: asked for unit, asked in whole.items() if unit in left}

    def next(self) -> CorpusDraft | None:
        with self.study.writing():
            self.labelling = corpus.require(self.study)  # A lead may change the terms and the labels while people work.
            self.task = self.labelling.task
            if self.why_stopped:
                return None
            for begun in self._unfinished.values():
                if not self.why_overtaken(begun):
                    return self._with_present_labels(begun)
            asked = next(iter(self.pilot().values()), None) or self.queue.claim()
            return self.draft_of(asked) if asked else None

    def _draft_again(self, unit: int, stage: str, offered: Offered) -> CorpusDraft:
        """With the candidates that were offered before, as far as the labels and the terms still allow."""
        suggests = self.labelling.suggest and None not in offered.values()
        return self._draft(unit, stage, self.labelling.kind.offer(offered, suggests))

    def _reopened(self, draft: CorpusDraft, earlier: Answer) -> CorpusDraft:
        return draft.reopened(earlier.relabelled(self.task.labels.present) or SKIPPED)

    def _with_present_labels(self, draft: CorpusDraft) -> CorpusDraft:
        again = self._draft_again(draft.unit, draft.stage, draft.offered)
        again.involvement, again.was_doubted = draft.involvement, draft.was_doubted
        return self._reopened(again, draft.earlier) if draft.earlier else again

    def _asked_again(self, draft: CorpusDraft, back: int) -> CorpusDraft | None:
        """The queue has been made afresh, but nobody is taken away from a unit that they are working on."""
        return self._with_present_labels(draft) if draft.is_begun or draft.earlier else self.next()

    def revisit(self, back: int) -> CorpusDraft | None:
        self.require_admitted()
        return super().revisit(back)

    def _reopened_from(self, given: Judgment) -> CorpusDraft:
        return self._reopened(self._draft_again(given.unit, given.stage, given.offered), given.answer)

    def follow_the_labels(self) -> bool:
        changed = super().follow_the_labels()
        self.labelling = replace(self.labelling, task=self.task)
        return changed

    def untold_terms(self) -> list[str]:
        """In sentences, the new terms that change what this person sees, if they have yet to hear of them."""
        told, now = self._terms_told, self.labelling
        self._terms_told, sentences = now, []
        if now.suggest != told.suggest:
            shown = "now shown" if now.suggest else "no longer shown"
            sentences.append(f"The model's suggestions are {shown}, so read each {now.noun} and its keys afresh.")
        if now.units > told.units:
            sentences.append(f"The study has grown by {counted(now.units - told.units, now.noun)}. Your answers stand.")
        if now.overlap != told.overlap:
            sentences.append(f"The study now wants {'two opinions' if now.overlap > 1 else 'one opinion'}.")
        return sentences

    def _described(self, subjects: Collection[str]) -> dict[str, Described]:
        return self._texts.of(self.labelling, subjects)

    @property
    def why_no_doubts(self) -> str:
        if self.labelling.overlap > 1:
            return "Opinions must not depend on the model, so only `cp-tui review` lists its doubts."
        return answered.why_no_doubts(self.study)

    def _judgment(self, draft: CorpusDraft, answer: Answer) -> Judgment:
        return replace(
            Judgment.of_answer(draft.subject, self.annotator, answer, draft.offered, draft.suggested),
            stage=draft.stage,
            edit=draft.earlier is not None,
            seconds=None if self.annotator in SIMULATED else round(draft.seconds, 3),
            additions=draft.additions,
        )

    def why_overtaken(self, draft: CorpusDraft) -> str:
        if draft.earlier is not None:
            return ""
        now, noun = involvement.with_unit(self.study, self.annotator, draft.unit), self.labelling.noun
        if now.opinions > draft.involvement.opinions:
            return f"You answered that {noun} on another screen, and that answer stands."
        if now.has_glimpsed and not draft.involvement.has_glimpsed:
            return f"You saw a colleague's answer to that {noun} in a review, so you are not asked about it."
        return ""

    def require_acceptable(self, draft: CorpusDraft, answer: Answer) -> None:
        super().require_acceptable(draft, answer)
        if draft.earlier is None or not involvement.with_unit(self.study, self.annotator, draft.unit).has_glimpsed:
            return
        if corpus.require(self.study).overlap > 1 or draft.unit in self._whole_pilot():
            raise Refused("You have seen your colleagues' answers to this one.", "Change it in `cp-tui review`.")

    def record(self, draft: CorpusDraft, answer: Answer) -> None:
        """Save an answer without taking another unit."""
        with self.study.writing():
            self.require_acceptable(draft, answer)
            self.queue.submit(self._judgment(draft, answer))

    def _following(self, draft: CorpusDraft) -> CorpusDraft | None:
        return self.next()

    def _committed(self, draft: CorpusDraft, judgment: Judgment, following: CorpusDraft | None) -> None:
        if not judgment.edit and judgment.seconds is not None:
            self.recent_seconds.append(judgment.seconds)

    @property
    def progress(self) -> Progress:
        return waiting.progress(self.study)

    @property
    def goal_on_screen(self) -> str:
        return self.labelling.goal.on_screen(self.study, self.labelling, self.annotator)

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
            seen, given = exposures.seen_by(self.study, self.annotator), waiting.answered_by(self.study)
            closed = {unit: names for unit, names in given.items() if self.annotator in names or item_of(unit) in seen}
            people, seen_by = awaited.annotators(self.study), awaited.who_has_seen(self.study, closed)
        return awaited.in_words(closed.values(), people, self.labelling.noun, seen_by)

    def close(self) -> None:
        with suppress(CpTuiError):  # What a process that has ended holds is free in any case.
            self.queue.leave()
