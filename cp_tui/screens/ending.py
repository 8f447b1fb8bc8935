"""The end of the queue: what the judgments do to the sets, and how to go on."""

import shlex
from collections.abc import Callable
from typing import Any

from rich.text import Text

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.screens.drawing import paragraphs
from cp_tui.screens.helper_process import HelperProcess
from cp_tui.screens.page import Reader
from cp_tui.study.sitting import Sitting
from cp_tui.text.display import counted, model_title


class Ending(Reader):
    title = "The queue is finished"
    keys = "u back  enter look for more items  q quit"

    def __init__(self, sitting: Sitting, receipt: str, delegate: Callable[[str], str | None]) -> None:
        self._sitting = sitting
        self._delegate = delegate
        self._helper: HelperProcess | None = None
        self._effect = "Working out what the judgments do to the sets..."
        self.tell(receipt)

    def shown(self) -> None:
        if self._sitting.settings["hide_models"]:
            self._effect = "This study keeps the models out of sight, so your lab lead has the results."
        else:
            wanted = ("--confidence", str(float(self._sitting.task.confidence)), "--since-brown")
            self._helper = helper = HelperProcess(self._sitting, "recalibrate", "--dry-run", "--json", *wanted)
            self.host.in_background(lambda: self._read_effect(helper))

    def closed(self) -> None:
        if self._helper:
            self._helper.stop()

    def _read_effect(self, helper: HelperProcess) -> None:
        try:
            self._effect = _describe(helper.answer(), self._sitting.task.noun)
        except CpTuiError as error:
            self._effect = str(error)

    def press(self, key: str) -> None:
        if key == "q":
            self.host.leave()
        elif key not in ("u", "r", "enter"):
            self.scroll(key)
        elif (message := self._delegate(key)) is None:
            self.host.close_page()
        else:
            self.tell(message)

    def body(self, width: int) -> list[Text]:
        sitting = self._sitting
        steps = [
            "cp-tui recalibrate       makes the screen use the new sets",
            "cp-tui compare-models    puts the models side by side",
            "cp-tui prepare           adds another round of items",
        ]
        flags = [] if sitting.study.path == paths.default_study().resolve() else ["--study", str(sitting.study.path)]
        flags += [] if sitting.task.name == "word" else ["--task", sitting.task.name]
        steps += [f"Give each of them {shlex.join(flags)}"] if flags else []
        thanks = f"Thank you. You have judged {counted(sitting.judged, 'item')}, and every answer is saved."
        return paragraphs("\n".join(["", thanks, "", self._effect, "", "# How to go on", *steps]), width)


def _describe(result: dict[str, Any], noun: str) -> str:
    def figures(side: dict[str, Any] | None) -> str:
        if not side or side["coverage"] is None:
            return "-"
        size = (
            "everything"
            if side["everything"]
            else "?"
            if side["mean_size"] is None
            else f"{side['mean_size']:,.1f} {noun}s"
        )
        return f"{size}, {side['coverage']:.0%} right"

    rows = result["rows"]
    lines = [f"# What the judgments do to the {rows[0]['confidence']:.0%} sets", f"{'':12}{'Before':31}After"]
    lines += [f"{model_title(row['model']):<11} {figures(row['before']):<30} {figures(row['after'])}" for row in rows]
    return "\n".join(
        [
            *lines,
            "",
            f"These are mean sizes on {counted(result['test_items'], 'held-out item')}. A set is right if it holds "
            f"{result['claim']}; that share is a lower bound, since only ten rows were judged."
            + (" The figures are provisional until the round is finished." if result["provisional"] else ""),
        ]
    )
