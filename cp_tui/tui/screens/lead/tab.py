"""What the lead's tabs share: starting a command as a job, showing how it goes, and cancelling it."""

import time
from collections.abc import Callable

from textual.content import Content

from cp_tui.errors import CpTuiError
from cp_tui.text.display import dotted
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import Desk
from cp_tui.tui.helper_process import HelperProcess
from cp_tui.tui.job import Job
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.readers import Help
from cp_tui.tui.text import bar, plain
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Panel

_BAR_CELLS = 20
_REST_FOR_EACH_SECOND = 10  # A figure that keeps itself up to date takes a tenth of one core at most.
LAST_KEYS = [
    key("x", "cancel", "cancel", "cancel the work that is under way"),
    key("tab", "next_tab(1)", "next tab", shown_as="tab"),
    key("?", "help", "help", "show the help"),
    key("q", "leave", "quit", "quit"),
    *(key(name, f"scroll('{name}')") for name in ("up", "down", "pageup", "pagedown")),
]


def progress_line(job: Job) -> Content:
    if not job.bar:
        return plain(f"{job.title}… {job.latest.partition(chr(10))[0]}", "dim")
    description, done, total = job.bar
    filled = Content.styled(bar(done / total, _BAR_CELLS), "$primary on $surface")
    return Content.assemble(filled, plain(f" {description}: {done:,} of {total:,}"))


class TabScreen(BaseScreen):
    """A subclass ends its bindings with LAST_KEYS."""

    about = ""  # for the help
    purposes: tuple[str, ...] = ()  # of the jobs that it starts
    text_advice = ""
    records = True  # Its letters start work, which stray text must not do.

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._news_seen: object = None

    @property
    def jobs_at_work(self) -> list[Job]:
        jobs = (self.desk.jobs.get(purpose) for purpose in self.purposes)
        return [job for job in jobs if job and job.is_running]

    def is_at_work(self, purpose: str) -> bool:
        return purpose in self.desk.jobs and self.desk.jobs[purpose].is_running

    def require_ended(self, *purposes: str) -> None:
        """A job counts until its result has been taken, which a new one in its place would lose."""
        for job in filter(None, map(self.desk.jobs.get, purposes)):
            raise CpTuiError(f"{job.title} is still under way.", "Try again when it ends, or cancel it with x.")

    def start(self, purpose: str, title: str, *arguments: str, may_use_a_gpu: bool = False) -> Job:
        job = self.desk.jobs[purpose] = Job(title, HelperProcess(*arguments, may_use_a_gpu=may_use_a_gpu))
        self.host.in_background(job.follow)
        return job

    def ended(self, purpose: str) -> Job | None:
        """A job that has ended is handed over once. Its error, or that it was cancelled, is told here."""
        job = self.desk.jobs.get(purpose)
        if not job or job.is_running:
            return None
        del self.desk.jobs[purpose]
        if job.was_cancelled:
            self.tell("Cancelled.")
        return job

    def has_rested_after(self, job: Job, least_seconds: float) -> bool:
        rest = max(least_seconds, _REST_FOR_EACH_SECOND * (job.ended_at - job.started_at))
        return time.monotonic() > job.ended_at + rest

    def catch_up(self) -> None:
        """Take the results of jobs that have ended, and start any that are due."""

    async def shown(self) -> None:
        await self.between_keys()

    async def between_keys(self) -> bool:
        if self.tab not in self.desk.tabs:
            await self.host.go_to_tab(self.desk.home or "")
            return True
        before = self._news()
        self.catch_up()
        news = (before, self._news())
        has_changed, self._news_seen = news != self._news_seen, news
        return has_changed

    def _news(self) -> list[tuple[int, int]]:
        return [(id(job), job.news) for job in self.desk.jobs.values()]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.jobs_at_work) if action == "cancel" else True

    def action_cancel(self) -> None:
        for job in self.jobs_at_work:
            job.cancel()

    def action_scroll(self, key: str) -> None:
        self.query(Panel).first().scroll_by_key(key)

    async def action_help(self) -> None:
        await self.host.open_screen(Help(self, "", self.about))

    async def ask_for_a_file(self, prompt: str, usual: str, then: Callable[[str], None]) -> None:
        from cp_tui.tui.screens.note import NoteScreen

        def take(name: str) -> None:
            if name:
                then(name)

        await self.host.open_screen(NoteScreen(usual, take, prompt, "write it"))

    def headline(self) -> Headline:
        return Headline(dotted(self.desk.study.path.name, self.desk.task.name))

    def redraw(self) -> None:
        super().redraw()
        for panel in self.query(Panel):
            panel.redraw()


class Backdrop(BaseScreen):
    """It stands under the tabs where there is no screen for answering."""

    def __init__(self, desk: Desk, first_tab: str) -> None:
        super().__init__()
        self._desk, self._first_tab = desk, first_tab

    def make_a_desk(self) -> Desk:
        return self._desk

    async def shown(self) -> None:
        await self.host.go_to_tab(self._first_tab)
