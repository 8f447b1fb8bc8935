"""A model's scores on a corpus's calibration split: shipped beside its weights, or computed once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from cp_tui.conformal.calibration import BEST, GROUP, Calibration
from cp_tui.conformal.groups import DIFFICULTY, UNGROUPED, Grouping
from cp_tui.conformal.scores import adaptive
from cp_tui.corpora import corpus_for
from cp_tui.corpora.corpus import Corpus
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core import calibration_files
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.migrations import stored_scores
from cp_tui.seeding import uniform
from cp_tui.tasks import Task
from cp_tui.tasks.scopes import EVERY_TOKEN
from cp_tui.text.context import DOCUMENT, EXTENTS, SENTENCE
from cp_tui.text.places import ELSEWHERE

DEFAULT_SENTENCES = 1_000
_MOST_HARD_PLACES = 2  # Sentences with more are too rare to calibrate apart.


@dataclass(frozen=True)
class CorpusScores:
    """Each array has one entry for each answer, in the order of `calibration_examples`.

    A file need not hold `ranks` and `best`, and many shipped ones do not. `obtain` computes them when they are needed.
    """

    scores: np.ndarray
    aps: np.ndarray
    sentences: np.ndarray  # numbered from 0
    places: np.ndarray
    ranks: np.ndarray | None  # for top-k lists
    documents: np.ndarray | None = None  # numbered from 0, where the task resamples them
    best: np.ndarray | None = None  # the score of the likeliest label, for grouping by difficulty
    tested: np.ndarray | None = None  # the scores of the test split, where a claim is only approximate

    @property
    def resampled(self) -> np.ndarray:
        return self.sentences if self.documents is None else self.documents

    def facts(self, grouping: Grouping = UNGROUPED) -> dict[str, np.ndarray]:
        facts = {} if self.best is None else {BEST: self.best}
        if grouping.by:
            best = facts.get(BEST, self.scores).tolist()  # Places need no best scores.
            facts[GROUP] = np.array(list(map(grouping.of, self.places.tolist(), best)), dtype=str)
        return facts

    def pooled(self, grouping: Grouping = UNGROUPED) -> Calibration:
        """Returns the calibration for a unit drawn at random from any sentence that has one."""
        return Calibration(self.scores, None, self.resampled, self.facts(grouping), grouping)

    def on_ranks(self) -> Calibration | None:
        return None if self.ranks is None else Calibration(self.ranks)

    def within(self, grouping: Grouping, group: str) -> Calibration:
        """Returns the calibration for one group's blanks. A sentence's blanks in it share a weight of one."""
        facts = self.facts(grouping)
        # Whether a group is small depends on its sentences, however many blanks each has.
        by_sentence = 1 / np.bincount(self.sentences)[self.sentences]
        joined = Calibration(self.scores, by_sentence, facts=facts, grouping=grouping).joined(group)
        chosen = np.isin(facts[GROUP], joined)
        sentences = self.sentences[chosen]
        own = {name: values[chosen] for name, values in facts.items()}
        return Calibration(self.scores[chosen], 1 / np.bincount(sentences)[sentences], sentences, own, grouping)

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


def stored(
    model: Model, task: Task, units: int = 1, needed: Sequence[str] = (), drawing: Drawing = AS_TRAINED
) -> CorpusScores | None:
    """`needed` names the optional fields of `CorpusScores` that the caller cannot do without."""
    for folder in calibration_files.folders(model):
        found = _read(folder / file_name(task, units, drawing), model, task, units)
        if found and all(getattr(found, name) is not None for name in needed):
            return found
    return None


def obtain(
    model: Model, task: Task, units: int = 1, ranked: bool = False, drawing: Drawing = AS_TRAINED, by: str = ""
) -> CorpusScores:
    """The stored scores, or else new ones, which are kept in the user's own folder. They can be grouped `by` that."""
    model.require(task)
    if not corpus_for(task).has_sentences:
        nothing = np.zeros(0, dtype=int)
        return CorpusScores(nothing, nothing, nothing, nothing.astype(str), nothing)
    if not corpus_for(task).is_known_text:  # Without the text, only stored scores are available.
        while model.members and not stored(replace(model, half=False), task, units):
            model = model.members[0]
        model = replace(model, half=False)
    needed = ["ranks"] if ranked else []
    if by == DIFFICULTY:
        needed.append("best")
    found = stored(model, task, units, needed, drawing)
    if found:
        return found
    say(
        f"{model.name} needs a calibration that is not stored yet, so it is computed now and kept for later. "
        "On a CPU that takes from a few minutes to an hour, depending on the model."
    )
    return compute(model, task, units, calibration_files.own_folder(model), drawing=drawing)


def _read(file: Path, model: Model, task: Task, units: int) -> CorpusScores | None:
    parts = calibration_files.read(file, model, task)
    if not parts:
        return None
    parts = stored_scores.upgraded(parts, lambda count: _layout(task, calibration_examples(model, task, units), count))
    optional = {name: parts.get(name) for name in ("ranks", "documents", "best", "tested")}
    return CorpusScores(parts["scores"], parts["aps"], parts["sentences"], parts["places"], **optional)


def _layout(task: Task, chosen: Iterable[Example], answers: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the sentence number and the place of each of the first `answers` answers."""
    pairs = ((number, place) for number, example in enumerate(chosen) for place in task.scope.places(example.query))
    sentences, places = zip(*islice(pairs, answers), strict=True)
    return np.array(sentences, dtype=np.int32), np.array(places)


def score_examples(model: Model, task: Task, chosen: list[Example], doing: str = "") -> CorpusScores:
    return of_predictions(task, chosen, distributions(model, task, [example.query for example in chosen], doing))


def of_predictions(task: Task, chosen: Sequence[Example], predicted: Iterable[Sequence[Distribution]]) -> CorpusScores:
    rows = []
    for example, found in zip(chosen, predicted, strict=True):
        for number, (distribution, answer) in enumerate(zip(found, example.answers, strict=True)):
            aps = with_adaptive_scores(distribution, example, number).score(answer)
            rows.append((distribution.score(answer), aps, distribution.rank(answer), distribution.best_score))
    scores, aps_scores, ranks, best = np.array(rows, dtype=np.float32).T
    documents = np.unique([example.sentence.document for example in chosen], return_inverse=True)[1]
    by_document = documents if task.split == "document" else None
    return CorpusScores(scores, aps_scores, *_layout(task, chosen, len(rows)), ranks, by_document, best)


def compute(
    model: Model, task: Task, units: int, folder: Path, corpus: Corpus | None = None, drawing: Drawing = AS_TRAINED
) -> CorpusScores:
    config = model.config
    file = folder / file_name(task, units, drawing)
    count = config.several_blanks if units > 1 else config.calibration.get(task.name, DEFAULT_SENTENCES)
    chosen = list(islice(calibration_examples(model, task, units, corpus, drawing), count))
    if not chosen:
        raise CpTuiError(f"No calibration sentence is long enough for {task.name}.", "Train on more text.")
    result = score_examples(model, task, chosen, f"Calibrating {file.stem} on {corpus_for(task).title}")
    save(result, model, task, file)
    return result


def save(scores: CorpusScores, model: Model, task: Task, file: Path) -> None:
    calibration_files.write(
        {name: values for name, values in vars(scores).items() if values is not None}, model, task, file
    )
