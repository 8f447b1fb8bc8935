"""All the entities of a sentence, as one answer."""

import re
from typing import TYPE_CHECKING

from cp_tui.annotation.answers import Answer, Entities, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Offered
from cp_tui.formats.base import Document
from cp_tui.kinds.entities.file_layouts.sentences import entities_of
from cp_tui.kinds.entities.task import TASK
from cp_tui.labelling.learning.settings import LearnerSettings, Prior
from cp_tui.study.labelling.answer_kind import InView, MarkedText, Ranked
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.labelling.learning.learning import Learning
    from cp_tui.labelling.models.exporting import PortableModel
    from cp_tui.labelling.reading.job import Read, ToRead
    from cp_tui.labelling.scores.scoring import Scoring
    from cp_tui.study.storage.file import Study
    from cp_tui.tui.widgets.marking_view import MarkingView

_SETTINGS = LearnerSettings(
    3.5, 80, 3, (3.5, 0.7, 0.5), Prior(0.8, 0.4), least_log_p=-12, growth=0.15, freezing_share=1
)
_NO_LETTER = re.compile(r"[\W_]")


class SetOfEntities(MarkedText):
    mode, answer_type = Mode.ENTITIES, Entities
    rule = "A sentence counts as wrong unless all of its spans and their types match."
    about_suggestions = "Marks that are there already are only proposals, so correct them."
    without_suggestions = "Each starts blank."

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.noun = "annotation"

    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task.name == TASK.name

    def read(self, job: "ToRead") -> "Read":
        from cp_tui.kinds.entities.reading import EntityReader

        return EntityReader(job).read()

    def learning(self) -> type["Learning"]:
        from cp_tui.kinds.entities.learning import EntityLearning

        return EntityLearning

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return _SETTINGS

    def scoring(self) -> "Scoring":
        from cp_tui.kinds.entities.report import SCORING

        return SCORING

    def portable_model(self, study: "Study") -> "PortableModel":
        from cp_tui.kinds.entities import model_export

        return model_export.portable_model(study)

    def view(self) -> type["MarkingView"]:
        from cp_tui.kinds.entities.view import EntityView

        return EntityView

    @property
    def instructions(self) -> str:
        return (
            "Mark every entity in the sentence. Move with the arrows or tab, or press t, type the start of a word and "
            "press enter. Stretch the selection with > and <, and press the digit of its type. x unmarks. Enter saves "
            "the sentence, also when it has no entities, and u goes back."
        )

    def in_view(self, is_an_audit: bool) -> InView:
        suggestion = f"the {'file' if is_an_audit else 'model'}'s entities for people to correct"
        return InView(suggestion, "a blank sentence", "Every sentence started blank, with no proposal from the model.")

    def first_marks(self, offered: Offered) -> Answer:
        """A sentence starts with the model's proposal if one is offered, and otherwise blank."""
        return next(filter(None, map(self.answer, offered)), Entities(()))

    def loose_key(self, document: Document) -> str:
        """Files of entities differ in their spacing and their division into words, but not in their letters."""
        return _NO_LETTER.sub("", "".join(document.parts))

    def cells_for(self, document: Document, known: Document) -> list[str]:
        """Entities are moved to the same characters of the study's own sentence, whose spacing may differ."""
        cells, theirs, ours = super().cells_for(document, known), known.parts[0], document.parts[0]
        if theirs == ours or not cells[0]:
            return cells
        if "".join(theirs.split()) != "".join(ours.split()):
            return [""]
        visible = ([at for at, character in enumerate(text) if not character.isspace()] for text in (theirs, ours))
        moved, answer = dict(zip(*visible, strict=False)), read_answer(cells[0])
        assert isinstance(answer, Entities)
        return [entities_of(ours, ((moved[it.start], moved[it.end - 1] + 1, it.label) for it in answer.entities)).key]

    @property
    def on_screen(self) -> str:
        return "listed all types"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """A proposal to correct, or nothing."""
        return dict(list(ranked.items())[:with_chances])

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """One entity is overlooked. A sentence with none has nothing to overlook."""
        assert isinstance(answer, Entities)
        return Entities(each for at, each in enumerate(answer.entities) if at != int(draw * len(answer.entities)))


KINDS = [SetOfEntities]
