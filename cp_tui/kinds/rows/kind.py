"""A table's rows, with one label each or with any number."""

from typing import TYPE_CHECKING

from cp_tui.annotation.answers import NONE_FITS, Answer, OneLabel, SeveralLabels, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Offered
from cp_tui.formats.base import Document
from cp_tui.labelling.learning.settings import FOR_ROWS, LearnerSettings, Prior
from cp_tui.study.labelling.answer_kind import AnswerKind, Ranked
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.suggestions import SpanSuggestions, Suggestions
from cp_tui.tasks import OWN_LABELS, Task

if TYPE_CHECKING:
    from cp_tui.labelling.learning.learning import Learning
    from cp_tui.labelling.models.exporting import PortableModel
    from cp_tui.labelling.reading.job import Read, ToRead
    from cp_tui.labelling.scores.scoring import Scoring
    from cp_tui.predictors.core.catalog import Catalog
    from cp_tui.predictors.core.model import Model
    from cp_tui.study.storage.file import Study

# TF-IDF helps where a few labels stand for a judgment, such as a sentiment. It does not where many stand for topics.
_FEW_LABELS = 5
_FOR_FEW_LABELS = FOR_ROWS._replace(vector_scale=7, term_scale=10)
_FOR_TOLD_LABELS = FOR_ROWS._replace(
    vector_scale=3, term_scale=2, model_trust=Prior(0.5, 0.5), file_trust=Prior(2.5, 2)
)
_FOR_SEVERAL = LearnerSettings(
    8, 80, 2, (), Prior(0.7, 0.5), Prior(5, 2), term_scale=12, hint_trust=Prior(3, 2), independent=True, bias_mean=-4
)


class RowLabel(AnswerKind):
    can_be_sought = True
    has_an_encoder = True
    has_a_classifier = True
    makes_its_models = True

    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task.name == OWN_LABELS.name and not several

    def read(self, job: "ToRead") -> "Read":
        from cp_tui.kinds.rows import reading

        return reading.read(job)

    def read_while_people_answer(self, study: "Study", instead: str | None) -> None:
        from cp_tui.kinds.rows import late_reading

        late_reading.read(study, instead)

    def learning(self) -> type["Learning"]:
        from cp_tui.labelling.learning.learning import LabelLearning

        return LabelLearning

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        if labelling.has_confidences:
            return _FOR_TOLD_LABELS
        return _FOR_FEW_LABELS if len(labelling.first_ids) <= _FEW_LABELS else FOR_ROWS

    def scoring(self) -> "Scoring":
        from cp_tui.labelling.scores.scoring import BY_LABEL

        return BY_LABEL

    def model(self, study: "Study | None", catalog: "Catalog", name: str) -> "Model":
        from cp_tui.labelling.models import own_models

        return own_models.for_rows(study, catalog, self.task, name)

    def portable_model(self, study: "Study") -> "PortableModel | None":
        from cp_tui.kinds.rows import model_export

        return model_export.portable_model(study)


class RowLabels(RowLabel):
    """A candidate's key is a label's id. The machine's whole answer stands before them, under its own key."""

    mode, answer_type = Mode.SEVERAL, SeveralLabels
    rule = "A row counts as wrong unless all of its labels match."
    can_be_sought = False
    has_a_classifier = False

    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task.name == OWN_LABELS.name and several

    def learning(self) -> type["Learning"]:
        from cp_tui.kinds.rows.several_learning import SeveralLearning

        return SeveralLearning

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return _FOR_SEVERAL

    @property
    def instructions(self) -> str:
        return (
            "Read the text, and press the digit of every label that fits it. A second press takes a label off. If one "
            "that fits is not listed, press t and type its name. Enter saves the row, and n saves it with no label. "
            "u goes back."
        )

    def labels_in_file(self, document: Document) -> list[tuple[str, ...]]:
        return [read_answer(key).labels if key else () for key in document.labels_in("")]

    def before_learning(self, likeliest: Suggestions) -> SpanSuggestions:
        rows = [[(NONE_FITS.key, 0), *likeliest.candidates(place)] for place in range(len(likeliest.units))]
        return SpanSuggestions(list(likeliest.units), rows, self.answer)

    def exported(self, answer: Answer | None) -> list[str]:
        given = answer.labels if answer else ()
        return [self.labels.name_of(label) for label in self.labels.ids if label in given]

    def answer(self, key: str) -> Answer | None:
        return read_answer(key).relabelled(self.labels.present)

    def fits(self, answer: Answer) -> bool:
        return isinstance(answer, OneLabel | SeveralLabels)

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        labels = self.labels
        return super().offer({it: p for it, p in ranked.items() if labels.present(it) in labels.ids}, with_chances)

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """One label is overlooked, or one is added."""
        return SeveralLabels(sorted({*answer.labels} ^ {self.labels.ids[int(draw * len(self.labels.ids))]}))


KINDS = [RowLabel, RowLabels]
