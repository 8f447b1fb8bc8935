"""Brown sentences turned into questions with known answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from cp_tui.corpus.brown import Sentence
from cp_tui.tasks import Task
from cp_tui.text.query import Query, is_word

EVERY_TOKEN = 0
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    query: Query
    answers: tuple[str, ...]


def judgeable(sentence: Sentence) -> bool:
    """False for scraps: a few words, a formula that Brown left out, or words that it never tagged."""
    enough_words = sum(map(is_word, sentence.tokens)) >= _FEWEST_WORDS
    return enough_words and "Af" not in sentence.tokens and "NIL" not in sentence.tags


def example(task: Task, sentence: Sentence, targets: Sequence[int]) -> Example:
    answers = [sentence.tags[i] if task.tagged else sentence.tokens[i].lower() for i in targets]
    query = Query.from_tokens(sentence.tokens, targets, hide=task.masked)
    return Example(sentence, query, (" ".join(answers),) if task.joins_blanks else tuple(answers))


def draw(task: Task, sentences: Iterable[Sentence], blanks: int = 1, seed: object = "") -> Iterator[Example]:
    """One example for each judgeable sentence, or with EVERY_TOKEN for each sentence.

    The draw does not depend on the task's name, so `word` and `pos` can share a model's pass.
    """
    for sentence in sentences:
        if blanks == EVERY_TOKEN:
            yield example(task, sentence, range(len(sentence.tokens)))
        elif judgeable(sentence) and (targets := task.draw(sentence.tokens, blanks, (seed, sentence.number))):
            yield example(task, sentence, targets)


def first(count: int, task: Task, sentences: Iterable[Sentence], blanks: int = 1) -> list[Example]:
    return list(islice(draw(task, sentences, blanks), count))
