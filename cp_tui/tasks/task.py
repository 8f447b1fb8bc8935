from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from cp_tui.conformal.groups import PLACE, claim_within
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.scopes import Scope
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.query import Query

DEFAULT_MODELS = ("bilstm", "bert")
_BY_DOCUMENT = "That is approximate, since sentences of one document are alike."


@dataclass(frozen=True)
class Task:
    name: str
    labels: LabelSet
    scope: Scope
    head: str  # the output of a model that answers it
    question: str  # stands above the candidates
    instructions: str  # for the introduction and the help
    confidence: Fraction = Fraction(9, 10)
    has_one_answer: bool = False  # as a rule just one label fits, so a person who rejects the corpus's may be right
    models: tuple[str, ...] = DEFAULT_MODELS  # unless the user names others
    takes_context: bool = False  # Its blanks may come with their passage, and may hide contractions.
    split: Literal["sentence", "document"] = "sentence"  # what must stay whole, in roles and in resamples
    asks_for_the_genre: bool = False  # If true, items do not show their genre.

    @property
    def caution(self) -> str:
        """This warning must follow any claim about the task's sets."""
        return _BY_DOCUMENT if self.split == "document" else ""

    def qualified(self, claim: str, grouped_by: str = "") -> str:
        return " ".join(filter(None, [claim, claim_within(grouped_by), self.caution]))

    def require_a_grouping(self, by: str | None) -> None:
        if by and by not in self.scope.groupings:
            lacking = {PLACE: "blanks to place", "class": "word to take the class of"}.get(by, f"group '{by}'")
            raise CpTuiError(
                f"{self.name} has no {lacking}.", f"Use --group {' or --group '.join(self.scope.groupings)}."
            )

    def may_give_away(self, other: "Task") -> bool:
        """Whether items of the two on one sentence can show each other's answers, as a whole text's can."""
        return self.name != other.name and any(isinstance(each.scope, WholeText) for each in (self, other))

    def of_item(self, query: Query) -> "Task":
        return replace(self, labels=self.labels.of_item(query))
