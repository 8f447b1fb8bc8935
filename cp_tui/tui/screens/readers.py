"""Screens that are only read: introductions, notices, the help and the whole passage."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from cp_tui.study.answering.drafts import Draft
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.display import dotted
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.text import BLANK_LINE, hanging, paragraphs, plain
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets import passage
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel

NOTICE_SECONDS = 1.0  # the pause that shows that someone has noticed a change on screen
_KEY_COLUMN = 11
SCROLL_KEYS = [key(name, f"scroll('{name}')") for name in ("up", "down", "pageup", "pagedown")]


def guidelines_in(guidelines: str, width: int) -> list[Content]:
    if not guidelines:
        return []
    from cp_tui.tui.widgets import markdown  # Its imports would slow the start.

    return [*paragraphs("# Your lab's guidelines", width), *markdown.lines_of(guidelines, width), BLANK_LINE]


def every_label(labels: LabelSet, width: int, takes_letters: bool) -> list[Content]:
    return [*paragraphs(f"# The {labels.noun}s", width), *label_text.in_full(labels, labels.ids, width, takes_letters)]


class Reader(BaseScreen):
    """Text that scrolls, under a title."""

    caption = ""

    def __init__(self) -> None:
        super().__init__()
        self._panel = Panel(lambda width, _: Drawn(self.body(width), plain(self.caption)), "reading", True)

    def compose_body(self) -> ComposeResult:
        yield Container(self._panel, id="page")

    def body(self, width: int) -> Sequence[Content]:
        raise NotImplementedError

    def headline(self) -> Headline:
        return Headline(dotted(self.host.study.path.name))

    def redraw(self) -> None:
        super().redraw()
        self._panel.redraw()

    def action_scroll(self, key: str) -> None:
        self._panel.scroll_by_key(key)


class Introduction(Reader):
    BINDINGS = [key("enter", "close", "start", "start", "enter"), key("q", "leave", "quit", "quit"), *SCROLL_KEYS]

    def __init__(self, text: str, advice: str = "", caption: str = "Welcome to cp-tui") -> None:
        super().__init__()
        self._words, self.caption = text, caption
        self.tell(advice)

    def body(self, width: int) -> Sequence[Content]:
        return paragraphs(self._words, width)


class Notice(Reader):
    """News of a change that was made elsewhere. It comes unasked, so it must not take keys meant for an answer."""

    BINDINGS = [key("enter", "close", "go on", "go on", "enter"), *SCROLL_KEYS]

    def __init__(self, text: str, caption: str) -> None:
        super().__init__()
        self._words, self.caption = text, caption
        self.tell("Keys that you typed ahead were ignored. Pause, and then press enter.")

    async def shown(self) -> None:
        self.host.gate.interrupt(NOTICE_SECONDS)

    def body(self, width: int) -> Sequence[Content]:
        return paragraphs(self._words, width)


class ChangedLabels(Notice):
    def __init__(self, changes: list[str], labels: LabelSet, takes_letters: bool, keeps_work: bool) -> None:
        text = "\n".join(f"{words[0].upper()}{words[1:]}." for words in changes)
        if keeps_work:
            text += "\n\nYour unfinished answer is kept, apart from any label that was removed."
        super().__init__(text, "The labels have changed")
        self._labels, self._takes_letters = labels, takes_letters

    def body(self, width: int) -> Sequence[Content]:
        return [*super().body(width), BLANK_LINE, *every_label(self._labels, width, self._takes_letters)]


class Help(Reader):
    BINDINGS = [key("enter,escape,q,?", "close", "close", shown_as="enter"), key("space", "scroll('pagedown')")]
    BINDINGS += SCROLL_KEYS
    caption = "Help"

    def __init__(
        self,
        about: BaseScreen,
        guidelines: str,
        text: str,
        labels: LabelSet | None = None,
        takes_letters: bool = False,
        labels_first: bool = False,
    ) -> None:
        super().__init__()
        described = {each.binding.action: each.binding for each in reversed(about.active_bindings.values())}
        self._listed = [binding for binding in reversed(described.values()) if binding.tooltip]
        self._guidelines, self._words = guidelines, text
        self._labels, self._takes_letters, self._labels_first = labels, takes_letters, labels_first

    def body(self, width: int) -> Sequence[Content]:
        keys = list(paragraphs("# Keys", width))
        for binding in self._listed:
            shown = plain(self.app.get_key_display(binding).ljust(_KEY_COLUMN), "bold $accent")
            keys += hanging(shown, plain(binding.tooltip), width)
        parts = [keys, list(paragraphs(self._words, width))]
        if self._labels and self._labels.closed:
            parts.insert(0 if self._labels_first else len(parts), every_label(self._labels, width, self._takes_letters))
        return [*guidelines_in(self._guidelines, width), *(line for part in parts for line in (*part, BLANK_LINE))]


class WholePassage(Reader):
    BINDINGS = [key("c,enter,escape,q", "close", "close", shown_as="c"), *SCROLL_KEYS]
    caption = "The sentence in its passage"

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft

    def body(self, width: int) -> Sequence[Content]:
        query = self._draft.query
        lines, _ = passage.in_its_passage(passage.text_of(query, self._draft.display), query.context, width, None)
        return [*passage.lines_above(self._draft.display, width), *lines, BLANK_LINE, *paragraphs(passage.ABOUT, width)]
