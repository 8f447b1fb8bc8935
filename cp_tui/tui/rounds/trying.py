"""Trying a sentence of one's own. Nothing here is stored, so it can never enter a guarantee."""

from rich.text import Text

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.sets.fill import in_words
from cp_tui.sets.fill.results import Filled
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import counted, model_title
from cp_tui.text.slurs import masked
from cp_tui.tui.parts.drawing import paragraphs
from cp_tui.tui.parts.editor import Editor
from cp_tui.tui.parts.helper_process import HelperProcess
from cp_tui.tui.parts.keys import Key
from cp_tui.tui.parts.page import Reader
from cp_tui.tui.rounds.sets import ShownLevel

_LISTED = 40


class TryPage(Reader):
    title = "Try a text of your own"
    typing = True

    def __init__(self, sitting: RoundSitting, level: ShownLevel) -> None:
        self._task, self._level = sitting.task, level
        self._editor = Editor(limits.SENTENCE_CHARACTERS)
        self._helper = HelperProcess(sitting.study, sitting.task, "fill-server")
        self._waiting, self._show_slurs = False, sitting.settings.show_slurs
        self._asked = ""
        self._result = f"{self._task.scope.tip} Your text is not recorded, and counts towards nothing."

    def closed(self) -> None:
        self._helper.stop()

    def keys(self) -> list[Key]:
        return [
            Key(["enter"], self._predict, "enter predict"),
            Key(["ctrl+u"], self.edit, "ctrl+u clear"),
            Key(["escape"], self._leave, "esc back"),
            self.scroll_keys(),
        ]

    def _leave(self, name: str) -> None:
        if self._editor.text == self._asked or self._editor.lets_go(self.tell):
            self.close(name)

    def edit(self, name: str) -> None:
        self._editor.press(name)

    def _predict(self, _name: str) -> None:
        if self._editor.text.strip() and not self._waiting:
            self._waiting, self._asked = True, self._editor.text
            self.tell("Asking the models. The first answer takes some seconds.")
            request = {"text": self._editor.text, "confidence": str(float(self._level.value))}
            self.host.in_background(lambda: self._ask(request))

    def _ask(self, request: dict[str, str]) -> None:
        try:
            self._result = self._describe(self._helper.answer(Filled, request))
            self.tell("")
        except CpTuiError as error:
            self.tell(str(error), failed=True)
        self._waiting = False

    def _describe(self, answer: Filled) -> str:
        lines = in_words.claims(answer)
        for number, blank in enumerate(answer.blanks, start=1):
            caution = in_words.caution(blank, answer)
            which = f"{blank.word or f'Blank {number}'}{caution}: {blank.around}"
            lines += ["", f"# {which if blank.around else f'The text{caution}'}"]
            lines += [f"Assumed that {blank.assumed}."] if blank.assumed else []
            for name, found in blank.sets.items():
                size = "everything" if found.size is None else counted(found.size, self._task.labels.noun)
                labels = [member.label for member in found.labels[:_LISTED]]
                members = labels if self._show_slurs else list(map(masked, labels))
                if len(found.labels) > _LISTED:
                    members.append("...")
                lines.append(f"{model_title(name)}, {size}: {found.reason or ', '.join(members)}")
                lines += [f"Likeliest: {found.likeliest.label}"] if found.likeliest and not members else []
        return "\n".join(lines)

    def body(self, width: int) -> list[Text]:
        return [Text(), self._editor.draw(" Text:", width), Text(), *paragraphs(self._result, width)]
