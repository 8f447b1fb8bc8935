"""A corpus's sentences turned into questions with known answers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from cp_tui.tasks import Task
from cp_tui.tasks.scopes import EVERY_TOKEN, Example, is_judgeable
from cp_tui.text.sentence import Sentence


def asking(task: Task, sentence: Sentence, asked: Sequence[int]) -> Example:
    return task.scope.asking(task.labels, sentence, asked)


def draw(task: Task, sentences: Iterable[Sentence], units: int = 1, seed: object = "") -> Iterator[Example]:
    """Yields an example with `units` units for each judgeable sentence or, given EVERY_TOKEN, for each sentence.

    The draw does not depend on the task's name, so `word` and `pos` can share a model's pass.
    """
    for sentence in sentences:
        if units == EVERY_TOKEN:
            yield asking(task, sentence, range(len(sentence.tokens)))
        elif is_judgeable(sentence) and (
            example := task.scope.ask(task.labels, sentence, units, (seed, sentence.number))
        ):
            yield example


def first(count: int, task: Task, sentences: Iterable[Sentence], units: int = 1) -> list[Example]:
    return list(islice(draw(task, sentences, units), count))
