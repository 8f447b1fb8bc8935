"""What the Results tab does for a round and a labelling alike: keeping its figures fresh, and writing files."""

from pathlib import Path

from cp_tui.study import leading
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import RESULTS, Desk
from cp_tui.tui.helper_process import about
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.tab import TabScreen

FIGURES, WRITING = "figures", "writing"
_LEAST_SECONDS = 20  # between two updates while it stays in front
FILE_KEYS = [
    key("e", "export", "export", "export the answers to a file"),
    key("w", "write_report", "report", "write the report, as a web page"),
]


class Figures:
    """The job that gave the figures on show. It outlasts the screen, so that they are there at once next time."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self.made_from: object = None


class ResultsScreen(TabScreen):
    tab = RESULTS

    def __init__(self, desk: Desk, figures: Figures) -> None:
        super().__init__(desk)
        self.figures = figures
        self._is_new = True

    @property
    def about_the_study(self) -> list[str]:
        return about(self.desk.study, self.desk.task)

    def command_for_the_figures(self) -> list[str]:
        raise NotImplementedError

    def command_for_an_export(self, file: str) -> list[str]:
        raise NotImplementedError

    def usual_export(self) -> str:
        raise NotImplementedError

    def take_the_figures(self, job: Job) -> None:
        """Called when new ones have come."""

    def catch_up(self) -> None:
        written = self.ended(WRITING)
        if written and not written.was_cancelled:
            self.tell(written.error or " ".join(written.said), failed=bool(written.error))
        job = self.ended(FIGURES)
        if job and job.was_cancelled:
            self.figures.made_from = None
            self.figures.job = self.figures.job or job
            self.figures.job.ended_at = float("inf")  # It is not started again until the tab is next opened.
        elif job:
            self.figures.job = job
            if job.has_succeeded:
                self.take_the_figures(job)
        self._update_if_due()

    def _update_if_due(self) -> None:
        last = self.figures.job
        is_time = self._is_new or not last or self.has_rested_after(last, _LEAST_SECONDS)
        if is_time and not self.is_at_work(FIGURES):
            self._is_new = False
            evidence = leading.evidence(self.desk.study)
            if evidence != self.figures.made_from:
                self.figures.made_from = evidence
                self.start(FIGURES, "Working out the results", *self.command_for_the_figures())

    def update_now(self) -> None:
        self._is_new = True

    async def action_export(self) -> None:
        def export(name: str) -> None:
            self.start(WRITING, "Exporting", *self.command_for_an_export(_in_full(name)))

        self.require_ended(WRITING)
        await self.ask_for_a_file("Export to:", self.usual_export(), export)

    async def action_write_report(self) -> None:
        def write(name: str) -> None:
            labelled = ["--labelled"] if self.desk.of_a_labelling else []
            command = ["compare-models", "--html", _in_full(name), *labelled, *self.about_the_study]
            self.start(WRITING, "Writing the report", *command)

        self.require_ended(WRITING)
        await self.ask_for_a_file("Write the report to:", f"{self.desk.study.path.stem}-report.html", write)


def _in_full(name: str) -> str:
    """So that the message says where the file is, and no name is read as an option."""
    return str(Path(name).expanduser().absolute())
