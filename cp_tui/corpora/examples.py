"""A corpus's sentences turned into questions with known answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from cp_tui.tasks import Task
from cp_tui.tasks.scopes import EVERY_TOKEN, is_judgeable
from cp_tui.text.query import Query
from cp_tui.text.sentence import Sentence


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    query: Query
    answers: tuple[str, ...]
    beside: tuple[int, ...] = ()  # the numbers of other sentences that it shows


def asking(task: Task, sentence: Sentence, asked: Sequence[int]) -> Example:
    return Example(sentence, *task.scope.asking(task.labels, sentence, asked))


def draw(task: Task, sentences: Iterable[Sentence], units: int = 1, seed: object = "") -> Iterator[Example]:
    """Yields an example with `units` units for each judgeable sentence or, given EVERY_TOKEN, for each sentence.

    The draw does not depend on the task's name, so `word` and `pos` can share a model's pass.
    """
    for sentence in sentences:
        if units == EVERY_TOKEN:
            yield asking(task, sentence, range(len(sentence.tokens)))
        elif is_judgeable(sentence) and (
            posed := task.scope.ask(task.labels, sentence, units, (seed, sentence.number))
        ):
            yield Example(sentence, *posed)


def first(count: int, task: Task, sentences: Iterable[Sentence], units: int = 1) -> list[Example]:
    return list(islice(draw(task, sentences, units), count))
