"""At least a given share of the rows that deserve one label must be found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cp_tui import levels
from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING
from cp_tui.goals.recall import certificate, screening
from cp_tui.labelling.learning.settings import LearnerSettings, Prior
from cp_tui.study.labelling import opinions
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.goal import Claim, Finds, Goal
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.own_labels import list_of
from cp_tui.text.display import dotted

if TYPE_CHECKING:
    from cp_tui.labelling.learning.label_predictions import Ranking
    from cp_tui.labelling.planning.strategy import Strategy
    from cp_tui.labelling.scores.results import ScreeningCounts

_STAGES = {
    LEARNING: "Learning. You see the rows that are likeliest to have the label that is sought. The model adapts to "
    "your answers.",
    SAMPLING: "Sampling. You see random rows, which measure how many have been missed. Read each as carefully as "
    "before. A skip counts as a miss.",
    CHECKING: "Checking. You see the last rows that might have the label. Each skip counts as a miss.",
}
_SETTINGS = LearnerSettings(2, 60, bias_scale=3, model_trust=Prior(0.3, 0.5), term_scale=4)
_A_FIND_COUNTS = 5  # times as much as another answer, in learning


class Recall(Goal):
    """`error` stands for the number of the label's rows that may be missed, and is set at the freeze."""

    stages = _STAGES
    option = "--recall"
    covers_every_label = False
    gains_from_tuning = False

    @staticmethod
    def suits(find: str) -> bool:
        return bool(find)

    @property
    def terms(self) -> tuple[object, ...]:
        return self.find, self.recall

    @property
    def in_brief(self) -> str:
        return f"{levels.percent(self.recall)} recall"

    def in_words(self, labels: LabelSet) -> str:
        return f"{self.in_brief} of '{labels.name_of(self.find)}'"

    def on_screen(self, study: Study, labelling: Labelling, annotator: str) -> str:
        """With two opinions only their own finds count, since the whole count would tell of a colleague's answers."""
        labels = list_of(labelling.task)
        ids = [label for label in labels.labels if labels.present(label) == self.find]
        if labelling.overlap > 1:
            found = f"you have found {opinions.count_with(study, ids, annotator):,}"
        else:
            found = f"found {opinions.count_with(study, ids, None):,}"
        return dotted(found, f"goal: {self.in_brief}")

    def is_an_error(self, answer: Answer, frozen: Callable[[], Answer]) -> bool:
        return answer.is_skip or self.find in answer.labels

    def strategy(self) -> type["Strategy"]:
        from cp_tui.goals.recall.strategy import SearchStrategy

        return SearchStrategy

    def ranking(self, label_ids: Sequence[str]) -> "Ranking":
        from cp_tui.goals.recall.ranking import sought_label_second

        return partial(sought_label_second, label_ids.index(self.find))

    def claim(self, state: LabellingState, most_wrong: int, confidence: float) -> Claim:
        return certificate.claim(state, most_wrong, confidence)

    def method(self, state: LabellingState) -> list[str]:
        return certificate.method(state)

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return _SETTINGS

    @property
    def weights(self) -> dict[str, float]:
        return {self.find: _A_FIND_COUNTS}

    def why_not_to_change(self, before: LabelSet, after: LabelSet) -> str:
        if after.present(self.find) == self.find:
            return ""
        return f"This study seeks '{before.name_of(self.find)}', so that label cannot be removed or merged away."

    def depends_on(self, label: str | None) -> bool:
        return label == self.find

    def finds(self, state: LabellingState) -> Finds:
        return Finds(state.labelling.task.labels.name_of(self.find), float(self.recall), screening.found(state))

    def screening(self, state: LabellingState) -> "ScreeningCounts":
        return screening.counts(state)

    def cautions(self, state: LabellingState) -> list[str]:
        return screening.cautions(state)


GOAL = Recall
