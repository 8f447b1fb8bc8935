"""The edges that divide a corpus's items into five grades of difficulty, for one model and task."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from cp_tui.conformal.groups import DIFFICULTY, PLACE, Grouping, edges_of_fifths
from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import calibration_files, corpus_scores
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.tasks import Task

_SENTENCES = 500


def file_name(task: Task, drawing: Drawing) -> str:
    return f"edges-{corpus_scores.file_name(task, 1, drawing)}"


def graded(task: Task, edges: Sequence[float]) -> Grouping:
    """Where blanks have places, the grades divide those, so that no place loses its own guarantee."""
    return Grouping(DIFFICULTY, edges, within_places=PLACE in task.scope.groupings)


def grouping_for(model: Model, task: Task, by: str, drawing: Drawing = AS_TRAINED) -> Grouping:
    """Edges that are not shipped are computed once. Other kinds of group have none."""
    if by != DIFFICULTY:
        return Grouping(by)
    if not corpus_for(task).is_known_text:
        raise CpTuiError(
            f"No corpus here can calibrate {task.name} by difficulty.",
            "Your own items can, with `cp-tui recalibrate --group difficulty`.",
        )
    for folder in calibration_files.folders(model):
        parts = calibration_files.read(folder / file_name(task, drawing), model, task)
        if parts:
            return graded(task, parts["edges"].tolist())
    return graded(task, compute(model, task, drawing, calibration_files.own_folder(model)))


def compute(model: Model, task: Task, drawing: Drawing, folder: Path) -> list[float]:
    """The edges come from the development slice, so they are fixed before any calibration item is seen."""
    corpus = corpus_for(task)
    chosen = islice(drawing.examples(task, corpus, corpus.splits(model.config.split).development), _SENTENCES)
    found = distributions(model, task, [each.query for each in chosen], "Grading difficulty")
    edges = edges_of_fifths(distribution.best_score for (distribution,) in found)
    calibration_files.write({"edges": edges}, model, task, folder / file_name(task, drawing))
    return edges
