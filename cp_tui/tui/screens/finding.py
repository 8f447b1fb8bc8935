"""The list of what has been answered: searching it, filtering it, and opening an answer to change it."""

from dataclasses import dataclass
from typing import Protocol

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import DataTable, Tab, Tabs

from cp_tui.errors import CpTuiError
from cp_tui.study.answering.finding import DOUBTED, VIEWS, Chances, Entry, Finder, chance_of
from cp_tui.study.answering.sitting import Sitting
from cp_tui.text.display import abridged, dotted, printable
from cp_tui.text.query import BLANK
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess, about
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.text import chance
from cp_tui.tui.widgets.field import Field, FieldRow
from cp_tui.tui.widgets.heading import Headline

_LONGEST_QUERY, _WIDEST_ANSWER, _WIDEST_NAMES, _BEFORE_A_MATCH = 200, 22, 12, 15
_OTHER_ROWS = 10  # of the screen, with two for a message
_TIP = "Type some of the text. label:NAME and by:NAME narrow the list too."


class Opener(Protocol):
    async def __call__(self, entry: Entry, was_doubted: bool, comes_back: bool) -> None: ...


@dataclass
class Search:
    """It outlasts the screen, so that someone can work through a list."""

    text: str = ""
    view: str = VIEWS[0]
    cursor: int = 0
    top: int = 0
    chances: Chances | None = None


class FindScreen(BaseScreen):
    """The table holds only the rows that are in view, since each that a reviewer sees must be recorded first."""

    BINDINGS = [
        key("up", "step(-1)", "choose", shown_as="up down"),
        key("down", "step(1)"),
        key("pageup", "turn(-1)"),
        key("pagedown", "turn(1)"),
        key("enter", "open", "open", "open the chosen answer", "enter"),
        key("tab", "next_list(1)", "next list", shown_as="tab"),
        key("shift+tab", "next_list(-1)"),
        key("escape", "give_up", "close", shown_as="esc esc"),
    ]

    def __init__(self, sitting: Sitting, search: Search, open_entry: Opener, shows_names: bool) -> None:
        super().__init__()
        self._sitting, self._search, self._open_entry, self._shows_names = sitting, search, open_entry, shows_names
        self._finder = Finder([], sitting.task.labels)
        self._found: list[Entry] = []
        self._in_view: list[Entry] = []
        self._in_the_table: object = None
        self._helper: HelperProcess | None = None
        self._obstacle = ""  # why the list has no entries
        self._row = FieldRow("Find:", _LONGEST_QUERY)
        self._tabs = Tabs(*(Tab(view, id=view) for view in VIEWS), active=search.view)
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._tabs.can_focus = self._table.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield self._row
        yield self._tabs
        yield self._table

    @property
    def field(self) -> Field:
        return self._row.field

    @property
    def _room(self) -> int:
        return max(1, self.app.size.height - _OTHER_ROWS)

    def opened(self) -> None:
        self.field.reset(self._search.text)

    async def shown(self) -> None:
        self.tell(self.message or _TIP)
        self._finder = Finder(self._sitting.entries(), self._sitting.task.labels)
        self._find()

    def closed(self) -> None:
        if self._helper:
            self._helper.stop()

    async def type_key(self, key: str) -> None:
        await super().type_key(key)
        self._search.text, self._search.cursor = self.field.value, 0
        self.tell("" if self._search.text else _TIP)
        self._find()

    def _find(self) -> None:
        search = self._search
        self._obstacle = self._sitting.why_no_doubts if search.view == DOUBTED else ""
        if search.view == DOUBTED and not self._obstacle and search.chances is None:
            self._ask_the_model()
        self._found = [] if self._obstacle else self._finder.find(search.text, search.view, search.chances)
        self._look()

    def _look(self) -> None:
        """Keep the cursor in view, and record what is seen before it is drawn."""
        search, self._in_view = self._search, []
        search.cursor = max(0, min(search.cursor, len(self._found) - 1))
        top = max(0, min(max(search.top, search.cursor - self._room + 1), search.cursor))
        in_view = self._found[top : top + self._room]
        self._sitting.seeing(in_view)
        search.top, self._in_view = top, in_view

    def _ask_the_model(self) -> None:
        self._search.chances = self._sitting.stored_chances()
        if self._search.chances is None and not self._helper:
            self._helper = helper = HelperProcess("learn", "--doubts", *about(self._sitting.study, self._sitting.task))
            self.host.in_background(lambda: self._wait_for(helper))
        if self._search.chances is None:
            self._obstacle = "The model is checking each answer against all the others..."

    def _wait_for(self, helper: HelperProcess) -> None:
        try:
            self._search.chances = helper.answer(dict[str, dict[str, float]])
        except CpTuiError as error:
            self._obstacle = str(error)
        helper.wait()
        self._helper = None

    async def between_keys(self) -> bool:
        search, was = self._search, self._obstacle
        if search.view == DOUBTED and search.chances is not None and was != self._sitting.why_no_doubts:
            self._find()
        elif len(self._in_view) != len(self._found[search.top : search.top + self._room]):
            self._look()
            return True
        return was != self._obstacle

    async def action_step(self, rows: int) -> None:
        self._search.cursor += rows
        self._look()

    async def action_turn(self, pages: int) -> None:
        await self.action_step(pages * self._room)

    async def action_next_list(self, step: int) -> None:
        await self._use_list(VIEWS[(VIEWS.index(self._search.view) + step) % len(VIEWS)])

    async def _use_list(self, view: str) -> None:
        if view != self._search.view:
            self._search.view, self._search.cursor, self._search.chances = view, 0, None
            self._find()

    async def action_open(self) -> None:
        if self._found:
            await self._open(self._found[self._search.cursor])

    async def _open(self, entry: Entry) -> None:
        is_the_only_one = len(self._found) == 1
        await self._open_entry(entry, self._search.view == DOUBTED, comes_back=not is_the_only_one)
        if is_the_only_one:
            self._search.text = ""

    async def action_give_up(self) -> None:
        if self.field.is_second_press("escape"):
            self._search.text, self._search.view, self._search.cursor = "", VIEWS[0], 0
            await self.action_close()
        else:
            self.tell("Another Escape closes the list.")

    def what_a_click_does(self, meta: dict) -> str | None:
        return f"open_row({meta['row']})" if 0 <= meta.get("row", -1) < len(self._in_view) else None

    async def action_open_row(self, row: int) -> None:
        self._search.cursor = self._search.top + row
        await self._open(self._in_view[row])

    def on_tabs_tab_activated(self, activated: Tabs.TabActivated) -> None:
        self.host.in_turn(lambda: self._use_list(activated.tab.id or VIEWS[0]))

    def on_mouse_scroll_down(self) -> None:
        self.host.in_turn(lambda: self.action_step(3))

    def on_mouse_scroll_up(self) -> None:
        self.host.in_turn(lambda: self.action_step(-3))

    def headline(self) -> Headline:
        whose = "Everyone's answers" if self._shows_names else "Your answers"
        place = dotted(self._sitting.study.path.name, self._sitting.annotator)
        return Headline(place, f"{len(self._found):,} of {len(self._finder.entries):,}", promise=whose)

    def redraw(self) -> None:
        super().redraw()
        with self._tabs.prevent(Tabs.TabActivated):
            self._tabs.active = self._search.view
        content = (self._in_view, self._search.text, self._search.view, self._obstacle, self.app.size)
        if content != self._in_the_table:
            self._in_the_table = content
            self._fill_the_table()
        self._table.show_cursor = bool(self._in_view)
        self._table.move_cursor(row=self._search.cursor - self._search.top, scroll=False)

    def _fill_the_table(self) -> None:
        table, width = self._table, self.app.size.width
        table.clear(columns=True)
        if not self._in_view:
            table.add_column("", width=width - 2)
            table.add_row(Text(printable(self._obstacle or "Nothing here matches.")), height=None)
            return
        columns = self._columns()
        widths = {name: max(len(name), *(cell.cell_len for cell in cells)) for name, cells in columns.items()}
        widths["Text"] += width - sum(each + 2 for each in widths.values())
        for name in columns:
            table.add_column(name, width=widths[name])
        table.add_rows(zip(*columns.values(), strict=True))

    def _columns(self) -> dict[str, list[Text]]:
        entries, name_of, columns = self._in_view, self._sitting.task.labels.name_of, {}
        if self._search.view == DOUBTED:
            chances = (chance_of(each, self._search.chances or {}) or 0 for each in entries)
            columns["Chance"] = [Text(chance(each), justify="right") for each in chances]
        widest = max(_WIDEST_ANSWER, self.app.size.width // 4)
        columns["Answer"] = [Text(abridged(printable(each.in_words(name_of)), widest), "bold") for each in entries]
        if self._shows_names:
            names = (", ".join(opinion.annotator for opinion in each.opinions) for each in entries)
            columns["By"] = [Text(abridged(printable(each), _WIDEST_NAMES), "dim") for each in names]
        columns["Text"] = [self._text_of(each) for each in entries]
        return columns

    def _text_of(self, entry: Entry) -> Text:
        """It starts with any note, and then shortly before the first word that is searched for."""
        places = (entry.text.casefold().find(word.strip('"')) for word in self._search.text.casefold().split())
        start = next((place for place in places if place >= 0), 0) - _BEFORE_A_MATCH
        excerpt = f"...{entry.text[start : start + 300]}" if start > _BEFORE_A_MATCH else entry.text[:300]
        excerpt = excerpt.replace(BLANK, "___")
        note = f"[{printable(entry.notes[-1].text)}] " if entry.notes else ""
        return Text.assemble((note, "italic"), printable(excerpt), no_wrap=True, overflow="ellipsis")
