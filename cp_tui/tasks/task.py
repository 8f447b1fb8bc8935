"""What a task is: which words are asked about, and what counts as a label."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.text.query import is_word
from cp_tui.text.tags import TAG_INDEX

Draw = Callable[[Sequence[str], int, object], list[int]]


def draw_words(tokens: Sequence[str], count: int, seed: object) -> list[int]:
    """`count` random whole words, or none when the sentence has too few."""
    words = [index for index, token in enumerate(tokens) if is_word(token)]
    return sorted(shuffled(words, seed)[:count]) if len(words) >= count else []


@dataclass(frozen=True)
class Task:
    name: str
    head: str  # which output of a predictor answers it: word, pos or pos-visible
    noun: str
    question: str
    confidence: Fraction = Fraction(9, 10)
    draw: Draw = draw_words
    joins_blanks: bool = False  # adjacent blanks share one label, a phrase

    @property
    def masked(self) -> bool:
        return self.head != "pos-visible"

    @property
    def tagged(self) -> bool:
        return self.head != "word"

    def label(self, answer: str) -> str:
        """An answer as it is stored and compared."""
        if len(answer) > limits.ANSWER_CHARACTERS:
            raise CpTuiError(f"An answer may have at most {limits.ANSWER_CHARACTERS} characters.")
        tidy = " ".join(unicodedata.normalize("NFKC", answer).replace("’", "'").split())
        if not self.tagged:
            return tidy.lower()
        if tidy.upper() not in TAG_INDEX:
            raise CpTuiError(f"'{tidy}' is not a Brown tag, such as NN or VBD.")
        return tidy.upper()
