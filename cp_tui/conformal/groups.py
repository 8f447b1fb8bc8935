"""Dividing items into groups that are calibrated apart, so that a claim holds within each. This needs no NumPy."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import quantiles
from typing import NamedTuple

DIFFICULTY, PLACE = "difficulty", "place"
PLACE_AND_DIFFICULTY = "place and difficulty"
FIFTHS = ("1 (easiest)", "2", "3", "4", "5 (hardest)")
FEWEST_IN_A_GROUP = 20  # It is enough for 95% sets. A place's grades with fewer items are joined.
_EACH = {
    DIFFICULTY: "each of five grades of difficulty, which go by the probability of the model's best answer",
    PLACE: "each kind of place in a sentence",
    PLACE_AND_DIFFICULTY: (
        "each kind of place in a sentence, and within it for each of five grades of difficulty. "
        f"A grade with under {FEWEST_IN_A_GROUP} calibration items there is joined to its neighbours"
    ),
    "class": "each word class",
}


def edges_of_fifths(best_scores: Iterable[float]) -> list[float]:
    """An item's best score is -log p of the model's likeliest answer, so the higher it is the harder the item."""
    return quantiles(best_scores, n=len(FIFTHS), method="inclusive")


def fifth(edges: Sequence[float], best_score: float) -> int:
    return bisect_left(edges, best_score)


def claim_within(by: str) -> str:
    """The sentence that follows a claim whose calibration is grouped in this way."""
    return f"That holds separately for {_EACH.get(by, f'each {by}')}." if by else ""


def joined_grades(counts: Sequence[float], grade: int) -> range:
    """The neighbouring grades that are calibrated together with `grade`, given a place's items in each grade.

    From the hardest down, a group is closed once it has enough items. The easiest ones left over join the last.
    The new item is counted too: treating it just like a calibration item is what keeps the guarantee exact.
    """
    starts, gathered = [], 0.0
    for each in reversed(range(len(counts))):
        gathered += counts[each] + (each == grade)
        if gathered >= FEWEST_IN_A_GROUP:
            starts.append(each)
            gathered = 0
    bounds = [0, *reversed(starts[:-1]), len(counts)]
    return next(range(start, end) for start, end in pairwise(bounds) if grade < end)


def cell_name(place: str, grade: str) -> str:
    return f"{place}, {DIFFICULTY} {grade}"


def place_and_grade(cell: str) -> tuple[str, str]:
    place, _, grade = cell.rpartition(f", {DIFFICULTY} ")
    return place, grade


class Grouping(NamedTuple):
    """A group depends only on what is known before the answer, and edges never come from calibration items."""

    by: str = ""
    edges: Sequence[float] = ()
    within_places: bool = False  # The grades of difficulty divide each place, and never mix two.

    @property
    def kind(self) -> str:
        return PLACE_AND_DIFFICULTY if self.within_places else self.by

    def grade(self, best_score: float) -> str:
        return FIFTHS[fifth(self.edges, best_score)]

    def of(self, place: str, best_score: float) -> str:
        if self.within_places:
            return cell_name(place, self.grade(best_score))
        if self.by == DIFFICULTY:
            return self.grade(best_score)
        return place if self.by else ""

    def named(self, titles: Iterable[str]) -> str:
        """Names some groups in a sentence."""
        return f"blanks {'; '.join(titles)}" if self.within_places else f"the {self.by} {', '.join(titles)}"

    @property
    def alike(self) -> str:
        """Describes the items of one group."""
        # A place has too few items only when all of its grades have been joined.
        return "of this difficulty" if self.kind == DIFFICULTY else "in this place"


UNGROUPED = Grouping()


class Held(NamedTuple):
    """How often a calibration's own items met its claim, for each fifth of them from the easiest."""

    edges: Sequence[float]
    shares: Sequence[float]

    def as_hard_as(self, best_score: float) -> float:
        return self.shares[fifth(self.edges, best_score)]
