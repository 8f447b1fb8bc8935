"""How a study's items are divided into groups that are calibrated apart."""

from cp_tui.conformal.groups import DIFFICULTY, FIFTHS, Grouping, edges_of_fifths
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import difficulty
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.models import study_models
from cp_tui.study.rounds import calibrations, models
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.storage.file import Study


def in_use(study: Study, evidence: Evidence) -> str:
    """What the study's most recently used calibration for this target is grouped by, if anything."""
    task, target = evidence.snapshot.task, evidence.guarantee.name
    versions = (
        calibrations.for_target(study, task, target, model.uid) for model in models.current(study, task).values()
    )
    return next((own[0].grouped_by for own in versions if own), "")


def takes_edges_from_test_items(catalog: Catalog, evidence: Evidence, model: StudyModel, by: str) -> bool:
    """A corpus's items take the edges of its development slice. Others take those of their own held-out items."""
    if by != DIFFICULTY:
        return False
    is_the_corpus = evidence.source.text == corpus_for(evidence.snapshot.task).title and model.name != ADAPTER
    return not is_the_corpus or not study_models.weights_of(catalog, model)


def for_a_study(study: Study, catalog: Catalog, evidence: Evidence, model: StudyModel, by: str) -> Grouping:
    """Edges use a model's probabilities and no answers."""
    snapshot = evidence.snapshot
    if by != DIFFICULTY:
        return Grouping(by)
    if not takes_edges_from_test_items(catalog, evidence, model, by):
        drawing = study_models.drawing_of(snapshot.task, study.settings)
        return difficulty.grouping_for(study_models.existing(catalog, model).model, snapshot.task, by, drawing)
    seen = snapshot.seen_in_training.get(model.uid, set())
    held_out = [item for item in snapshot.items if item.role == "test" and item.uid not in seen]
    if len(held_out) < len(FIFTHS):
        raise CpTuiError(
            f"Grading by difficulty needs {len(FIFTHS)} held-out items.", "Add some with `cp-tui prepare`."
        )
    best = [snapshot.predictions[item.uid, model.uid].scores[0] for item in held_out]
    return difficulty.graded(snapshot.task, edges_of_fifths(best))
