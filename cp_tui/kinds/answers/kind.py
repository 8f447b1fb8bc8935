"""One span of a passage, or none, as the answer to a question."""

from typing import TYPE_CHECKING

from cp_tui.annotation.answers import Answer, Extract, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Offered
from cp_tui.labelling.learning.settings import LearnerSettings, Prior
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES, MarkedText, Ranked
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.tasks import ANSWERS, Task

if TYPE_CHECKING:
    from cp_tui.labelling.learning.learning import Learning
    from cp_tui.labelling.reading.job import Read, ToRead
    from cp_tui.labelling.scores.scoring import Scoring
    from cp_tui.predictors.core.catalog import Catalog
    from cp_tui.predictors.core.model import Model
    from cp_tui.study.storage.file import Study
    from cp_tui.tui.widgets.marking_view import MarkingView

_SETTINGS = LearnerSettings(0, 40, 2, (0.3, 0, 1), Prior(0.8, 0.4), least_log_p=-12, growth=0.3, freezing_share=1.5)


class OneExtract(MarkedText):
    mode, answer_type = Mode.EXTRACT, Extract
    rule = "Two answers count as the same if they match after SQuAD's normalisation."
    makes_its_models = True

    @staticmethod
    def suits(task: Task, several: bool) -> bool:
        return task is ANSWERS

    def read(self, job: "ToRead") -> "Read":
        from cp_tui.kinds.answers import reading

        return reading.read(job)

    def learning(self) -> type["Learning"]:
        from cp_tui.kinds.answers.learning import ExtractLearning

        return ExtractLearning

    def learner_settings(self, labelling: Labelling) -> LearnerSettings:
        return _SETTINGS

    def scoring(self) -> "Scoring":
        from cp_tui.labelling.scores.scoring import BY_LABEL

        return BY_LABEL

    def model(self, study: "Study | None", catalog: "Catalog", name: str) -> "Model":
        from cp_tui.kinds.answers import reading

        return reading.model_named(catalog, name)

    def view(self) -> type["MarkingView"]:
        from cp_tui.kinds.answers.view import ExtractView

        return ExtractView

    @property
    def instructions(self) -> str:
        return (
            "Find the words of the passage that answer the question. If they are listed, press their digit. Otherwise "
            "press t, type them and press enter. > and < stretch the selection, and enter saves it. If there is no "
            "answer, press n. u goes back."
        )

    @property
    def on_screen(self) -> str:
        return f"listed up to {MOST_CANDIDATES} of the model's likeliest spans, and any other could be marked"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """Saying that there is no answer has a key of its own. The fixed order is that of the passage."""
        spans = {key: answer for key in ranked if isinstance(answer := read_answer(key), Extract) and answer.words}
        if with_chances:
            return {key: ranked[key] or 0 for key in list(spans)[:MOST_CANDIDATES]}
        return dict.fromkeys(sorted(list(spans)[:MOST_CANDIDATES], key=lambda key: (spans[key].start, spans[key].end)))

    def slipped(self, answer: Answer, draw: float) -> Answer:
        return Extract()


KINDS = [OneExtract]
