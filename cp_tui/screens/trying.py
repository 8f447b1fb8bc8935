"""Trying a sentence of one's own. Nothing here is stored, so it can never enter a guarantee."""

from typing import Any

from rich.text import Text

from cp_tui import levels, limits
from cp_tui.errors import CpTuiError
from cp_tui.screens.drawing import paragraphs
from cp_tui.screens.editor import Editor
from cp_tui.screens.helper_process import HelperProcess
from cp_tui.screens.page import Reader
from cp_tui.screens.sets import Level
from cp_tui.study.sitting import Sitting
from cp_tui.text.display import counted, model_title

_LISTED = 40


class TryPage(Reader):
    title = "Try a sentence of your own"
    keys = "enter predict  ctrl+u clear  esc back"

    def __init__(self, sitting: Sitting, level: Level) -> None:
        self._task, self._level = sitting.task, level
        self._editor = Editor(limits.SENTENCE_CHARACTERS)
        self._helper = HelperProcess(sitting, "fill-server")
        self._waiting = False
        how = "Write ___ for each blank." if self._task.masked else "Mark a word like [[this]]."
        self._result = f"{how} Your sentence is not recorded, and counts towards nothing."

    @property
    def typing(self) -> bool:
        return True

    def closed(self) -> None:
        self._helper.stop()

    def press(self, key: str) -> None:
        if key == "escape":
            self.host.close_page()
        elif key == "enter" and self._editor.text.strip() and not self._waiting:
            self._waiting = True
            self.tell("Asking the models. The first answer takes some seconds.")
            request = {"text": self._editor.text, "confidence": str(float(self._level.value))}
            self.host.in_background(lambda: self._ask(request))
        elif not self.scroll(key):
            self._editor.press(key)

    def _ask(self, request: dict[str, str]) -> None:
        try:
            answer = self._helper.answer(request)
            if "error" in answer:
                raise CpTuiError(answer["error"])
            self._result = self._describe(answer)
            self.tell("")
        except CpTuiError as error:
            self.tell(str(error), failed=True)
        self._waiting = False

    def _describe(self, answer: dict[str, Any]) -> str:
        level = levels.percent(levels.parse(answer["confidence"]))
        lines = [f"{level} sets for {answer['claim']}, on text like the calibration's."]
        for number, blank in enumerate(answer["blanks"], start=1):
            lines += [
                "",
                f"# {blank.get('word') or f'Blank {number}'}{'' if blank['guaranteed'] else ' (no guarantee)'}",
            ]
            for name, found in blank["sets"].items():
                size = "everything" if found["size"] is None else counted(found["size"], self._task.noun)
                members = [member["label"] for member in found["labels"]]
                listed = ", ".join(members[:_LISTED]) + (", ..." if len(members) > _LISTED else "")
                lines.append(f"{model_title(name)}, {size}: {listed or found['reason']}")
        return "\n".join(lines)

    def body(self, width: int) -> list[Text]:
        return [Text(), self._editor.draw(" Sentence:", width), Text(), *paragraphs(self._result, width)]
