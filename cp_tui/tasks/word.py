"""Which words fit a blank."""

from cp_tui.tasks.label_sets import OpenLabels
from cp_tui.tasks.scopes import HIDDEN_WORD
from cp_tui.tasks.task import Task

WORDS = OpenLabels("word")
WORD = Task(
    name="word",
    labels=WORDS,
    scope=HIDDEN_WORD,
    head="word",
    question="Which fit the blank?",
    takes_context=True,
    instructions="""\
Mark every candidate that makes a grammatical sentence which a writer could plausibly have meant. \
It need not be the original word.

    It was raining, but I forgot my ______ at home.
    [x] coat      fits
    [ ] quickly   is ungrammatical
    [ ] volcano   is grammatical, but absurd""",
)
