"""The introduction and the help."""

from rich.text import Text

from cp_tui.screens.parts import passage
from cp_tui.screens.parts.drawing import paragraphs
from cp_tui.screens.parts.keys import Key, help_text
from cp_tui.screens.parts.page import Page, Reader
from cp_tui.screens.parts.sentence import SentenceView
from cp_tui.study.rounds.drafts import Draft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet

_ALIGNED_NAME = 16
_MODES = {
    "mark": "Digits tick rows and Enter saves. Press n if none fits, or t to {typing}.",
    "first": "In this mode you give just one. Read from the top, and press the digit of the first row that fits. "
    "That saves at once. Press n if none fits.",
    "blind": "First type the answer that you would give, and press Enter twice. Only then do the candidates appear: "
    "digits tick them, and Enter saves.",
    "cloze": "Type the first answer that comes to mind, and press Enter. {nature}"
    "The up arrow goes back to mend a typo. To skip or to quit, press Escape twice, and then s or q.",
    "trial": "Give the one {noun} that fits best: type {naming}, "
    "and press Enter. ? lists them all. Some items come with a model's suggestions, which are usually "
    "right but not always, and you may give any {noun}. Be as quick and as accurate as you can, since an answer cannot "
    "be changed.",
}
_SETS = """\
# What a set is
Each model offers a set of answers, sized to keep the promise in the top right corner. "in" and "out" show \
whether a row is in it. Go by your own reading: your judgments are what make the sets useful."""
_ABOUT_KEYS = """\
After r, a change to that item is kept but no longer counts. Attention is a hint about where the model \
looked, not an explanation of its answer. Using r, v or a is recorded with the item."""


def _instruction(task: Task, draft: Draft) -> str:
    labels = task.labels
    naming = "its number" if draft.card.item.query.options else "its name or a word of its description"
    mode = _MODES[draft.mode].format(
        noun=labels.noun,
        naming=naming,
        typing=f"find any {labels.noun} by typing" if labels.closed else "type your own",
        nature=f"Give the {labels.noun} by {naming}. " if labels.closed else "There is no wrong answer. ",
    )
    around = [passage.ABOUT] if draft.card.item.query.context else []
    if draft.is_typed_only:
        asked = f"{task.question}\n" if task.scope.is_whole else "Each item asks about a blank, or a marked word.\n"
        return "\n\n".join([f"# What to do\n{asked}{mode}", *around])
    parts = ["\n".join([f"# What to judge\n{task.instructions}", *around]), mode]
    return "\n\n".join(parts if draft.card.hidden else [*parts, _SETS])


def label_lines(labels: LabelSet) -> list[str]:
    offered = [label for label in labels.ids if labels.is_offered(label, True)]
    width = min(_ALIGNED_NAME, max(map(len, offered)))
    return [f"{label:<{width}}  {labels.explain(label)}".rstrip() for label in offered]


def _every_label(task: Task) -> str:
    return "\n".join(
        [f"# The {task.labels.noun}s" if task.scope.is_whole else "# The labels", *label_lines(task.labels)]
    )


def guidelines_of(settings: Settings) -> list[str]:
    return [f"# Your lab's guidelines\n{settings.guidelines}"] if settings.guidelines else []


def introduction(sitting: RoundSitting, draft: Draft) -> Page:
    text = _instruction(sitting.task, draft)
    if draft.is_typed_only:  # Its ? would be typed, so the guidelines come at once.
        return Introduction("\n\n".join([text, *guidelines_of(sitting.settings)]), None)
    return Introduction(text, sitting.settings)


def help_page(sitting: RoundSitting, draft: Draft, keys: list[Key]) -> Page:
    task, query = sitting.task, draft.card.item.query
    labels = [_every_label(task.of_item(query))] if task.labels.closed else []
    parts = [*guidelines_of(sitting.settings), *(f"# Keys\n{text}" for text in [help_text(keys)] if text)]
    parts += [*([] if draft.card.hidden else [_ABOUT_KEYS]), _instruction(task, draft)]
    if draft.is_typed_only:
        return Help("\n\n".join([*labels, *parts]))
    return Help("\n\n".join([*parts, *(labels if task.scope.is_whole and not query.options else [])]))


class Introduction(Reader):
    title = "Welcome to cp-tui"

    def __init__(self, text: str, settings: Settings | None) -> None:
        self._text = text
        if settings:
            guidelines = " It also shows your lab's guidelines." if settings.guidelines else ""
            self.tell(f"Press ? at any time for help.{guidelines}")

    def body(self, width: int) -> list[Text]:
        return [Text(), *paragraphs(self._text, width)]

    def keys(self) -> list[Key]:
        return [Key(["enter"], self.close, "enter start"), Key(["q"], self.quit, "q quit"), self.scroll_keys()]


class Help(Reader):
    title = "Help"

    def __init__(self, text: str) -> None:
        self._text = text

    def keys(self) -> list[Key]:
        return [
            Key(["enter", "escape", "q", "?"], self.close, "enter close"),
            Key([" "], self.scroll),
            self.scroll_keys(),
        ]

    def body(self, width: int) -> list[Text]:
        return paragraphs(self._text, width)


class PassagePage(Reader):
    title = "The sentence in its passage"

    def __init__(self, sentence: SentenceView) -> None:
        self._sentence = sentence

    def keys(self) -> list[Key]:
        return [Key(["c", "enter", "escape", "q"], self.close, "c close"), self.scroll_keys()]

    def body(self, width: int) -> list[Text]:
        return [Text(), *self._sentence.whole(width), Text(), *paragraphs(passage.ABOUT, width)]


def passage_keys(page: Page, sentence: SentenceView) -> list[Key]:
    """None without a passage, since a letter that is no key is a sign of stray text."""
    about = ("c", "show all of the text around the sentence")
    return [Key(["c"], lambda _: page.host.open_page(PassagePage(sentence)), "", about)] if sentence.has_passage else []
