"""Trying a sentence of one's own. Nothing here is stored, so it can never enter a guarantee."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.sets.fill import in_words
from cp_tui.sets.fill.results import Filled
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import counted, model_title
from cp_tui.text.slurs import masked
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess, about
from cp_tui.tui.screens.readers import SCROLL_KEYS, Reader
from cp_tui.tui.screens.rounds.promise import ShownLevel
from cp_tui.tui.text import paragraphs
from cp_tui.tui.widgets.field import Field, FieldRow

_LISTED = 40


class TryScreen(Reader):
    BINDINGS = [
        key("enter", "predict", "predict", shown_as="enter"),
        key("ctrl+u", "clear", "clear", shown_as="ctrl+u"),
        key("escape", "give_up", "back", shown_as="esc"),
        *SCROLL_KEYS,
    ]
    caption = "Try a text of your own"

    def __init__(self, sitting: RoundSitting, level: ShownLevel) -> None:
        super().__init__()
        self._noun, self._level = sitting.task.labels.noun, level
        self._row = FieldRow("Text:", limits.SENTENCE_CHARACTERS)
        self._helper = HelperProcess("fill-server", *about(sitting.study, sitting.task))
        self._is_waiting, self._show_slurs = False, sitting.settings.show_slurs
        self._asked = ""
        self._reply = f"{sitting.task.scope.tip} Your text is not recorded, and counts towards nothing."

    def compose_body(self) -> ComposeResult:
        yield self._row
        yield from super().compose_body()

    @property
    def field(self) -> Field:
        return self._row.field

    def closed(self) -> None:
        self._helper.stop()

    def action_clear(self) -> None:
        self.field.reset()

    async def action_give_up(self) -> None:
        if self.field.value == self._asked or self.field.lets_go(self.tell):
            await self.action_close()

    def action_predict(self) -> None:
        if self.field.value.strip() and not self._is_waiting:
            self._is_waiting, self._asked = True, self.field.value
            self.tell("Asking the models. The first answer takes some seconds.")
            request = {"text": self._asked, "confidence": str(float(self._level.value))}
            self.host.in_background(lambda: self._ask(request))

    def _ask(self, request: dict[str, str]) -> None:
        try:
            self._reply = self._describe(self._helper.answer(Filled, request))
            self.tell("")
        except CpTuiError as error:
            self.tell(str(error), failed=True)
        self._is_waiting = False

    def _describe(self, answer: Filled) -> str:
        lines = in_words.claims(answer)
        for number, blank in enumerate(answer.blanks, start=1):
            caution = in_words.caution(blank, answer)
            which = f"{blank.word or f'Blank {number}'}{caution}: {blank.around}"
            lines += ["", f"# {which if blank.around else f'The text{caution}'}"]
            lines += [f"Assumed that {blank.assumed}."] if blank.assumed else []
            for name, found in blank.sets.items():
                size = "everything" if found.size is None else counted(found.size, self._noun)
                labels = [member.label for member in found.labels[:_LISTED]]
                members = labels if self._show_slurs else list(map(masked, labels))
                if len(found.labels) > _LISTED:
                    members.append("...")
                lines.append(f"{model_title(name)}, {size}: {found.reason or ', '.join(members)}")
                lines += [f"Likeliest: {found.likeliest.label}"] if found.likeliest and not members else []
        return "\n".join(lines)

    def body(self, width: int) -> Sequence[Content]:
        return paragraphs(self._reply, width)
