"""The errors that people found in the learner's latest batches, beside those that it expected."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning import settings
from cp_tui.study.labelling.steps import DOUBTFUL, OPENING, TO_LOOK_AGAIN, Batch
from cp_tui.study.labelling.suggestions import SURE


class Tally(NamedTuple):
    judged: int = 0
    found: int = 0
    expected: float = 0.0

    @classmethod
    def of(cls, batches: Iterable[Batch], labelled: Mapping[int, Settled]) -> "Tally":
        judged, found, expected = 0, 0, 0.0
        for suggestions in (batch.suggestions for batch in batches):
            for place, unit in enumerate(suggestions.units):
                if unit in labelled:
                    judged, found = judged + 1, found + (suggestions.answer(place) != labelled[unit].answer)
                    expected += 1 - suggestions.chance(place) / SURE
        return cls(judged, found, expected)


class SeenErrors:
    def __init__(self, batches: Sequence[Batch], labelled: Mapping[int, Settled], since: str = "") -> None:
        """Batches from before `since` say nothing of the present learner."""
        batches = [batch for batch in batches if batch.created_at >= since]
        asked = [batch for batch in batches if batch.suggestions.units and batch.kind not in (TO_LOOK_AGAIN, OPENING)]
        doubtful = [batch for batch in asked if batch.kind == DOUBTFUL]
        self._recent = Tally.of(asked[-settings.RECENT_BATCHES :], labelled)
        self._doubtful = Tally.of(doubtful[-settings.RECENT_BATCHES :], labelled)
        self._test = Tally.of([batch for batch in asked[-1:] if batch.kind != DOUBTFUL], labelled)
        self._tests = len(asked) - len(doubtful)

    @property
    def correction(self) -> float:
        """The factor by which the learner's own estimates of its risk have been off."""
        return (self._recent.found + settings.ERRORS_ASSUMED) / (self._recent.expected + settings.ERRORS_ASSUMED)

    @property
    def doubt_is_fruitless(self) -> bool:
        judged, found, _ = self._doubtful
        return judged >= settings.SMALLEST_BATCH and found < judged * settings.POOR_YIELD

    @property
    def test_failed(self) -> bool:
        """Whether the latest batch was a test that found far more errors than the learner expected."""
        return self._test.found > self._test.expected + settings.TEST_DEVIATIONS * math.sqrt(self._test.expected + 1)

    def unexpected_share(self, bound: float, forgiven: int) -> float:
        """The share of the latest test's units that were wrong unexpectedly. A test says little about a small bound."""
        return max(0, self._test.found - self._test.expected - forgiven) / (self._test.judged + 1 / bound)

    @property
    def allow_a_freeze(self) -> bool:
        """Whether the latest batch was a test, which the learner passed or which was its last."""
        was_tested = self._test.judged >= settings.TEST_BATCH // 2
        return (was_tested and not self.test_failed) or self._tests > settings.MOST_TESTS
