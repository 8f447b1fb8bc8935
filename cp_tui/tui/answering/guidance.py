"""The introduction and the help."""

from rich.text import Text

from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tui.parts import passage
from cp_tui.tui.parts.drawing import paragraphs
from cp_tui.tui.parts.keys import Key, help_text
from cp_tui.tui.parts.page import Page, Reader
from cp_tui.tui.parts.sentence import SentenceView

_ALIGNED_NAME = 16
NOTICE_SECONDS = 1.0  # the pause that shows that someone has noticed a change on screen


def guidelines_of(settings: Settings) -> list[str]:
    return [f"# Your lab's guidelines\n{settings.guidelines}"] if settings.guidelines else []


def _every_label(labels: LabelSet, takes_letters: bool) -> str:
    offered = [label for label in labels.ids if labels.is_offered(label, True)]
    width, keyed = min(_ALIGNED_NAME, max(len(labels.name_of(it)) for it in offered)), any(map(labels.key_of, offered))
    lines = [f"# The {labels.noun}s"]
    for label in offered:
        key = labels.key_of(label) if takes_letters or labels.key_of(label).isdigit() else ""
        if keyed:
            key = key.ljust(2)
        lines.append(f"{key}{labels.name_of(label):<{width}}  {labels.explain(label)}".rstrip())
        lines += [f"      For example: {example}" for example in labels.examples_of(label)]
    return "\n".join(lines)


def help_page(
    settings: Settings, keys: list[Key], explanations: list[str], task: Task, labels_first: bool, takes_letters: bool
) -> Page:
    parts = [*(f"# Keys\n{text}" for text in [help_text(keys)] if text), *explanations]
    if task.labels.closed:
        parts.insert(0 if labels_first else len(parts), _every_label(task.labels, takes_letters))
    return Help(settings.guidelines, "\n\n".join(parts))


def changed_labels(changes: list[str], labels: LabelSet, takes_letters: bool, keeps_work: bool) -> Page:
    parts = ["\n".join(f"{words[0].upper()}{words[1:]}." for words in changes)]
    if keeps_work:
        parts.append("Your unfinished answer is kept, apart from any label that was removed.")
    return Notice("\n\n".join([*parts, _every_label(labels, takes_letters)]), "The labels have changed")


class Introduction(Reader):
    def __init__(self, text: str, settings: Settings | None, title: str = "Welcome to cp-tui") -> None:
        self._text, self.title = text, title
        if settings:
            guidelines = " It also shows your lab's guidelines." if settings.guidelines else ""
            self.tell(f"Press ? at any time for help.{guidelines}")

    def body(self, width: int) -> list[Text]:
        return [Text(), *paragraphs(self._text, width)]

    def keys(self) -> list[Key]:
        return [Key(["enter"], self.close, "enter start"), Key(["q"], self.quit, "q quit"), self.scroll_keys()]


class Notice(Introduction):
    """News of a change that was made elsewhere. It comes unasked, so it must not take keys meant for an answer."""

    def __init__(self, text: str, title: str) -> None:
        super().__init__(text, None, title)
        self.tell("Keys that you typed ahead were ignored. Pause, and then press enter.")

    def shown(self) -> None:
        self.host.interrupt(NOTICE_SECONDS)

    def keys(self) -> list[Key]:
        return [Key(["enter"], self.close, "enter go on"), self.scroll_keys()]


class Help(Reader):
    title = "Help"

    def __init__(self, guidelines: str, text: str) -> None:
        self._guidelines, self._text = guidelines, text
        self._drawn: dict[int, list[Text]] = {}

    def keys(self) -> list[Key]:
        return [
            Key(["enter", "escape", "q", "?"], self.close, "enter close"),
            Key([" "], self.scroll),
            self.scroll_keys(),
        ]

    def body(self, width: int) -> list[Text]:
        if width not in self._drawn:
            self._drawn[width] = [*self._guidelines_in(width), *paragraphs(self._text, width)]
        return self._drawn[width]

    def _guidelines_in(self, width: int) -> list[Text]:
        if not self._guidelines:
            return []
        from cp_tui.tui.parts import markdown

        return [*paragraphs("# Your lab's guidelines", width), *markdown.lines_of(self._guidelines, width), Text()]


class PassagePage(Reader):
    title = "The sentence in its passage"

    def __init__(self, sentence: SentenceView) -> None:
        self._sentence = sentence

    def keys(self) -> list[Key]:
        return [Key(["c", "enter", "escape", "q"], self.close, "c close"), self.scroll_keys()]

    def body(self, width: int) -> list[Text]:
        return [Text(), *self._sentence.whole(width), Text(), *paragraphs(passage.ABOUT, width)]


def passage_keys(page: Page, sentence: SentenceView) -> list[Key]:
    """The key for the passage exists only where there is one, since an unknown letter is a sign of stray text."""
    about = ("c", "show all of the text around the sentence")
    return [Key(["c"], lambda _: page.host.open_page(PassagePage(sentence)), "", about)] if sentence.has_passage else []
