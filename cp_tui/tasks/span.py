"""Runs of whole words, masked as SpanBERT masks them (Joshi et al., arXiv 1907.10529)."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled, uniform
from cp_tui.tasks.label_sets import OpenLabels
from cp_tui.tasks.scopes import PART_OF_A_WORD, Question, Scope, window
from cp_tui.tasks.task import Task
from cp_tui.tasks.word import WORD
from cp_tui.text.display import counted
from cp_tui.text.places import place_of
from cp_tui.text.query import BLANK, Query, is_word

LONGEST = 3
_GEOMETRIC_P = 0.2


class HiddenRun(Scope):
    """Adjacent blanks, which share one answer."""

    longest = LONGEST
    calibrated_counts = (1,)
    calibrated_among = "among runs of the same length in the same kind of place"
    item_rule = f"1 to {LONGEST} blanks in a row"

    def draw(self, tokens: Sequence[str], count: int, seed: object) -> list[int]:
        length = _random_length(seed)
        starts = [i for i in range(len(tokens) - length + 1) if all(map(is_word, tokens[i : i + length]))]
        if not starts:
            return []
        start = shuffled(starts, seed)[0]
        return list(range(start, start + length))

    def answers(self, token_labels: Sequence[str]) -> tuple[str, ...]:
        return (" ".join(token_labels),)

    def token_labels(self, answer: str) -> list[str]:
        return answer.split(" ")

    def shape(self, query: Query) -> str:
        return counted(len(query.asked), "word")

    def places(self, query: Query) -> list[str]:
        return [f"{self.shape(query)}, {place_of(query, query.asked[0], query.asked[-1])}"]

    def doubts(self, question: Question) -> list[str]:
        doubts = super().doubts(question)
        return [PART_OF_A_WORD if PART_OF_A_WORD in doubts else next(filter(None, doubts), "")]

    def _excerpts(self, whole: Query, first: int, end: int) -> Iterator[Query]:
        return (window(whole.asking(run), first, end) for run in _runs(whole.asked))

    def _question(self, query: Query) -> Question:
        if len(query.asked) > LONGEST:
            raise CpTuiError(f"A span may have {LONGEST} blanks, and this text has {len(query.asked)} in a row.")
        blanks = (number for number, token in enumerate(query.tokens) if token == BLANK)
        return Question(query, hidden=len(_runs(blanks)))


def _random_length(seed: object) -> int:
    """Draws a length from a geometric distribution, renormalised over 1 to LONGEST."""
    share = uniform(seed, "length") * (1 - (1 - _GEOMETRIC_P) ** LONGEST)
    return next(length for length in range(1, LONGEST + 1) if share < 1 - (1 - _GEOMETRIC_P) ** length)


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


PHRASES = OpenLabels("phrase")
SPAN = Task(
    name="span",
    labels=PHRASES,
    scope=HiddenRun(),
    head="word",
    question="Which fit the blanks?",
    instructions=f"{WORD.instructions}\nHere a candidate is a phrase, with one word for each blank.",
    confidence=Fraction(1, 2),
)
