"""Brown's tags, for a blank and for a word in view."""

from fractions import Fraction

from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.tasks.scopes import HIDDEN_WORD, VISIBLE_WORD
from cp_tui.tasks.task import Task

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
