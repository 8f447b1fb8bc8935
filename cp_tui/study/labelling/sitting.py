"""One annotator's sitting at a corpus. The screen and `simulate` both work through it."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from cp_tui.errors import CpTuiError
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.labelling import corpus, queue, steps, verdicts
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.prospect import PACE_VERDICTS, Prospect, prospect
from cp_tui.study.labelling.queue import CorpusQueue
from cp_tui.study.labelling.standing import standing
from cp_tui.study.labelling.verdicts import CHECKING, SAMPLING, Offered, Verdict
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.text.query import Query


@dataclass(frozen=True)
class Question:
    unit: int
    stage: str
    offered: Offered
    earlier: Verdict | None = None  # if they have gone back to it


class LabellingSitting:
    def __init__(self, study: Study, labelling: Labelling, annotator: str) -> None:
        self.study, self.labelling, self.task = study, labelling, labelling.task
        self.settings = study.settings
        self.annotator = names.admitted(study, annotator)
        self.queue = CorpusQueue(study)
        self._locate = corpus.Locator(study)
        self._skipped: dict[int, Question] = {}
        self.keeper = Keeper(study, self.annotator, "verdict")
        self._save_those_kept()
        self.queue.free_the_abandoned()
        self.judged = verdicts.count_by(study, self.annotator)
        self._seconds = deque(verdicts.recent_seconds(study, PACE_VERDICTS), maxlen=PACE_VERDICTS)

    def _save_those_kept(self) -> None:
        """Each keeps its time, so a later answer outranks it."""
        if kept := [each for each in self.keeper.waiting() if each[0]["unit"] < self.labelling.units]:
            with self.study.writing():
                for verdict in sorted((Verdict(**fields) for fields, _ in kept), key=attrgetter("created_at")):
                    verdicts.append(self.study, verdict)
                queue.refill(self.study)
            for _, file in kept:
                file.unlink()

    def next(self) -> Question | None:
        waiting = self.queue.claim()
        return Question(*waiting) if waiting else next(iter(self._skipped.values()), None)

    def ask_the_skipped_again(self) -> bool:
        """Those that raise the bound, whoever skipped them. False if there are none."""
        with self.study.reading():
            freeze, answers = steps.freeze(self.study), verdicts.counting(self.study)
        if freeze:
            names, units, sampled = self.task.labels.ids, freeze.suggestions.units, set(freeze.sample)
            for place in sorted(standing(freeze, answers, names).skipped, key=units.__getitem__):
                stage = SAMPLING if place in sampled else CHECKING
                self._skipped[units[place]] = Question(
                    units[place], stage, queue.offered(freeze.suggestions, place, names, stage)
                )
        return bool(self._skipped)

    def revisit(self, back: int) -> Question | None:
        earlier = verdicts.earlier(self.study, self.annotator, back)
        return Question(earlier.unit, earlier.stage, earlier.offered, earlier) if earlier else None

    def query(self, unit: int) -> Query:
        sentence, word = self._locate(unit)
        return sentence.query([word])

    def label_in_the_file(self, unit: int) -> str:
        """Only an audit shows it."""
        sentence, word = self._locate(unit)
        written = sentence.labels_in(self.task.labels.column)[word] if self.labelling.audit else ""
        return written and self.task.labels.read(written)

    def save(self, question: Question, label: str | None, seconds: float | None) -> Question | None:
        """Commit a label or a skip, and claim the next unit in the same transaction."""
        edit = bool(question.earlier)
        verdict = Verdict(question.unit, self.annotator, label, question.stage, edit, question.offered, seconds)
        if why := names.why_stopped(self.study, self.annotator):
            raise CpTuiError(why)
        with self.keeper.saving(verdict.unit, verdict):
            self.queue.submit(verdict)
            self._skipped.pop(verdict.unit, None)
            following = self.next()
        if not edit:
            self.judged += 1
            self._seconds += [] if seconds is None else [seconds]
        return following

    @property
    def prospect(self) -> Prospect:
        return prospect(self.study, self._seconds, len(self._skipped))

    @property
    def wants_a_step(self) -> bool:
        return queue.wants_a_step(self.study)

    def leave(self) -> None:
        with suppress(CpTuiError):  # What a process that has ended holds is free in any case.
            self.queue.leave()
