"""The screen of a labelling, which explains each stage and keeps the learner running."""

import time

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import LEARNING, PILOT, SAMPLING
from cp_tui.study.labelling.progress import LabellingState, Progress
from cp_tui.study.labelling.sitting import CorpusDraft, CorpusSitting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.text.display import dotted, duration
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.answering import ANSWER_KEYS, LAST_KEYS, AnswerScreen
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.corpus.learner_process import LearnerProcess
from cp_tui.tui.screens.corpus.view import CorpusView, in_brief
from cp_tui.tui.screens.readers import Introduction, Notice
from cp_tui.tui.widgets.heading import Headline

_STAGES = {
    PILOT: "The pilot. Everyone answers the same random {units}, which shows how far people agree.",
}
_TWO_OPINIONS = """\
# Two opinions
A colleague answers many of the same {units}, and a third person or a review decides where you differ. Nobody sees \
another's answer here. Please do not discuss a {unit} before you have both answered it."""
_AFTER_THE_PILOT = """\
Your lab lead may want to see how far people agree, and to mend the guidelines, before the real work. \
Press q to stop here, or enter to go on."""
_ANSWERS_BETWEEN_COUNTS = 20
_LOOK_SECONDS = 2  # An idle screen looks for work this often, and at once when the study changes.


class CorpusScreen(AnswerScreen[CorpusDraft]):
    BINDINGS = [*ANSWER_KEYS, key("enter", "try_again", "try again", shown_as="enter"), *LAST_KEYS]
    sitting: CorpusSitting

    def __init__(self, sitting: CorpusSitting) -> None:
        super().__init__(sitting)
        self._learner, self._introduced = LearnerProcess(sitting), sitting.judged > 0
        self._looked = (0, 0.0)  # the study's changes, and the time, when an idle screen last looked for work
        self._counted: tuple[int, Progress | None] = (0, None)
        self._reading = (sitting.share_read, "")  # how far the model has come, and why it has stopped
        self._tuning_fault, self._told_tuning_fault = "", ""  # the one that is on show, and the last that was told
        self._take_stock(self._first_draft)

    def opened(self) -> None:
        super().show(self._first_draft)
        self._explained = self._stage

    def list_view(self) -> CorpusView:
        return CorpusView(self.sitting)

    def show(self, draft: CorpusDraft | None, back: int = 0, keep_place: bool = False) -> None:
        super().show(draft, back, keep_place)
        self._take_stock(draft)

    def _take_stock(self, draft: CorpusDraft | None) -> None:
        self._progress, self._on_offer = self._blurred(self.sitting.progress), self.sitting.queue.on_offer
        self._goal = self.sitting.goal_on_screen
        self._why_stopped = "" if draft else self.sitting.why_stopped
        self._awaited = self.sitting.awaited if not draft and self.sitting.labelling.overlap > 1 else []

    def _blurred(self, now: Progress) -> Progress:
        """With two opinions, an exact count would tell someone whether their answer had matched a colleague's."""
        judged, (then, shown) = self.sitting.judged, self._counted
        is_recent = shown and shown.stage == now.stage and judged < then + _ANSWERS_BETWEEN_COUNTS
        if shown and is_recent and self.is_asking and self.sitting.labelling.overlap > 1 and now.stage != LEARNING:
            return shown._replace(asked=max(1, shown.asked - (judged - then)))
        self._counted = (judged, now)
        return now

    @property
    def _stage(self) -> str:
        return PILOT if self.is_asking and not self.back and self.view.draft.stage == PILOT else self._progress.stage

    def _worded(self, text: str) -> str:
        unit = self.sitting.labelling.noun
        return text.format(unit=unit, units=f"{unit}s", noun=self.sitting.labelling.kind.noun)

    def _about(self, stage: str) -> str:
        labelling = self.sitting.labelling
        stages = {**_STAGES, **labelling.goal.stages}
        if labelling.suggest and stage in (PILOT, SAMPLING):
            return self._worded(f"{stages[stage]} {labelling.kind.without_suggestions}")
        return self._worded(stages[stage])

    @property
    def _job(self) -> str:
        labelling = self.sitting.labelling
        about_suggestions = labelling.kind.about_suggestions if labelling.suggest else ""
        return f"# What to judge\n{labelling.kind.instructions} {about_suggestions}".rstrip()

    @property
    def _rules(self) -> list[str]:
        if self.sitting.labelling.overlap > 1:
            return [self._job, self._worded(_TWO_OPINIONS)]
        return [self._job]

    def explanations(self) -> list[str]:
        stages = [*_STAGES, *self.sitting.labelling.goal.stages]
        faults = [f"# Why fine-tuning failed\n{self._learner.tuning_fault}"] if self._learner.tuning_fault else []
        return [*self._rules, "\n".join(["# The stages", *map(self._about, stages)]), *faults]

    def job_in_brief(self) -> str:
        now = [] if self._stage == FINISHED else [f"# The stage now\n{self._about(self._stage)}"]
        return "\n\n".join([*self._rules, *now]).partition("\n")[2]

    def title_of_the_text(self) -> str:
        return "The sentence" if self.sitting.labelling.format.document == "sentence" else "The text"

    def _prices(self) -> list[str]:
        """`label --annotate` prints nothing first, so its welcome page tells the study's owner what the bound costs."""
        if not self.sitting.study.is_own or not self.sitting.is_unread:
            return []
        from cp_tui.labelling.status import prices  # Its imports would slow the start.

        ahead = prices.work_ahead(LabellingState(self.sitting.study), self.sitting.recent_seconds)
        if not ahead or not ahead.prices:
            return []
        figures = prices.in_a_sentence(ahead, float(self.sitting.labelling.error))
        return [" ".join(["# The work to expect\n" + figures, *prices.advice(ahead)])]

    def screen_before(self) -> BaseScreen | None:
        """A new stage's screen also stops keys typed ahead, as the digits may be about to mean something else."""
        stage, advice = self._stage, self.about_the_help
        if stage == FINISHED and not self.is_asking:
            from cp_tui.tui.screens.corpus.certificate import CertificateScreen  # Its imports would slow the start.

            return CertificateScreen(self, self.sitting)
        if not self._introduced:
            self._introduced, self._explained = True, stage
            now = [] if stage == FINISHED else [f"# The stage now\n{self._about(stage)}"]
            return Introduction("\n\n".join([*self._rules, *now, *self._prices()]), advice)
        terms = self.sitting.untold_terms()
        if terms:
            return Notice("\n\n".join([*terms, *self._rules]), "The study's terms have changed")
        if self.back or stage in (self._explained, FINISHED) or not (self.is_asking or self._explained == PILOT):
            return None
        if self.is_asking and self.view.draft.stage == self._explained:  # This unit was handed out before the change.
            return None
        before, self._explained = self._explained, stage
        self.host.gate.interrupt(pause=0)
        left = f"Answers left in all: {self._left}, or about {self._time_left} of one person's time."
        if before == PILOT:
            return Introduction(
                f"{_AFTER_THE_PILOT}\n\n{self._about(stage)}\n\n{left}", advice, "You have done the pilot"
            )
        return Introduction(f"{self._about(stage)}\n\n{left}", advice, "A new stage")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._learner.fault) if action == "try_again" else super().check_action(action, parameters)

    def action_try_again(self) -> None:
        self._learner.try_again()

    async def between_keys(self) -> bool:
        self._learner.start_if_wanted(self.host)
        if await super().between_keys() or self._follow_the_reading() or self._follow_the_tuning():
            return True
        changes, now = self.sitting.study.changes_by_others, time.monotonic()
        if self.is_asking or (changes == self._looked[0] and now < self._looked[1] + _LOOK_SECONDS and self._awaited):
            return False
        self._looked = (changes, now)
        if self.go_to(0):
            self.host.gate.interrupt(pause=0)  # A key that was pressed during the wait is no answer to this unit.
        await self.open_any_screen_before()
        return True

    def _follow_the_reading(self) -> bool:
        if self._reading[0] is None:
            return False
        now = (self.sitting.share_read, self._learner.fault)
        if now == self._reading:
            return False
        self._reading = now
        if now[1]:
            self.tell(f"The model could not read the table. {now[1]}")
        return True

    def _follow_the_tuning(self) -> bool:
        """A fault that comes back at every attempt, as missing weights do, takes the message line only once."""
        fault = self._learner.tuning_fault
        if fault == self._tuning_fault:
            return False
        self._tuning_fault = fault
        if fault and fault != self._told_tuning_fault:
            self._told_tuning_fault = fault
            self.tell(f"Fine-tuning failed, and will be tried again. You can go on. {fault}")
        return True

    def closed(self) -> None:
        self._learner.stop()

    def receipt(self, draft: CorpusDraft, answer: Answer) -> str:
        return f"{super().receipt(draft, answer)}{':' if answer.is_skip else ' for'} {in_brief(draft.query)}"

    @property
    def _time_left(self) -> str:
        return duration(self._progress.minutes(self.sitting.recent_seconds))

    @property
    def _left(self) -> str:
        _, least, most = self._progress.remaining
        return (
            f"{most:,}" if self._progress.is_exact else f"about {most:,}" if least == most else f"{least:,} to {most:,}"
        )

    def headline(self) -> Headline:
        sitting, stage = self.sitting, self._stage
        if stage == PILOT:
            state = dotted(stage, f"{len(sitting.pilot()):,} left for you")
        elif self._on_offer and self.is_asking and not self.back:
            state = dotted(f"skipped {sitting.labelling.noun}s", f"{self._on_offer:,} to look at")
        elif stage == FINISHED:
            state = stage
        else:
            state = dotted(stage, f"{self._left} left", f"about {self._time_left}")
        read = "" if self._reading[0] is None else f"model has read {min(self._reading[0], 0.99):.0%}"
        tuning = "fine-tuning failed" if self._learner.tuning_fault else ""
        done = dotted(f"you have answered {sitting.judged:,}", self.back and f"{self.back:,} back", read, tuning)
        place = dotted(sitting.study.path.name, sitting.annotator)
        share = sitting.judged / max(1, sitting.judged + self._progress.remaining.expected)
        return Headline(place, state, share, dotted(self._goal[0].upper() + self._goal[1:], done))

    def interlude(self) -> str:
        noun = self.sitting.labelling.noun
        if self._why_stopped:
            text = self._why_stopped
        elif self._learner.fault:
            text = f"The next {noun}s could not be chosen. {self._learner.fault}"
        elif self._awaited:
            waits = "\n".join(self._awaited)
            text = f"There is nothing that you may answer at present.\n\n{waits}\n\nAny more for you will appear here."
        elif self._progress.stage == LEARNING:
            text = f"Learning from the answers so far. The next {noun}s will appear here in a moment."
        else:
            text = f"A colleague has the last {noun}s of this stage. Any that they leave for a minute will appear here."
        return text
