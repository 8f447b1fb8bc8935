"""A model's scores on Brown's calibration split: shipped beside its weights, or computed once."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from cp_tui import paths
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.scores import adaptive
from cp_tui.corpus import examples
from cp_tui.corpus.examples import EVERY_TOKEN, Example
from cp_tui.corpus.splits import splits
from cp_tui.errors import CpTuiError
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.catalog import CALIBRATIONS, Model
from cp_tui.predictors.inference import distributions
from cp_tui.seeding import uniform
from cp_tui.tasks import Task

MOST_BLANKS = 3


@dataclass(frozen=True)
class Reference:
    """One entry for each answer, in the order of `calibration_examples`."""

    scores: np.ndarray
    aps: np.ndarray
    words: np.ndarray  # how many words the answer has

    def each_blank(self, blanks: int = 1) -> Calibration:
        """A sentence has weight one, shared among its blanks."""
        return Calibration(self.scores, np.full(len(self.scores), 1 / blanks))

    def joint(self, blanks: int) -> Calibration:
        return Calibration(self.scores.reshape(-1, blanks).max(axis=1))


def calibration_examples(model: Model, task: Task, blanks: int = 1) -> list[Example]:
    count = model.config["several_blanks"] if blanks > 1 else model.config["calibration"][task.name]
    return examples.first(count, task, splits(model.config["split"]).calibration, blanks)


def with_adaptive_scores(distribution: Distribution, example: Example, answer: int) -> Distribution:
    draw = uniform("aps", example.sentence.number, answer)
    return Distribution(distribution.labels, adaptive(distribution.scores, draw))


def file_name(task: Task, blanks: int) -> str:
    return f"{task.name}-{'every-token' if blanks == EVERY_TOKEN else blanks}.npz"


def _places(model: Model, task: Task, blanks: int) -> list[Path]:
    folders = [
        model.folder / CALIBRATIONS,
        *(data / "calibrations" / model.fingerprint for data in paths.data_folders()),
    ]
    return [folder / file_name(task, blanks) for folder in folders]


def stored(model: Model, task: Task, blanks: int = 1) -> Reference | None:
    return next(filter(None, (_read(file, model, task) for file in _places(model, task, blanks))), None)


def reference(model: Model, task: Task, blanks: int = 1) -> Reference:
    """The stored scores, or else new ones, which are kept in the user's own folder."""
    return stored(model.require(task), task, blanks) or compute(model, task, blanks, _places(model, task, blanks)[1])


def _read(file: Path, model: Model, task: Task) -> Reference | None:
    """The scores in `file`, provided that they came from exactly this model and task."""
    try:
        with np.load(file, allow_pickle=False) as saved:
            matches = saved["belongs_to"].tolist() == [model.fingerprint, task.name]
            return Reference(saved["scores"], saved["aps"], saved["words"]) if matches else None
    except (FileNotFoundError, PermissionError):
        return None
    except (ValueError, EOFError, BadZipFile) as error:
        raise CpTuiError(f"The calibration {file} is damaged. Delete it, and it will be computed again.") from error


def compute(model: Model, task: Task, blanks: int, file: Path) -> Reference:
    chosen = calibration_examples(model, task, blanks)
    predicted = distributions(model, task, [e.query for e in chosen], f"Calibrating {file.stem} on Brown")
    rows = [
        (
            blank.score(answer),
            with_adaptive_scores(blank, example, number).score(answer),
            answer.count(" ") + 1,
        )
        for example, found in zip(chosen, predicted, strict=True)
        for number, (blank, answer) in enumerate(zip(found, example.answers, strict=True))
    ]
    scores, aps, words = np.array(rows, dtype=np.float32).T
    result = Reference(scores, aps, words.astype(np.uint8))
    file.parent.mkdir(parents=True, exist_ok=True)
    with paths.replacing(file) as scratch, scratch.open("wb") as content:
        np.savez_compressed(content, belongs_to=[model.fingerprint, task.name], **vars(result))
    return result
