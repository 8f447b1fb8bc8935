"""At most a given share of the units may be wrong."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from cp_tui import levels
from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING
from cp_tui.goals.error_rate import certificate
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.goal import Claim, Goal
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet

if TYPE_CHECKING:
    from cp_tui.labelling.learning.label_predictions import Ranking
    from cp_tui.labelling.planning.strategy import Strategy

_STAGES = {
    LEARNING: "Learning. You see the {units} that the model doubts most, and some random ones that test it. It adapts "
    "to your answers.",
    SAMPLING: "Sampling. You see random {units}, which measure how many {noun}s are still wrong. Most are easy. "
    "A skip counts as an error.",
    CHECKING: "Checking. You see the last doubtful {units}. Each skip adds one to the bound on errors.",
}


class ErrorRate(Goal):
    stages = _STAGES
    option = "--error"
    priced_bounds = (Fraction(2, 100), Fraction(5, 100), Fraction(10, 100))

    @staticmethod
    def suits(find: str) -> bool:
        return not find

    @property
    def terms(self) -> tuple[object, ...]:
        return (self.error,)

    @property
    def in_brief(self) -> str:
        return levels.percent(self.error)

    def in_words(self, labels: LabelSet) -> str:
        return f"a bound of {self.in_brief}"

    def on_screen(self, study: Study, labelling: Labelling, annotator: str) -> str:
        return f"goal: at most {self.in_brief} wrong"

    def is_an_error(self, answer: Answer, frozen: Callable[[], Answer]) -> bool:
        return answer != frozen()

    def strategy(self) -> type["Strategy"]:
        from cp_tui.labelling.planning.strategy import Strategy

        return Strategy

    def ranking(self, label_ids: Sequence[str]) -> "Ranking":
        from cp_tui.labelling.learning.label_predictions import likeliest_first

        return likeliest_first

    def claim(self, state: LabellingState, most_wrong: int, confidence: float) -> Claim:
        return certificate.claim(state, most_wrong, confidence)

    def method(self, state: LabellingState) -> list[str]:
        return certificate.method(state)


GOAL = ErrorRate
