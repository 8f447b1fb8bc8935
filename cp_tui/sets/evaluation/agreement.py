"""How far a study's annotators agree: Krippendorff's alpha over yes/no verdicts on (item, candidate) pairs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cp_tui.annotation.coefficients import clashes, krippendorff_from
from cp_tui.conformal.intervals import bootstrap
from cp_tui.figures import Agreement
from cp_tui.study.judgments.record import Judgment

_FEWEST_FOR_AN_INTERVAL = 10  # items


def agreement(by_item: Mapping[str, Sequence[Judgment]]) -> Agreement | None:
    """Only candidates that two or more people judged count. In `first` mode, those after the pick were not judged."""
    return krippendorff(_verdict_counts(given) for given in by_item.values() if len(given) > 1)


def _verdict_counts(given: Sequence[Judgment]) -> list[tuple[int, int]]:
    yes = Counter(label for judgment in given for label in set(judgment.rows).intersection(judgment.accepted))
    no = Counter(label for judgment in given for label in judgment.rejected)
    return [(yes[label], no[label]) for label in sorted({*yes, *no})]


def krippendorff(items: Iterable[Sequence[tuple[int, int]]]) -> Agreement | None:
    """Each item lists its candidates' (yes, no) counts. The result is None when alpha is undefined."""
    paired = ([(yes, no, clashes([yes, no])) for yes, no in counts if yes + no >= 2] for counts in items)
    table = np.array([np.sum(candidates, axis=0) for candidates in paired if candidates]).reshape(-1, 3)
    if not table[:, :2].sum(axis=0).all():
        return None
    interval = bootstrap(table, _alpha) if len(table) >= _FEWEST_FOR_AN_INTERVAL else None
    has_width = interval and interval[0] < interval[1]  # Where nobody has differed yet, every resample is the same.
    return Agreement(float(_alpha(table.sum(axis=0))), interval if has_width else None, len(table))


def _alpha(totals: np.ndarray) -> np.ndarray:
    yes, no, all_clashes = totals
    observed, by_chance = krippendorff_from([yes, no], all_clashes)
    return 1 - observed / by_chance
