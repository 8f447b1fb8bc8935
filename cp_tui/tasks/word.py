"""The tasks about one word of English: which words or Brown tags fit a blank, and which tags fit a word in view."""

from fractions import Fraction

from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.tasks.label_sets import OpenLabels
from cp_tui.tasks.scopes import HIDDEN_WORD, VISIBLE_WORD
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

POS = Task(
    name="pos",
    labels=BROWN_TAGS,
    scope=HIDDEN_WORD,
    head="pos",
    question="Which kinds of word fit?",
    takes_context=True,
    instructions="""\
Mark every kind of word that could fill the blank and make a grammatical sentence which a writer could \
plausibly have meant.

    It was raining, but I forgot my ______ at home.
    [x] NN singular noun   fits: "my coat"
    [ ] RB adverb          is ungrammatical: "my quickly"
    [ ] OD ordinal number  is grammatical, but absurd: "my ninth\"""",
)
POS_VISIBLE = Task(
    name="pos-visible",
    labels=BROWN_TAGS,
    scope=VISIBLE_WORD,
    head="pos-visible",
    question="Which describe the word?",
    instructions="""\
Mark every tag that describes the highlighted word as this sentence uses it. Usually that is one.

    It was raining, but I forgot my >>watch<< at home.
    [x] NN singular noun     fits
    [ ] VB verb, base form   is ungrammatical after "my"
    [ ] NP name              is grammatical, but absurd""",
    confidence=Fraction(99, 100),
    has_one_answer=True,
)
