"""The end of the queue: what the judgments do to the sets, and how to go on."""

from collections.abc import Callable, Sequence

from textual.content import Content

from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds import models, queue
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.rounds.sources import Source
from cp_tui.text.display import counted
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess, about
from cp_tui.tui.job import Job
from cp_tui.tui.screens.answering import AnswerScreen
from cp_tui.tui.screens.last import LastScreen
from cp_tui.tui.screens.lead.new_round import NewRound
from cp_tui.tui.text import paragraphs
from cp_tui.tui.widgets.report import coloured, prose, spaced, table_lines

_HOW_TO_GO_ON = """\
# How to go on
Tab leads to Results, where you can store that calibration and compare the models. n starts another round."""


class Ending(LastScreen):
    BINDINGS = [
        key("up", "back_from_cloze"),
        key("up", "scroll('up')"),
        key("r", "reveal", "", "show the known answer to the item just saved"),
        key("n", "another_round", "another round", "prepare another round"),
    ]
    caption = "The queue is finished"

    def __init__(self, beneath: AnswerScreen, sitting: RoundSitting, reveal: Callable[[], str]) -> None:
        super().__init__(beneath, "look for more items")
        self._sitting, self._reveal, self._modes = sitting, reveal, sitting.modes_known()
        self._job: Job | None = None
        self._remark, self._awaits_items = "", False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("back", "find"):
            return not self._modes or not all(mode.is_experiment for mode in self._modes)
        if action == "another_round":
            return bool(self.host.tabs_of(self)) and not self._awaits_items
        return action != "back_from_cloze" or Mode.CLOZE in self._modes

    async def action_back_from_cloze(self) -> None:
        await self.action_back()

    def action_reveal(self) -> None:
        self.tell(self._reveal())

    async def action_another_round(self) -> None:
        await self.host.open_screen(NewRound(self._sitting.study, self._sitting.task))

    def opened(self) -> None:
        study, task, why = self._sitting.study, self._sitting.task, self._sitting.why_stopped
        if why:
            self.caption, self._remark = "No more items", why
        elif study.settings.to_come.get(task.name):
            self.caption, self._remark = "More items are being prepared", "This page will say when they are ready."
            self._awaits_items = True
        elif not self.host.tabs_of(self):
            self._remark = "Your lab lead has the results."
        else:
            item = self._sitting.judged_item(1)
            source = ["--source", Source(item.source).name] if item else []
            helper = HelperProcess("recalibrate", "--dry-run", "--since-brown", *source, *about(study, task))
            self._job = Job("Working out what the judgments do to the sets", helper)
            self.host.in_background(self._job.follow)

    async def between_keys(self) -> bool:
        sitting = self._sitting
        if not self._awaits_items or not queue.has_more_for(sitting.study, sitting.task, sitting.annotator):
            return await super().between_keys()
        self.caption, self._remark, self._awaits_items = "More items are ready", "Press Enter to go on.", False
        self.tell("")
        return True

    def closed(self) -> None:
        if self._job:
            self._job.cancel()

    def body(self, width: int) -> Sequence[Content]:
        thanks = f"Thank you. You have judged {counted(self._sitting.judged, 'item')}, and every answer is saved."
        if not self._job:
            return paragraphs(f"{thanks}\n\n{self._remark}", width)
        return spaced([prose([thanks], width), self._effect(self._job, width), paragraphs(_HOW_TO_GO_ON, width)])

    def _effect(self, job: Job, width: int) -> list[Content]:
        if not job.report:
            return prose([job.error or f"{job.title}..."], width)
        table = job.report.shown_sections(details=False)[0].tables[0]
        lines = spaced([prose(job.report.verdict, width), table_lines(table, width)])
        names = models.current(self._sitting.study, self._sitting.task)
        return [*paragraphs("# What the judgments do to the sets", width), *coloured(lines, names)]
