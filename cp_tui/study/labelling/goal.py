"""What the planner, the certificate, the screen and the commands ask of a labelling's goal. `goals` has each one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from cp_tui import kind_folders
from cp_tui.annotation.answers import Answer
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet

if TYPE_CHECKING:
    from cp_tui.labelling.learning.label_predictions import Ranking
    from cp_tui.labelling.learning.settings import LearnerSettings
    from cp_tui.labelling.planning.strategy import Strategy
    from cp_tui.labelling.scores.results import ScreeningCounts
    from cp_tui.study.labelling.corpus import Labelling
    from cp_tui.study.labelling.progress import LabellingState


class Claim(NamedTuple):
    sentences: list[str]  # They open the certificate.
    is_met: bool
    recall: float | None = None


class Finds(NamedTuple):
    """How a search is getting on. Any other goal leaves these as they are."""

    find: str | None = None
    recall: float | None = None
    found: int | None = None


class Goal(ABC):
    """The screen loads every goal and must load no NumPy. So a goal imports its strategy and learner when asked."""

    stages: Mapping[str, str]  # For annotators: what each stage after the pilot asks of them.
    covers_every_label = True  # Its sample is drawn from all units, and its bound is about all labels together.
    gains_from_tuning = True
    option: str  # that of `label` which makes it stricter or looser
    priced_bounds: Sequence[Fraction] = ()  # the error rates whose work is estimated beside its own

    def __init__(self, error: Fraction, find: str, recall: Fraction) -> None:
        self.error, self.find, self.recall = error, find, recall

    @staticmethod
    @abstractmethod
    def suits(find: str) -> bool:
        """Whether it is the goal with or without --find."""

    @property
    @abstractmethod
    def terms(self) -> tuple[object, ...]:
        """Two goals are the same if these are."""

    @property
    @abstractmethod
    def in_brief(self) -> str: ...

    @abstractmethod
    def in_words(self, labels: LabelSet) -> str: ...

    @abstractmethod
    def on_screen(self, study: Study, labelling: "Labelling", annotator: str) -> str:
        """For the heading. It must be quick enough for every key."""

    @abstractmethod
    def is_an_error(self, answer: Answer, frozen: Callable[[], Answer]) -> bool:
        """Whether a sampled unit counts against the bound."""

    @abstractmethod
    def strategy(self) -> type["Strategy"]: ...

    @abstractmethod
    def ranking(self, label_ids: Sequence[str]) -> "Ranking":
        """How probabilities become the label that would stand and the doubt of it, where a unit has one label."""

    @abstractmethod
    def claim(self, state: "LabellingState", most_wrong: int, confidence: float) -> Claim: ...

    @abstractmethod
    def method(self, state: "LabellingState") -> list[str]:
        """The certificate's account of the freeze, the sample and the cut."""

    def learner_settings(self, labelling: "Labelling") -> "LearnerSettings":
        return labelling.kind.learner_settings(labelling)

    @property
    def weights(self) -> Mapping[str, float]:
        """The labels whose answers count more than once in learning."""
        return {}

    def why_not_to_change(self, before: LabelSet, after: LabelSet) -> str:
        """It is empty unless a change of the labels would take away what the goal is about."""
        return ""

    def depends_on(self, label: str | None) -> bool:
        """Whether a merge into this label changes the question that a sample answered."""
        return False

    def finds(self, state: "LabellingState") -> Finds:
        return Finds()

    def screening(self, state: "LabellingState") -> "ScreeningCounts | None":
        return None

    def cautions(self, state: "LabellingState") -> list[str]:
        """For whoever reads the results for each label beside the certificate."""
        return []


def goal_for(error: Fraction, find: str, recall: Fraction) -> Goal:
    goal = next(each for each in kind_folders.defined("goal", "GOAL", "goals") if each.suits(find))
    return goal(error, find, recall)
