"""What `train adapter` reports."""

from typing import Literal

from msgspec import Struct

from cp_tui.figures import Interval, SetFigures

Outcome = Literal["smaller", "larger", "unclear", "too few"]


class Parent(Struct):
    """A model that the adapter was made from, on the items that the adapter did not learn."""

    model: str
    figures: SetFigures
    difference: float | None  # the adapter's mean set size minus this model's
    difference_interval: Interval | None
    outcome: Outcome  # how the adapter's sets compare with this model's


class BesideParents(Struct):
    """The adapter and its parents on the same remaining items, for one promise."""

    target: str
    promise: str
    confidence: float
    provisional: bool
    calibration_items: int
    test_items: int
    adapter: SetFigures
    parents: list[Parent]
    helped: bool  # Its sets are clearly smaller than every parent's.
    more_items_for_a_verdict: int
    notes: list[str]


class Adaptation(Struct):
    task: str
    model: str
    training_items: int
    refitted: list[str]  # the models that got a new head
    comparison: BesideParents
    notes: list[str]
