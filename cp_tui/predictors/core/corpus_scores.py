"""A model's scores on a corpus's calibration split: shipped beside its weights, or computed once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from cp_tui import outputs, paths
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.scores import adaptive
from cp_tui.corpora import corpus_for
from cp_tui.corpora.corpus import Corpus
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, SIGNS_OF_DAMAGE
from cp_tui.seeding import uniform
from cp_tui.tasks import Task
from cp_tui.tasks.scopes import EVERY_TOKEN
from cp_tui.text.context import DOCUMENT, EXTENTS, SENTENCE
from cp_tui.text.places import ELSEWHERE

DEFAULT_SENTENCES = 1_000
_MOST_HARD_PLACES = 2  # Sentences with more are too rare to calibrate apart.


@dataclass(frozen=True)
class CorpusScores:
    """Each array has one entry for each answer, in the order of `calibration_examples`."""

    scores: np.ndarray
    aps: np.ndarray
    sentences: np.ndarray  # numbered from 0
    places: np.ndarray
    ranks: np.ndarray | None  # The first release stored no ranks.
    documents: np.ndarray | None = None  # numbered from 0, where the task resamples them

    @property
    def resampled(self) -> np.ndarray:
        return self.sentences if self.documents is None else self.documents

    def pooled(self) -> Calibration:
        """Returns the calibration for a unit drawn at random from any sentence that has one."""
        return Calibration(self.scores, sentences=self.resampled)

    def on_ranks(self) -> Calibration | None:
        return None if self.ranks is None else Calibration(self.ranks)

    def at(self, place: str) -> Calibration:
        """Returns the calibration for blanks in one place. A sentence's blanks there share a weight of one."""
        chosen = self.places == place
        sentences = self.sentences[chosen]
        return Calibration(self.scores[chosen], 1 / np.bincount(sentences)[sentences], sentences)

    def joint(self, blanks: int, places: Sequence[str]) -> Calibration:
        """Returns the calibration for all of a sentence's blanks at once, from sentences with as many hard places."""
        hard = (self.places != ELSEWHERE).reshape(-1, blanks).sum(axis=1)
        wanted = sum(place != ELSEWHERE for place in places)
        alike = np.minimum(hard, _MOST_HARD_PLACES) == min(wanted, _MOST_HARD_PLACES)
        return Calibration(self.scores.reshape(-1, blanks).max(axis=1)[alike])


def calibration_examples(
    model: Model, task: Task, units: int = 1, corpus: Corpus | None = None, drawing: Drawing = AS_TRAINED
) -> Iterator[Example]:
    """Yields the examples of the whole calibration split. Stored scores cover only the first of them."""
    corpus = corpus or corpus_for(task)
    return drawing.examples(task, corpus, corpus.splits(model.config.split).calibration, units)


def made_in_training(model: Model, task: Task) -> list[tuple[int, Drawing]]:
    """Lists the unit count and drawing of each calibration that training makes. Others are made on first use."""
    if model.config.kind != IN_CONTEXT:
        return [(units, AS_TRAINED) for units in task.scope.calibrated_counts]
    several = [(units, Drawing(SENTENCE)) for units in task.scope.calibrated_counts[1:]]
    content = [(1, Drawing(extent, content=True)) for extent in (SENTENCE, DOCUMENT)]
    return [*((1, Drawing(extent)) for extent in EXTENTS), *several, *content]


def with_adaptive_scores(distribution: Distribution, example: Example, answer: int) -> Distribution:
    draw = uniform("aps", example.sentence.number, answer)
    return Distribution(distribution.labels, adaptive(distribution.scores, draw))


def file_name(task: Task, units: int, drawing: Drawing = AS_TRAINED) -> str:
    parts = [task.name, "every-token" if units == EVERY_TOKEN else str(units), drawing.name]
    return "-".join(filter(None, parts)) + ".npz"


def computed_folder(model: Model, data_folder: Path) -> Path:
    return data_folder / "calibrations" / model.fingerprint


def stored(
    model: Model, task: Task, units: int = 1, ranked: bool = False, drawing: Drawing = AS_TRAINED
) -> CorpusScores | None:
    folders = [model.folder / CALIBRATIONS, *(computed_folder(model, data) for data in paths.data_folders())]
    found = (_read(folder / file_name(task, units, drawing), model, task, units) for folder in folders)
    return next((each for each in found if each and (each.ranks is not None or not ranked)), None)


def obtain(
    model: Model, task: Task, units: int = 1, ranked: bool = False, drawing: Drawing = AS_TRAINED
) -> CorpusScores:
    """The stored scores, or else new ones, which are kept in the user's own folder."""
    model.require(task)
    if not corpus_for(task).has_sentences:
        nothing = np.zeros(0, dtype=int)
        return CorpusScores(nothing, nothing, nothing, nothing.astype(str), nothing)
    if not corpus_for(task).is_known_text:  # Without the text, only stored scores are available.
        while model.members and not stored(replace(model, half=False), task, units):
            model = model.members[0]
        model = replace(model, half=False)
    found = stored(model, task, units, ranked, drawing)
    return found or compute(model, task, units, computed_folder(model, paths.home()), drawing=drawing)


def _read(file: Path, model: Model, task: Task, units: int) -> CorpusScores | None:
    """The scores in `file`, provided that they came from exactly this model and task."""
    try:
        with np.load(file, allow_pickle=False) as saved:
            parts = dict(saved)
        owner, scores, aps = parts["belongs_to"].tolist(), parts["scores"], parts["aps"]
    except (FileNotFoundError, PermissionError):
        return None
    except (OSError, *SIGNS_OF_DAMAGE) as error:
        raise CpTuiError(f"The calibration {file} is damaged.", "Delete it, and it will be computed again.") from error
    if owner != [model.fingerprint, task.name]:
        return None
    if "places" not in parts:
        parts["sentences"], parts["places"] = _layout(task, calibration_examples(model, task, units), len(scores))
    return CorpusScores(scores, aps, parts["sentences"], parts["places"], parts.get("ranks"), parts.get("documents"))


def _layout(task: Task, chosen: Iterable[Example], answers: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the sentence number and the place of each of the first `answers` answers."""
    pairs = ((number, place) for number, example in enumerate(chosen) for place in task.scope.places(example.query))
    sentences, places = zip(*islice(pairs, answers), strict=True)
    return np.array(sentences, dtype=np.int32), np.array(places)


def score_examples(model: Model, task: Task, chosen: list[Example], doing: str = "") -> CorpusScores:
    rows = []
    predicted = distributions(model, task, [example.query for example in chosen], doing)
    for example, found in zip(chosen, predicted, strict=True):
        for number, (distribution, answer) in enumerate(zip(found, example.answers, strict=True)):
            aps = with_adaptive_scores(distribution, example, number).score(answer)
            rows.append((distribution.score(answer), aps, distribution.rank(answer)))
    scores, aps_scores, ranks = np.array(rows, dtype=np.float32).T
    documents = np.unique([example.sentence.document for example in chosen], return_inverse=True)[1]
    by_document = documents if task.split == "document" else None
    return CorpusScores(scores, aps_scores, *_layout(task, chosen, len(rows)), ranks, by_document)


def compute(
    model: Model, task: Task, units: int, folder: Path, corpus: Corpus | None = None, drawing: Drawing = AS_TRAINED
) -> CorpusScores:
    config, file = model.config, folder / file_name(task, units, drawing)
    count = config.several_blanks if units > 1 else config.calibration.get(task.name, DEFAULT_SENTENCES)
    chosen = list(islice(calibration_examples(model, task, units, corpus, drawing), count))
    if not chosen:
        raise CpTuiError(f"No calibration sentence is long enough for {task.name}.", "Train on more text.")
    result = score_examples(model, task, chosen, f"Calibrating {file.stem} on {corpus_for(task).title}")
    save(result, model, task, file)
    return result


def save(scores: CorpusScores, model: Model, task: Task, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    parts = {name: values for name, values in vars(scores).items() if values is not None}
    with outputs.replacing(file) as scratch, scratch.open("wb") as content:
        np.savez_compressed(content, belongs_to=[model.fingerprint, task.name], **parts)
