"""What a task is."""

from dataclasses import dataclass
from fractions import Fraction

from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.units import Unit

DEFAULT_MODELS = ("bilstm", "bert")


@dataclass(frozen=True)
class Task:
    name: str
    labels: LabelSet
    unit: Unit
    head: str  # the output of a model that answers it
    question: str  # stands above the rows
    instructions: str  # for the introduction and the help
    confidence: Fraction = Fraction(9, 10)
    has_one_answer: bool = False  # as a rule just one label fits, so a person who rejects the corpus's may be right
    models: tuple[str, ...] = DEFAULT_MODELS  # unless the user names others
    takes_context: bool = False  # Its blanks may come with their passage, and may hide contractions.
