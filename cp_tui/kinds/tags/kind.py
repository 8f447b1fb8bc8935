"""A tag for each word, from a set that taggers know or from a lab's own."""

from typing import TYPE_CHECKING

from cp_tui.labelling.learning.settings import FOR_WORDS, LearnerSettings
from cp_tui.study.labelling.answer_kind import AnswerKind
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.tasks import Task
from cp_tui.tasks.own_labels import is_own

if TYPE_CHECKING:
    from cp_tui.labelling.learning.learning import Learning
    from cp_tui.labelling.reading.job import Read, ToRead
    from cp_tui.labelling.scores.scoring import Scoring

_FOR_OWN_TAGS = FOR_WORDS._replace(vector_scale=12, iterations=60, bias_scale=3)


class KnownTag(AnswerKind):
    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task.scope.noun == "word" and not is_own(task)

    def read(self, job: "ToRead") -> "Read":
        from cp_tui.kinds.tags import reading

        return reading.read(job)

    def learning(self) -> type["Learning"]:
        from cp_tui.labelling.learning.learning import LabelLearning

        return LabelLearning

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return FOR_WORDS

    def scoring(self) -> "Scoring":
        from cp_tui.labelling.scores.scoring import BY_LABEL

        return BY_LABEL


class OwnTag(KnownTag):
    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task.scope.noun == "word" and is_own(task)

    def read(self, job: "ToRead") -> "Read":
        from cp_tui.kinds.tags.own_reading import OwnTagReader

        return OwnTagReader(job).read()

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return _FOR_OWN_TAGS


KINDS = [KnownTag, OwnTag]
