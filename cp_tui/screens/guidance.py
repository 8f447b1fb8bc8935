"""The introduction and the help."""

from rich.text import Text

from cp_tui.screens.drawing import paragraphs
from cp_tui.screens.page import Reader
from cp_tui.study.sitting import Sitting

_WORDS = """\
Mark every candidate that makes a grammatical sentence which a writer could plausibly have meant. \
It need not be the original word.

    It was raining, but I forgot my ______ at home.
    [x] coat      fits
    [ ] quickly   is ungrammatical
    [ ] volcano   is grammatical, but absurd"""
_TASKS = {
    "pos": """\
Mark every kind of word that could fill the blank and make a grammatical sentence which a writer could \
plausibly have meant.

    It was raining, but I forgot my ______ at home.
    [x] NN singular noun   fits: "my coat"
    [ ] RB adverb          is ungrammatical: "my quickly"
    [ ] OD ordinal number  is grammatical, but absurd: "my ninth\"""",
    "pos-visible": """\
Mark every tag that describes the highlighted word as this sentence uses it. Usually that is one.

    It was raining, but I forgot my >>watch<< at home.
    [x] NN singular noun     fits
    [ ] VB verb, base form   is ungrammatical after "my"
    [ ] NP name              is grammatical, but absurd""",
}
_MODES = {
    "mark": "Digits tick rows and Enter saves. Press n if none fits, or t to type your own.",
    "first": "Read from the top, and press the digit of the first row that fits. That saves at once. "
    "Press n if none fits.",
    "blind": "First type the answer that you would give, and press Enter. Only then do the candidates appear: "
    "digits tick them, and Enter saves.",
}
_SETS = """\
# What a set is
Each model offers a set of answers, made just large enough to hold a right one as often as the top line \
says. "in" and "out" show whether a row is in that set. Go by your own reading, not by the marks: your \
judgments are what make the sets smaller."""
_KEYS = """\
# Keys
1-9, 0       tick a row (so do the arrows with space)
enter        save and move on
n            none of the rows fits
t            type an answer; backspace later removes it
s            skip
f            flag the item as broken or offensive
u            go back to change an answer; right arrow goes forward
r            show the corpus's answer to the item just saved
v            list the sets
+ and -      change the confidence shown
a            shade the sentence by the model's attention
o            try a sentence of your own, which is not recorded
pgup, pgdn   scroll a long sentence
q            quit; everything saved is safe, and you resume here

After r, a change to that item is kept but no longer counts. Attention is a hint about where the model \
looked, not an explanation of its answer. Using r, v or a is recorded with the item."""


def _instruction(sitting: Sitting) -> str:
    parts = [f"# What to judge\n{_TASKS.get(sitting.task.name, _WORDS)}", _MODES[sitting.mode]]
    if sitting.task.joins_blanks:
        parts[0] += "\nHere a candidate is a phrase, with one word for each blank."
    return "\n\n".join(parts if sitting.settings["hide_models"] else [*parts, _SETS])


class Introduction(Reader):
    title = "Welcome to cp-tui"

    def __init__(self, sitting: Sitting) -> None:
        self._text = _instruction(sitting)
        self.keys = "enter start  q quit"
        guidelines = " It also shows your lab's guidelines." if sitting.settings["guidelines"] else ""
        self.tell(f"Press ? at any time for help.{guidelines}")

    def body(self, width: int) -> list[Text]:
        return [Text(), *paragraphs(self._text, width)]

    def press(self, key: str) -> None:
        if key == "q":
            self.host.leave()
        elif key == "enter":
            self.host.close_page()
        else:
            self.scroll(key)


class Help(Reader):
    title = "Help"

    def __init__(self, sitting: Sitting) -> None:
        guidelines = sitting.settings["guidelines"]
        own = [f"# Your lab's guidelines\n{guidelines}"] if guidelines else []
        self._text = "\n\n".join([*own, _KEYS, _instruction(sitting)])

    def body(self, width: int) -> list[Text]:
        return paragraphs(self._text, width)
