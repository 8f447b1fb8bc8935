"""A model's scores on a corpus's calibration split: shipped beside its weights, or computed once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from cp_tui import paths
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.scores import adaptive
from cp_tui.corpora import corpus_for, examples
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.inference import distributions
from cp_tui.predictors.model import Model
from cp_tui.predictors.model_files import CALIBRATIONS
from cp_tui.seeding import uniform
from cp_tui.tasks import Task
from cp_tui.tasks.units import EVERY_TOKEN

DEFAULT_SENTENCES = 1_000


@dataclass(frozen=True)
class CorpusScores:
    """One entry for each answer, in the order of `calibration_examples`."""

    scores: np.ndarray
    aps: np.ndarray
    words: np.ndarray  # how many words the answer has

    def of_length(self, words: int) -> "CorpusScores":
        chosen = self.words == words
        return CorpusScores(self.scores[chosen], self.aps[chosen], self.words[chosen])

    def each_blank(self, blanks: int = 1) -> Calibration:
        """A sentence has weight one, shared among its blanks."""
        return Calibration(self.scores, np.full(len(self.scores), 1 / blanks))

    def joint(self, blanks: int) -> Calibration:
        return Calibration(self.scores.reshape(-1, blanks).max(axis=1))


def calibration_examples(model: Model, task: Task, units: int = 1) -> Iterator[Example]:
    """The whole split, of which stored scores cover the first part."""
    return examples.draw(task, corpus_for(task).splits(model.config.split).calibration, units)


def with_adaptive_scores(distribution: Distribution, example: Example, answer: int) -> Distribution:
    draw = uniform("aps", example.sentence.number, answer)
    return Distribution(distribution.labels, adaptive(distribution.scores, draw))


def file_name(task: Task, units: int) -> str:
    return f"{task.name}-{'every-token' if units == EVERY_TOKEN else units}.npz"


def computed_folder(model: Model, data_folder: Path) -> Path:
    return data_folder / "calibrations" / model.fingerprint


def stored(model: Model, task: Task, units: int = 1) -> CorpusScores | None:
    folders = [model.folder / CALIBRATIONS, *(computed_folder(model, data) for data in paths.data_folders())]
    found = (_read(folder / file_name(task, units), model, task) for folder in folders)
    return next(filter(None, found), None)


def obtain(model: Model, task: Task, units: int = 1) -> CorpusScores:
    """The stored scores, or else new ones, which are kept in the user's own folder."""
    return stored(model.require(task), task, units) or compute(model, task, units, computed_folder(model, paths.home()))


def _read(file: Path, model: Model, task: Task) -> CorpusScores | None:
    """The scores in `file`, provided that they came from exactly this model and task."""
    try:
        with np.load(file, allow_pickle=False) as saved:
            matches = saved["belongs_to"].tolist() == [model.fingerprint, task.name]
            return CorpusScores(saved["scores"], saved["aps"], saved["words"]) if matches else None
    except (FileNotFoundError, PermissionError):
        return None
    except (ValueError, EOFError, BadZipFile) as error:
        raise CpTuiError(f"The calibration {file} is damaged.", "Delete it, and it will be computed again.") from error


def score_examples(model: Model, task: Task, chosen: list[Example], doing: str = "") -> CorpusScores:
    rows = []
    predicted = distributions(model, task, [example.query for example in chosen], doing)
    for example, found in zip(chosen, predicted, strict=True):
        for number, (distribution, answer) in enumerate(zip(found, example.answers, strict=True)):
            aps = with_adaptive_scores(distribution, example, number).score(answer)
            rows.append((distribution.score(answer), aps, len(task.unit.token_labels(answer))))
    scores, aps_scores, words = np.array(rows, dtype=np.float32).T
    return CorpusScores(scores, aps_scores, words.astype(np.uint8))


def compute(model: Model, task: Task, units: int, folder: Path) -> CorpusScores:
    config, file = model.config, folder / file_name(task, units)
    count = config.several_blanks if units > 1 else config.calibration.get(task.name, DEFAULT_SENTENCES)
    chosen = list(islice(calibration_examples(model, task, units), count))
    result = score_examples(model, task, chosen, f"Calibrating {file.stem} on {corpus_for(task).title}")
    folder.mkdir(parents=True, exist_ok=True)
    with paths.replacing(file) as scratch, scratch.open("wb") as content:
        np.savez_compressed(content, belongs_to=[model.fingerprint, task.name], **vars(result))
    return result
