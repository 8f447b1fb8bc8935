"""The items behind a figure. Each that comes into view is recorded first, since it shows the item's answers."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Tab, Tabs

from cp_tui.render import formatting
from cp_tui.sets.comparing import notable
from cp_tui.sets.comparing.results import StudyComparison
from cp_tui.study.judgments import exposures
from cp_tui.text.display import dotted, model_title
from cp_tui.text.query import BLANK
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import Desk
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.text import BLANK_LINE, fit, hanging, plain, wrapped
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel, clickable
from cp_tui.tui.widgets.passage import ASKED
from cp_tui.tui.widgets.report import coloured

_TABS = {"missed": "missed", "disagree": "models disagree", "rejected": "best rejected", "everything": "everything"}
_SHOWN_BLANK, _BEFORE_THE_BLANK = "______", 30


def _sentence(text: str) -> Content:
    return plain(text.replace(BLANK, _SHOWN_BLANK)).highlight_regex(_SHOWN_BLANK, style=ASKED)


class BrowseScreen(BaseScreen):
    """The list has only the items' texts. An item's answers are shown, and recorded, when it is chosen."""

    BINDINGS = [
        key("down", "step(1)", "choose", shown_as="up down"),
        key("up", "step(-1)"),
        key("pagedown", "step(10)"),
        key("pageup", "step(-10)"),
        key("tab,right", "next_list(1)", "next list", shown_as="tab"),
        key("shift+tab,left", "next_list(-1)"),
        key("escape,b,q", "close", "close", shown_as="esc"),
    ]

    def __init__(self, desk: Desk, comparison: StudyComparison, target: str, level: float) -> None:
        super().__init__()
        self._desk, self._comparison, self._target, self._level = desk, comparison, target, level
        self._lists = {name: notable.items_for(comparison, name, target, level) for name in notable.LISTS}
        self._list = next((name for name, found in self._lists.items() if found), "missed")
        self._cursor: int | None = None
        self._tabs = Tabs(*(Tab(f"{_TABS[name]} ({len(it):,})", id=name) for name, it in self._lists.items()))
        self._tabs.can_focus = False
        self._panels = [Panel(self._draw_the_list), Panel(self._draw_the_item, "item")]
        self.tell("After you choose an item here, a change to your answer to it does not count.")

    def compose_body(self) -> ComposeResult:
        yield self._tabs
        yield Vertical(*self._panels, id="body")

    @property
    def _found(self) -> list[notable.Notable]:
        return self._lists[self._list]

    def action_step(self, rows: int) -> None:
        if self._found:
            self.action_choose(0 if self._cursor is None else max(0, min(self._cursor + rows, len(self._found) - 1)))

    def action_choose(self, number: int) -> None:
        exposures.record(self._desk.study, self._desk.person, [self._found[number].item.uid], exposures.ORIGINAL)
        self._cursor = number

    def action_next_list(self, step: int) -> None:
        names = list(self._lists)
        self._list, self._cursor = names[(names.index(self._list) + step) % len(names)], None

    def on_tabs_tab_activated(self, activated: Tabs.TabActivated) -> None:
        async def use() -> None:
            if activated.tab.id == self._tabs.active != self._list:
                self._list, self._cursor = self._tabs.active, None

        self.host.in_turn(use)

    def headline(self) -> Headline:
        sets = f"{formatting.level(self._level)} sets for the target {self._target}"
        return Headline(dotted(self._desk.study.path.name, "the items behind the figures"), promise=sets)

    def redraw(self) -> None:
        super().redraw()
        with self._tabs.prevent(Tabs.TabActivated):
            self._tabs.active = self._list
        for panel in self._panels:
            panel.redraw()

    def _draw_the_list(self, width: int, height: int) -> Drawn:
        top, lines = max(0, (self._cursor or 0) - height + 1), []
        for number, (item, _) in list(enumerate(self._found))[top : top + height]:
            start = item.text.rfind(" ", 0, max(0, item.text.find(BLANK) - _BEFORE_THE_BLANK)) + 1
            mark = plain("> " if number == self._cursor else "  ", "bold $accent")
            line = fit(Content.assemble(mark, "…" if start else "", _sentence(item.text[start:])), width)
            lines.append(
                clickable(line.stylize_before("on $row") if number == self._cursor else line, f"choose({number})")
            )
        place = "" if self._cursor is None else f"{self._cursor + 1:,} of {len(self._found):,}"
        return Drawn(lines or [plain("There is none.", "dim")], plain(notable.LISTS[self._list]), plain(place, "dim"))

    def _draw_the_item(self, width: int, _height: int) -> Drawn:
        if self._cursor is None:
            return Drawn([plain("The down arrow chooses the first." if self._found else "", "dim")], plain("The item"))
        item, why = self._found[self._cursor]
        best = ", ".join(f"{model_title(name)}: {found.best}" for name, found in item.models.items())
        facts = {"Known": item.known, "Accepted": ", ".join(item.accepted), "Best": best}
        about = wrapped(plain(why, "bold"), width)
        for name, words in facts.items():
            about += hanging(plain(f"{name:<10}", "dim"), plain(words), width) if words else []
        lines = [*wrapped(_sentence(item.text), width), BLANK_LINE, *coloured(about, item.models)]
        return Drawn(lines, plain(f"Item {item.uid[:8]}"))
