"""What a set must hold to cover an item, under each of the three targets."""

from collections.abc import Sequence

from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment

# A set meets a demand by holding any one of its labels. With no labels, only "everything" meets it.
Demand = tuple[frozenset[str], float]


def demands(item: Item, judgments: Sequence[Judgment], target: str) -> list[Demand]:
    """Weighted demands, or none if the item says nothing about this target."""
    if target == "original":
        return [(frozenset([item.original]), 1.0)] if item.original else []
    if target == "acceptable":
        return [_acceptable(item, judgment) for judgment in judgments]
    return [demand for judgment in judgments for demand in _unaided(judgment)]


def _acceptable(item: Item, judgment: Judgment) -> Demand:
    """A skip rejects nothing, so it falls back on the original. "None fits" stays in, however badly it scores."""
    labels = set(judgment.accepted)
    if item.original and item.original not in judgment.rejected:
        labels.add(item.original)
    return frozenset(labels), sum(judgment.unaided.values()) or 1.0


def _unaided(judgment: Judgment) -> list[Demand]:
    if judgment.mode == "blind" and not judgment.answered:
        return [(frozenset(), 1.0)]
    return [(frozenset([label]), weight) for label, weight in judgment.unaided.items()]
