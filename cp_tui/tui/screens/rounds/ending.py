"""The end of the queue: what the judgments do to the sets, and how to go on."""

import shlex
from collections.abc import Callable, Sequence

import msgspec
from textual.content import Content

from cp_tui import paths
from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import GUARANTEES
from cp_tui.sets.recalibrating.results import HeldOut, Recalibration
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.rounds.sources import Source
from cp_tui.tasks import WORD
from cp_tui.text.display import counted, model_title
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess
from cp_tui.tui.screens.answering import AnswerScreen
from cp_tui.tui.screens.last import LastScreen
from cp_tui.tui.text import paragraphs


class Ending(LastScreen):
    BINDINGS = [
        key("up", "back_from_cloze"),
        key("up", "scroll('up')"),
        key("r", "reveal", "", "show the known answer to the item just saved"),
    ]
    caption = "The queue is finished"

    def __init__(self, beneath: AnswerScreen, sitting: RoundSitting, reveal: Callable[[], str]) -> None:
        super().__init__(beneath, "look for more items")
        self._sitting, self._reveal, self._is_the_leads = sitting, reveal, sitting.is_the_leads
        self._typical = [Judgment("", sitting.annotator, mode, "answered") for mode in sitting.modes_known()]
        self._helper: HelperProcess | None = None
        self._effect = "Working out what the judgments do to the sets..."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        modes = [each.mode for each in self._typical]
        if action in ("back", "find"):
            return not modes or not all(mode.is_experiment for mode in modes)
        return action != "back_from_cloze" or Mode.CLOZE in modes

    async def action_back_from_cloze(self) -> None:
        await self.action_back()

    def action_reveal(self) -> None:
        self.tell(self._reveal())

    def opened(self) -> None:
        why = self._sitting.why_stopped
        if why:
            self.caption, self._effect = "No more items", why
        elif self._sitting.study.settings.to_come.get(self._sitting.task.name):
            self.caption, self._effect = "More items are being prepared", "In a moment, press Enter to look for them."
        elif not self._is_the_leads:
            self._effect = "Your lab lead has the results."
        else:
            wanted: tuple[str, ...] = ("--confidence", str(float(self._sitting.task.confidence)), "--since-brown")
            item = self._sitting.judged_item(1)
            if item:
                wanted += ("--source", Source(item.source).name)
            self._helper = helper = HelperProcess(
                self._sitting.study, self._sitting.task, "recalibrate", "--dry-run", "--json", *wanted
            )
            self.host.in_background(lambda: self._read_effect(helper))

    def closed(self) -> None:
        if self._helper:
            self._helper.stop()

    def _read_effect(self, helper: HelperProcess) -> None:
        try:
            self._effect = _describe(msgspec.convert(helper.answer(dict)["result"], Recalibration), self._sitting.task.labels.noun)
        except CpTuiError as error:
            self._effect = str(error)

    def body(self, width: int) -> Sequence[Content]:
        sitting = self._sitting
        thanks = f"Thank you. You have judged {counted(sitting.judged, 'item')}, and every answer is saved."
        if not self._is_the_leads:
            return paragraphs(f"{thanks}\n\n{self._effect}", width)
        steps = [
            "cp-tui recalibrate --target NAME   gives the screen the sets that you need:",
            *(
                f"  {each.name:<11} {each.serves}{'' if any(map(each.counts, self._typical)) else ' (another mode)'}"
                for each in GUARANTEES.values()
                if each.from_judgments
            ),
            "cp-tui compare-models              puts the models side by side",
            "cp-tui prepare                     adds another round of items",
        ]
        flags = []
        if sitting.study.path != paths.default_study().resolve():
            flags += ["--study", str(sitting.study.path)]
        if sitting.task is not WORD:
            flags += ["--task", sitting.task.name]
        if flags:
            steps.append(f"Give each of them {shlex.join(flags)}")
        return paragraphs("\n".join([thanks, "", self._effect, "", "# How to go on", *steps]), width)


def _figures(held_out: HeldOut | None, noun: str) -> str:
    if not held_out or held_out.coverage is None:
        return "-"
    size = "?" if held_out.mean_size is None else f"{held_out.mean_size:,.1f} {noun}s"
    if held_out.everything:
        size = "everything"
    return f"{size}, {held_out.coverage:.0%} covered"


def _describe(result: Recalibration, noun: str) -> str:
    lines = [f"# What the judgments do to the {result.rows[0].confidence:.0%} sets", f"{'':12}{'Before':31}After"]
    for row in result.rows:
        lines.append(f"{model_title(row.model):<11} {_figures(row.before, noun):<30} {_figures(row.after, noun)}")
    meaning = f"Mean sizes on {counted(result.test_items, 'held-out item')}. Covered: the set holds {result.claim}."
    shares = [row.after.covered_by_original for row in result.rows if row.after.covered_by_original]
    if shares:
        meaning += f" Up to {max(shares):.0%} are covered only by an original that nobody judged."
    if result.provisional:
        meaning += " Provisional, until the round is finished."
    return "\n".join([*lines, meaning])
