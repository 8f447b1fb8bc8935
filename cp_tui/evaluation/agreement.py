"""How far a study's annotators agree."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cp_tui.conformal.agreement import krippendorff
from cp_tui.evaluation.results.figures import Agreement
from cp_tui.study.rounds.judgments import Judgment


def agreement(by_item: Mapping[str, Sequence[Judgment]]) -> Agreement | None:
    """Over the rows that two or more people judged. A row after the pick in `first` mode was not judged."""
    alpha = krippendorff(_verdict_counts(given) for given in by_item.values() if len(given) > 1)
    return Agreement(*alpha) if alpha else None


def _verdict_counts(given: Sequence[Judgment]) -> list[tuple[int, int]]:
    yes = Counter(row for judgment in given for row in set(judgment.rows).intersection(judgment.accepted))
    no = Counter(row for judgment in given for row in judgment.rejected)
    return [(yes[row], no[row]) for row in sorted({*yes, *no})]
