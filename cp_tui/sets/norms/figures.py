"""Cloze norms: the share of people who gave each answer unaided, and how well models foresee it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cp_tui.conformal.intervals import Interval, percentiles, resampling_weights
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people.names import CROWD


@dataclass(frozen=True)
class Norm:
    """A norm says what share of people gave each answer to one sentence's blank."""

    cloze: dict[str, float]  # The commonest answer comes first.
    n: int | None  # This many people gave an answer. It is None if a crowd's file had only shares.
    skipped: int | None

    @property
    def entropy(self) -> float:
        return 0.0 - math.fsum(share * math.log2(share) for share in self.cloze.values())

    def count(self, answer: str) -> float | None:
        return None if self.n is None else round(self.cloze.get(answer, 0) * self.n, 6)


def is_uncounted_crowd(judgment: Judgment) -> bool:
    return judgment.annotator == CROWD and "people" not in judgment.shown


def norm(given: Sequence[Judgment], spellings: Mapping[str, str]) -> Norm | None:
    """A person's answers share one vote. A crowd of unknown size counts only if nobody else answered."""
    asked = [each for each in given if each.asked_unaided]
    counted = [each for each in asked if not is_uncounted_crowd(each)]
    known = any(each.unaided for each in counted)
    votes: dict[str, float] = defaultdict(float)
    skipped = 0.0
    for each in counted if known else asked:
        people, silent = each.shown.get("people", 1), each.shown.get("unanswered", 0.0)
        skipped += people * silent / (1 - silent) if each.unaided else people
        for answer, weight in each.unaided.items():
            votes[spellings.get(answer, answer)] += people * weight / each.weight
    total = math.fsum(votes.values())
    if not total:
        return None
    cloze = {answer: votes[answer] / total for answer in sorted(votes, key=lambda answer: (-votes[answer], answer))}
    return Norm(cloze, round(total), round(skipped)) if known else Norm(cloze, None, None)


class Correlation(NamedTuple):
    r: float
    interval: Interval | None


def correlation(sentences: np.ndarray, x: np.ndarray, y: np.ndarray) -> Correlation | None:
    """Return Pearson's r, with a 95% interval from resampling the sentences, which are numbered from 0."""
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return None
    sums = np.stack([np.bincount(sentences, term) for term in (np.ones(len(x)), x, y, x * x, y * y, x * y)], axis=1)

    def r(totals: np.ndarray) -> np.ndarray:
        _, mean_x, mean_y, xx, yy, xy = (totals / totals[:, :1]).T
        return (xy - mean_x * mean_y) / np.sqrt((xx - mean_x**2) * (yy - mean_y**2))

    resampled = np.concatenate([r(weights @ sums) for weights in resampling_weights(len(sums), "test")])
    return Correlation(float(r(sums.sum(axis=0)[None])[0]), percentiles(resampled) if len(sums) >= 10 else None)
