"""Items from one sentence, or for some tasks from one document, are found here so that they are resampled together."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cp_tui.study.rounds.items import Item
from cp_tui.tasks import Task


def sentence_numbers(task: Task, items: Sequence[Item]) -> dict[str, int]:
    """Map each item's uid to the number of its sentence or document, counting from 0."""
    whole: dict[tuple[str, ...], int] = {}
    gapped: dict[tuple[int, int, int], int] = {}
    links = []
    for number, item in enumerate(items):
        tokens = (item.document,) if task.split == "document" and item.document else _with_the_answer(task, item)
        if tokens:
            links.append((number, whole.setdefault(tokens, number)))
        elif len(item.query.asked) == 1:
            # Two items may be one sentence if each shows a word at the other's blank, and they agree elsewhere.
            (blank,) = item.query.asked
            parts = {place: hash((place, token.lower())) for place, token in enumerate(item.query.tokens)}
            del parts[blank]
            total = sum(parts.values())
            for place, part in parts.items():
                gapped[total - part, blank, place] = number
                links.append((number, gapped.get((total - part, place, blank), number)))
    first, second = np.array(links, dtype=int).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(links)), (first, second)), shape=(len(items), len(items)))
    return dict(zip((item.uid for item in items), connected_components(graph)[1].tolist(), strict=True))


def _with_the_answer(task: Task, item: Item) -> tuple[str, ...] | None:
    """Return the sentence's lower-case tokens with the blank filled in, or None if the hidden words are unknown."""
    if not item.query.asked:
        return (item.query.text.lower(),)
    tokens, asked = [token.lower() for token in item.query.tokens], item.query.asked
    if item.query.masked:
        if task.labels.closed or not item.original:
            return None
        tokens[asked[0] : asked[-1] + 1] = item.original.split(" ")
    return tuple(tokens)
