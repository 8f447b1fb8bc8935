"""The first page of a first run. It explains the task while another process prepares the first items."""

import time
from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from cp_tui.errors import CpTuiError
from cp_tui.sittings.first_run import FirstRun
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import dotted
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.tab import progress_line
from cp_tui.tui.screens.readers import SCROLL_KEYS, Reader
from cp_tui.tui.screens.rounds import instructions
from cp_tui.tui.text import paragraphs, plain, spread
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel

_STEP_ENDING = "..."  # A message that ends so announces some work. Any other is a remark, and stays in view.
_SECONDS_TO_NOTICE = 0.5  # that an item has appeared
_SECONDS_TO_TIDY = 2


class Welcome(Reader):
    BINDINGS = [
        key("enter", "start", "start", "start", "enter"),
        key("r", "try_again", "try again", "try again to prepare the items"),
        key("q", "leave", "quit", "quit"),
        *SCROLL_KEYS,
    ]
    caption = "Welcome to cp-tui"

    def __init__(self, first_run: FirstRun, open_the_round: Callable[[], RoundSitting]) -> None:
        super().__init__()
        self._first_run, self._open_the_round = first_run, open_the_round
        self._words = instructions.before_any_item(first_run.task, first_run.mode, first_run.shows_models)
        self._status = Panel(self._draw_the_status, "status")
        self._wants_to_start = False
        self._progress_shown = (0, 0)
        self.sitting: RoundSitting | None = None
        self.error = ""
        self._job = self._new_job()

    def _new_job(self) -> Job:
        return Job("Starting...", HelperProcess(*self._first_run.arguments, may_use_a_gpu=True))

    @property
    def _seconds(self) -> int:
        return int(time.monotonic() - self._job.started_at)

    def opened(self) -> None:
        self.host.in_background(self._job.follow)

    def closed(self) -> None:
        """The helper gets a moment to remove its scratch files."""
        self._job.cancel()
        deadline = time.monotonic() + _SECONDS_TO_TIDY
        while self._job.is_running and time.monotonic() < deadline:
            time.sleep(0.02)

    async def between_keys(self) -> bool:
        if self.sitting or self.error:
            return False
        if self._job.is_running:
            before, self._progress_shown = self._progress_shown, (self._job.news, self._seconds)
            return before != self._progress_shown
        self._take_the_outcome()
        if self.sitting and self._wants_to_start:
            await self.action_start()
            # The item comes unasked, so keys that are on their way were not meant for it.
            self.host.gate.interrupt(_SECONDS_TO_NOTICE)
        return True

    def _take_the_outcome(self) -> None:
        self.error = self._job.error
        if not self.error:
            try:
                self.sitting = self._open_the_round()
                self.host.attach(self.sitting.study)
            except CpTuiError as error:
                self.error = str(error)
        if self.error:
            self._wants_to_start = False
        self.tell("")

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "try_again":
            return bool(self._job.error and self.error)
        return action != "start" or not self.error

    async def action_start(self) -> None:
        if not self.sitting:
            self._wants_to_start = True
            self.tell("Your first item will appear as soon as it is ready.")
            return
        from cp_tui.tui.screens.rounds.round import RoundScreen  # Its imports would slow the start.

        await self.host.begin_again_with(RoundScreen(self.sitting, already_read=self._words))

    def action_try_again(self) -> None:
        self.error, self._job = "", self._new_job()
        self.opened()

    # Drawing

    def compose_body(self) -> ComposeResult:
        yield Container(self._panel, self._status, id="page")

    def body(self, width: int) -> Sequence[Content]:
        return paragraphs(self._words, width)

    def headline(self) -> Headline:
        return Headline(dotted(self._first_run.path.name))

    def redraw(self) -> None:
        super().redraw()
        self._status.update_classes({"-ready": bool(self.sitting), "-failed": bool(self.error)})
        self._status.redraw()

    def _draw_the_status(self, width: int, _height: int) -> Drawn:
        remarks = [said for said in self._job.said if not said.endswith(_STEP_ENDING)]
        lines = [line for remark in remarks for line in paragraphs(remark, width)]
        if self.error:
            return Drawn([*paragraphs(self.error, width), *lines], plain("The items could not be prepared"))
        if self.sitting:
            prompt = Content.assemble("Press ", ("Enter", "bold $accent"), " for your first item.")
            return Drawn([prompt, *lines], plain("Ready"))
        clock = plain(f"{self._seconds} s", "dim")
        return Drawn([spread(self._step(), clock, width), *lines], plain("Getting ready, which happens only once"))

    def _step(self) -> Content:
        job = self._job
        if job.bar:
            return progress_line(job)
        step = next((said for said in reversed(job.said) if said.endswith(_STEP_ENDING)), job.title)
        if job.latest and job.latest not in job.said:  # It says how far the step has come.
            return plain(f"{job.latest}: {step}")
        return plain(step)
