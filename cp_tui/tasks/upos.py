"""The 17 part-of-speech tags of Universal Dependencies, for any word of any language."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui.seeding import shuffled
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.tasks.scopes import VisibleWord
from cp_tui.tasks.task import Task
from cp_tui.text.query import Query

_DESCRIPTIONS = {
    "ADJ": "adjective: big, green, first",
    "ADP": "preposition or postposition: in, to, during",
    "ADV": "adverb: very, soon, where",
    "AUX": "auxiliary or linking verb: is, has, will",
    "CCONJ": "joining conjunction: and, or, but",
    "DET": "determiner: the, this, every",
    "INTJ": "interjection: oh, hello, yes",
    "NOUN": "noun: girl, tree, beauty",
    "NUM": "number: three, 2014, IV",
    "PART": "particle: not, 's, to before a verb",
    "PRON": "pronoun: she, it, who",
    "PROPN": "proper noun, a name: Mary, London",
    "PUNCT": "punctuation: . , ( ?",
    "SCONJ": "subordinator: that, if, because",
    "SYM": "symbol: $ % + :)",
    "VERB": "verb: run, ate, thinking",
    "X": "other: a foreign word, or a piece of a word",
}


class _UniversalTags(ClosedLabels):
    one_of = "a Universal tag, such as NOUN or VERB"
    search_tip = "Try words such as noun, name or preposition."
    column = "UPOS"


class AnyToken(VisibleWord):
    """This scope asks about numbers and punctuation as well as words."""

    def draw(self, tokens: Sequence[str], count: int, seed: object) -> list[int]:
        return sorted(shuffled(range(len(tokens)), seed)[:count]) if len(tokens) >= count else []

    def _doubt(self, query: Query, token: int) -> str:
        return ""

    def _unmarked_units(self, whole: Query) -> Sequence[int]:
        return range(len(whole.tokens))


UNIVERSAL_TAGS = _UniversalTags("upos", "tag", _DESCRIPTIONS)

UPOS = Task(
    name="upos",
    labels=UNIVERSAL_TAGS,
    scope=AnyToken(),
    head="upos",
    question="Which describe the word?",
    instructions="""\
Mark every tag that describes the highlighted word as this sentence uses it. Usually that is one.

    It was raining, but I forgot my >>watch<< at home.
    [x] NOUN  noun          fits
    [ ] VERB  verb          is ungrammatical after "my"
    [ ] PROPN proper noun   is grammatical, but absurd""",
    confidence=Fraction(98, 100),
    has_one_answer=True,
    models=("xlmr",),
)
