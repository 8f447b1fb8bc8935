"""What the planner, the certificate, the screen and the commands ask of a kind of answer. `kinds` has each one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cp_tui import kind_folders
from cp_tui.annotation.answers import Answer, OneLabel, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Offered
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.labelling.learning.learning import Learning
    from cp_tui.labelling.learning.settings import LearnerSettings
    from cp_tui.labelling.models.exporting import PortableModel
    from cp_tui.labelling.reading.job import Read, ToRead
    from cp_tui.labelling.scores.scoring import Scoring
    from cp_tui.predictors.core.catalog import Catalog
    from cp_tui.predictors.core.model import Model
    from cp_tui.study.labelling.corpus import Labelling
    from cp_tui.study.labelling.suggestions import AnySuggestions, Suggestions
    from cp_tui.study.storage.file import Study
    from cp_tui.tui.widgets.marking_view import MarkingView

MOST_CANDIDATES, MOST_LISTED = 9, 10
Ranked = Mapping[str, float | None]  # the model's short list of keys, which may be older than the labels


class InView(NamedTuple):
    """The certificate's words for what people could see."""

    suggestion: str  # what a suggestion showed
    unaided: str  # what they saw without one
    never_suggested: str  # a whole sentence


class AnswerKind(ABC):
    """As it stands, an answer is one label, and a candidate's key is that label's id.

    The screen loads every kind and must load no NumPy. So a kind imports its reader, learner and scores when asked.
    """

    mode = Mode.LABEL
    answer_type: type[Answer] = OneLabel
    rule = ""  # for the certificate: when a unit counts as wrong, if that needs saying
    about_suggestions = ""  # This follows `instructions` where --suggest is on.
    without_suggestions = "In this stage the {noun}s are in a fixed order, with no probabilities."
    makes_its_models = False  # Its models come from `model`, and not from the host's catalog.
    has_a_classifier = False  # A model can give each new text its whole answer, which is one label.
    can_be_sought = False  # --find works with it.
    has_an_encoder = False  # Its model can be fine-tuned, read while people answer, and guess at a label that is added.

    def __init__(self, task: Task) -> None:
        self.task, self.labels, self.noun = task, task.labels, task.labels.noun

    @staticmethod
    @abstractmethod
    def suits(task: Task, several: bool) -> bool:
        """Whether it is the kind for this task, with or without --several."""

    @abstractmethod
    def read(self, job: "ToRead") -> "Read":
        """What the models make of each unit, before anyone has answered."""

    @abstractmethod
    def learning(self) -> type["Learning"]: ...

    @abstractmethod
    def learner_settings(self, labelling: "Labelling") -> "LearnerSettings": ...

    @abstractmethod
    def scoring(self) -> "Scoring":
        """What `compare-models` reports."""

    def view(self) -> type["MarkingView"] | None:
        """None where a list of candidates will do."""
        return None

    @property
    def instructions(self) -> str:
        return (
            f"{self.task.scope.how_to_read} Press the digit of the {self.noun} that fits it best. That saves at once, "
            "and u goes back. If none of those listed fits, press t and type its name or a word of its description. "
            "Go by your own reading, and not by the labels' order."
        )

    def in_view(self, is_an_audit: bool) -> InView:
        favoured = f"which {self.noun} the model favoured{' or the file had' if is_an_audit else ''}"
        never_suggested = f"The list was in a fixed order, and did not show {favoured}."
        return InView(favoured, "a list in a fixed order", never_suggested)

    def read_while_people_answer(self, study: "Study", instead: str | None) -> None:
        """Only a kind that `has_an_encoder` is asked to."""
        raise NotImplementedError

    def model(self, study: "Study | None", catalog: "Catalog", name: str) -> "Model":
        """What a name in --models means."""
        raise NotImplementedError

    def portable_model(self, study: "Study") -> "PortableModel | None":
        """What `export --model` writes, if the kind has such a model."""
        return None

    def labels_in_file(self, document: Document) -> list[tuple[str, ...]]:
        """For each unit of an audited document, the labels that the file gave it."""
        stored = map(self.labels.stored, document.labels_in(self.labels.column))
        return [(label,) if label else () for label in stored]

    def before_learning(self, likeliest: "Suggestions") -> "AnySuggestions":
        """The suggestions for the first units, from a list of each one's likeliest labels."""
        return likeliest

    def first_marks(self, offered: Offered) -> Answer | None:
        """What is marked in the text when a unit is first shown."""
        return None

    def exported(self, answer: Answer | None) -> str | list[str] | Answer:
        """The answer as a format takes it. None stands for a unit that has no answer."""
        return self.labels.name_of(answer.labels[0]) if answer else ""

    def loose_key(self, document: Document) -> str:
        """`simulate` looks for a document by this, if its file has none with the very same parts."""
        return ""

    def cells_for(self, document: Document, known: Document) -> list[str]:
        """The answers that another file's copy of a document gives to this one."""
        return known.labels_in(self.labels.column)

    def answer(self, key: str) -> Answer | None:
        """It is None if a label in it has been removed."""
        return OneLabel(key).relabelled(self.labels.present)

    def fits(self, answer: Answer) -> bool:
        return isinstance(answer, self.answer_type)

    def keys(self, answers: Sequence[Answer]) -> list[str]:
        return [label for answer in answers for label in answer.labels]

    @property
    def on_screen(self) -> str:
        if len(self.labels.ids) <= MOST_LISTED:
            count = "" if self.labels.added_at or self.labels.has_former_labels else f"{len(self.labels.ids)} "
            return f"listed all {count}{self.noun}s"
        return f"listed the model's {MOST_CANDIDATES} likeliest {self.noun}s, and any other could be typed"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """Without chances, the order tells nothing of the model's choice."""
        labels, chances = self.labels, dict[str, float]()
        for given, chance in ranked.items():
            label = labels.present(given)
            if label:
                chances[label] = chances.get(label, 0) + (chance or 0)
        if len(labels.ids) <= MOST_LISTED:
            listed = list(labels.ids)
        else:
            listed = list(dict.fromkeys([*chances, *labels.all_present(labels.added_at)]))[:MOST_CANDIDATES]
            listed = listed if with_chances else sorted(listed, key=labels.ids.index)
        return {label: chances.get(label, 0) if with_chances else None for label in listed}

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """Another answer, chosen by a number from 0 to 1."""
        others = [it for it in self.labels.ids if it not in answer.labels and self.labels.is_offered(it, True)]
        return OneLabel(others[int(draw * len(others))])


class MarkedText(AnswerKind):
    """An answer points at parts of the text, and a candidate's key is a whole stored answer."""

    def answer(self, key: str) -> Answer | None:
        return read_answer(key).relabelled(self.labels.present)

    def keys(self, answers: Sequence[Answer]) -> list[str]:
        return [answer.key for answer in answers if not answer.is_skip]

    def exported(self, answer: Answer | None) -> str | list[str] | Answer:
        return answer or ""


def find_kind(task: Task, several: bool = False) -> AnswerKind | None:
    kinds = (kind for each in kind_folders.defined("kind", "KINDS") for kind in each)
    return next((kind(task) for kind in kinds if kind.suits(task, several)), None)


def kind_for(task: Task, several: bool) -> AnswerKind:
    kind = find_kind(task, several)
    if not kind:
        raise CpTuiError(f"`cp-tui label` has no task '{task.name}'.", "`cp-tui label --help` lists those that it has.")
    return kind
