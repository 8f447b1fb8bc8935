"""The list of what has been answered: searching it, filtering it, and opening an answer to change it."""

from typing import TYPE_CHECKING, Protocol

from rich.text import Text

from cp_tui.errors import CpTuiError
from cp_tui.study.answering.finding import DOUBTED, VIEWS, Chances, Entry, Finder, chance_of
from cp_tui.study.answering.sitting import Sitting
from cp_tui.text.display import printable
from cp_tui.tui.parts.drawing import abridged, fit, paragraphs, probability, spread
from cp_tui.tui.parts.editor import Editor
from cp_tui.tui.parts.keys import ARROWS, PAGES, Key
from cp_tui.tui.parts.page import Page

if TYPE_CHECKING:
    from cp_tui.tui.parts.helper_process import HelperProcess

_LONGEST_QUERY, _WIDEST_ANSWER, _WIDEST_NAMES, _BEFORE_A_MATCH = 200, 22, 12, 15
_TIP = "Type some of the text. label:NAME and by:NAME narrow the list too."


class Opener(Protocol):
    def __call__(self, entry: Entry, was_doubted: bool, comes_back: bool) -> None: ...


class FindPage(Page):
    """It keeps its search while it is closed, so that someone can work through a list."""

    def __init__(self, sitting: Sitting, open_entry: Opener, shows_names: bool) -> None:
        self._sitting, self._open_entry, self._shows_names = sitting, open_entry, shows_names
        self._editor, self._view = Editor(_LONGEST_QUERY), VIEWS[0]
        self._cursor = self._top = 0
        self._room = 15
        self._chances: Chances | None = None
        self._helper: HelperProcess | None = None
        self._obstacle = ""  # why the view has no entries

    @property
    def typing(self) -> bool:
        return True

    def shown(self) -> None:
        self.tell(self.message or _TIP)
        self._finder = Finder(self._sitting.entries(), self._sitting.task.labels)
        self._search()

    def closed(self) -> None:
        self.tell("")
        if self._helper:
            self._helper.stop()

    def keys(self) -> list[Key]:
        return [
            Key((*ARROWS, *PAGES), self._move, "up down choose"),
            Key(["enter"], self._open, "enter open"),
            Key(["tab", "shift+tab"], self._next_view, "tab next list"),
            Key(["escape"], self._leave, "esc esc close"),
        ]

    def edit(self, name: str) -> None:
        self._editor.press(name)
        self.tell("" if self._editor.text else _TIP)
        self._cursor = 0
        self._search()

    def _search(self) -> None:
        self._obstacle = self._sitting.why_no_doubts if self._view == DOUBTED else ""
        if self._view == DOUBTED and not self._obstacle and self._chances is None:
            self._ask_the_model()
        self._found = [] if self._obstacle else self._finder.find(self._editor.text, self._view, self._chances)
        self._look()

    def _look(self) -> None:
        """Keep the cursor in view, and record what is seen before it is drawn."""
        self._cursor = max(0, min(self._cursor, len(self._found) - 1))
        top, self._visible = max(0, min(max(self._top, self._cursor - self._room + 1), self._cursor)), []
        self._sitting.seeing(visible := self._found[top : top + self._room])
        self._top, self._visible = top, visible

    def _ask_the_model(self) -> None:
        if (stored := self._sitting.stored_chances()) is not None:
            self._chances = stored
        elif not self._helper:
            from cp_tui.tui.parts.helper_process import HelperProcess  # Its imports would slow the start.

            self._helper = helper = HelperProcess(self._sitting.study, self._sitting.task, "learn", "--doubts")
            self.host.in_background(lambda: self._wait_for(helper))
        if self._chances is None:
            self._obstacle = "The model is checking each answer against all the others..."

    def _wait_for(self, helper: "HelperProcess") -> None:
        try:
            self._chances = helper.answer(dict[str, dict[str, float]])
        except CpTuiError as error:
            self._obstacle = str(error)
        helper.wait()
        self._helper = None

    def between_keys(self) -> bool:
        was = self._obstacle
        if self._view == DOUBTED and self._chances is not None and was != self._sitting.why_no_doubts:
            self._search()
        elif len(self._visible) != len(self._found[self._top : self._top + self._room]):
            self._look()
            return True
        return was != self._obstacle

    def _move(self, name: str) -> None:
        self._cursor += {"down": 1, "up": -1, "pagedown": self._room, "pageup": -self._room}[name]
        self._look()

    def _next_view(self, name: str) -> None:
        self._view = VIEWS[(VIEWS.index(self._view) + (1 if name == "tab" else -1)) % len(VIEWS)]
        self._cursor, self._chances = 0, None
        self._search()

    def _open(self, _name: str) -> None:
        if self._found:
            self._open_entry(self._found[self._cursor], self._view == DOUBTED, comes_back=len(self._found) > 1)
            if len(self._found) == 1:
                self._editor.clear()

    def _leave(self, name: str) -> None:
        if self._editor.is_second_press(name):
            self._editor.clear()
            self._view, self._cursor = VIEWS[0], 0
            self.close(name)
        else:
            self.tell("Another Escape closes the list.")

    def _excerpt(self, text: str) -> str:
        """It starts shortly before the first word that is searched for."""
        places = (text.casefold().find(word.strip('"')) for word in self._editor.text.casefold().split())
        start = next((place for place in places if place >= 0), 0) - _BEFORE_A_MATCH
        return f"...{text[start : start + 300]}" if start > _BEFORE_A_MATCH else text[:300]

    def _line(self, entry: Entry, is_chosen: bool, width: int) -> Text:
        said = printable(entry.in_words(self._sitting.task.labels.name_of))
        cells = [fit(Text(abridged(said, self._answer_width), "bold"), self._answer_width)]
        if self._view == DOUBTED:
            cells.insert(0, Text(f"{probability(chance_of(entry, self._chances or {}) or 0):>4}"))
        if self._shows_names:
            cells.append(
                fit(Text(printable(", ".join(each.annotator for each in entry.opinions)), "dim"), _WIDEST_NAMES)
            )
        note = f"[{printable(entry.notes[-1].text)}] " if entry.notes else ""
        cells.append(Text.assemble((note, "italic"), printable(self._excerpt(entry.text))))
        line = fit(Text(" > " if is_chosen else "   ") + Text("   ").join(cells), width - 1)
        line.stylize("reverse" if is_chosen else "")
        return line

    def draw(self, width: int, height: int) -> list[Text]:
        whose = "Everyone's answers" if self._shows_names else "Your answers"
        views = (Text(f"[{it}]", "bold") if it == self._view else Text(f" {it} ", "dim") for it in VIEWS)
        top = [
            spread(whose, f"{len(self._found):,} of {len(self._finder.entries):,}", width, "bold reverse"),
            Text("  ") + Text(" ").join(views),
            self._editor.draw("Find:", width),
            Text(),
        ]
        self._room, name_of = max(1, height - len(top) - 3), self._sitting.task.labels.name_of
        answers = (len(each.in_words(name_of)) for each in self._visible)
        self._answer_width = min(_WIDEST_ANSWER, max(answers, default=0))
        lines = [self._line(it, number == self._cursor, width) for number, it in enumerate(self._visible, self._top)]
        footer, empty = self.footer(width), paragraphs(self._obstacle or "Nothing here matches.", width)
        return [*top, *(lines or empty), *[Text()] * height][: height - len(footer)] + footer
