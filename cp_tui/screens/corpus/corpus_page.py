"""The answer page of a labelling, which explains each stage and keeps the learner running."""

from rich.text import Text

from cp_tui import levels
from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING
from cp_tui.screens.answering.answer_page import AnswerPage
from cp_tui.screens.answering.guidance import Introduction
from cp_tui.screens.corpus.corpus_view import CorpusView, in_brief
from cp_tui.screens.corpus.learner_process import LearnerProcess
from cp_tui.screens.parts.drawing import dotted, paragraphs, spread
from cp_tui.screens.parts.keys import Key
from cp_tui.screens.parts.page import Page
from cp_tui.study.labelling.sitting import CorpusDraft, CorpusSitting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.text.display import duration

_JOB = """\
# What to judge
{reading} Press the digit of the {noun} that fits it best. That saves at once, and u goes back. If none of those \
listed fits, press t and type its name or a word of its description. Go by your own reading, whichever comes first."""
_STAGES = {
    LEARNING: "Learning. You see the {units} that the model doubts most, and it adapts to your answers.",
    SAMPLING: "Sampling. You see random {units}, which measure how often the model is still wrong. Most are easy. "
    "The {noun}s are in a fixed order with no probabilities, so the first is no longer the likeliest. "
    "A skip counts as an error.",
    CHECKING: "Checking. You see the last doubtful {units}, with {first} {noun} first. "
    "Each skip adds one to the bound on errors.",
}


class CorpusPage(AnswerPage[CorpusDraft]):
    sitting: CorpusSitting

    def __init__(self, sitting: CorpusSitting) -> None:
        self._learner, self._introduced = LearnerProcess(sitting), sitting.judged > 0
        self._job = _JOB.format(reading=sitting.task.scope.how_to_read, noun=sitting.task.labels.noun)
        super().__init__(sitting)
        self._explained = self._progress.stage

    def view_of(self, draft: CorpusDraft) -> CorpusView:
        return CorpusView(self.task, draft)

    def show(self, draft: CorpusDraft | None, back: int = 0) -> None:
        super().show(draft, back)
        self._progress = self.sitting.progress

    def _about(self, stage: str) -> str:
        first = "the file's" if self.sitting.labelling.audit else "the likeliest"
        return _STAGES[stage].format(first=first, units=f"{self.task.scope.noun}s", noun=self.task.labels.noun)

    def explanations(self) -> list[str]:
        return [self._job, "\n".join(["# The stages", *map(self._about, _STAGES)])]

    def page_before(self) -> Page | None:
        """A new stage's page also stops keys that were typed ahead, as the digits are about to mean something else."""
        stage, settings = self._progress.stage, self.sitting.settings
        if stage == FINISHED and not self.is_asking:
            from cp_tui.screens.corpus.certificate_page import CertificatePage  # Its imports would slow the start.

            return CertificatePage(self, self.sitting)
        if not self._introduced:
            self._introduced = True
            return Introduction(
                self._job + ("" if stage == FINISHED else f"\n\n# The stage now\n{self._about(stage)}"), settings
            )
        if self.is_asking and not self.back and self._explained != self.view.draft.stage == stage:
            self._explained = stage
            left = (
                f"Left to judge in all: {self._progress.remaining_in_words}, or about {self._time_left} for one person."
            )
            return Introduction(f"{self._about(stage)}\n\n{left}", settings, "A new stage")
        return None

    def own_keys(self) -> list[Key]:
        return [Key(["enter"], self._learner.try_again, "enter try again", works=bool(self._learner.fault))]

    def between_keys(self) -> bool:
        self._learner.start_if_wanted(self.host)
        if self.is_asking:
            return False
        self.go_to(0)
        self.open_any_page_before()
        return True

    def closed(self) -> None:
        self._learner.stop()

    def receipt(self, draft: CorpusDraft, answer: Answer) -> str:
        return f"{super().receipt(draft, answer)}{':' if answer.is_skip else ' for'} {in_brief(draft.query)}"

    @property
    def _time_left(self) -> str:
        return duration(self._progress.minutes(self.sitting.recent_seconds))

    def heading(self, width: int) -> list[Text]:
        sitting, ahead = self.sitting, self._progress
        state = dotted(ahead.stage, f"{ahead.remaining_in_words} left", ahead.remaining and f"about {self._time_left}")
        done = dotted(f"you have answered {sitting.judged:,}", self.back and f"{self.back:,} back")
        return [
            spread(dotted("cp-tui", sitting.study.path.name, sitting.annotator), state, width, "bold reverse"),
            spread(done, f"goal: at most {levels.percent(sitting.labelling.error)} wrong", width, "dim"),
        ]

    def interlude(self, width: int) -> list[Text]:
        noun = self.sitting.labelling.noun
        if self._learner.fault:
            text = f"The next {noun}s could not be chosen. {self._learner.fault}"
        elif self._progress.stage == LEARNING:
            text = f"Learning from the answers so far. The next {noun}s will appear here in a moment."
        else:
            text = f"A colleague has the last {noun}s of this stage. Any that they leave for a minute will appear here."
        return paragraphs(f"\n\n{text}", width)
