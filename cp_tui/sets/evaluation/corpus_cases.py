"""A corpus's examples as cases, made one at a time from a model's whole distributions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cp_tui.conformal.calibration import GROUP, Calibration
from cp_tui.conformal.groups import UNGROUPED, Grouping
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.corpora.examples import Example
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.corpus_scores import CorpusScores, calibration_examples, with_adaptive_scores
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.sets.evaluation import word_classes
from cp_tui.sets.evaluation.cases import Case
from cp_tui.tasks import Task
from cp_tui.text.context import DOCUMENT

_GROUPING_TRAITS = {"genre": "genre", "class": "word class"}
_WHOLE_WEIGHT = np.ones(1)


@dataclass(frozen=True)
class Method:
    score: str = "log"  # The other choice is "aps".
    grouping: Grouping = UNGROUPED
    drawing: Drawing = AS_TRAINED

    def scores(self, stored: CorpusScores) -> np.ndarray:
        return stored.aps if self.score == "aps" else stored.scores

    def group(self, traits: dict[str, str], best_score: float = 0) -> str:
        trait = _GROUPING_TRAITS.get(self.grouping.by)
        return traits[trait] if trait else self.grouping.of(traits.get("place", ""), best_score)


class _FullRanking:
    complete = True

    def __init__(self, distribution: Distribution, columns: np.ndarray | slice) -> None:
        self._distribution, self._columns = distribution, columns
        self.scores = np.sort(distribution.scores[columns]).astype(np.float64)

    def best(self, count: int) -> list[str]:
        labels, scores = self._distribution.labels, self._distribution.scores
        positions = np.arange(len(scores))[self._columns]
        return [labels[position] for position in positions[np.argsort(scores[positions])[:count]].tolist()]

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        return np.where(np.isinf(thresholds), np.inf, self.estimated_sizes(thresholds))

    def estimated_sizes(self, thresholds: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.scores, thresholds, side="right")


def _traits(task: Task, split: str, chosen: Sequence[Example]) -> Iterator[dict[str, str]]:
    """Yield the traits, such as genre and word class, of each answer of each example in turn."""
    columns = {"genre": [example.sentence.genre for example in chosen for _ in example.answers]}
    if word_classes.has_classes(task):
        answers = [answer for example in chosen for answer in example.answers]
        columns["word class"] = word_classes.classes_of(task, split, answers)
    if task.scope.hidden:
        columns["place"] = [place for example in chosen for place in task.scope.places(example.query)]
    if any(example.query.context for example in chosen):
        whole = (example.query.extent == DOCUMENT for example in chosen for _ in example.answers)
        columns["context"] = ["on both sides" if each else "at a document's edge" for each in whole]
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def calibration(model: Model, task: Task, stored: CorpusScores, method: Method) -> Calibration:
    facts = stored.facts(method.grouping)
    if method.grouping.by in _GROUPING_TRAITS:
        every = calibration_examples(model, task, task.scope.scored_count, drawing=method.drawing)
        scored = list(islice(every, stored.sentences[-1] + 1))
        facts[GROUP] = np.array([method.group(own) for own in _traits(task, model.config.split, scored)])
    return Calibration(method.scores(stored), None, stored.resampled, facts, method.grouping)


def cases(model: Model, task: Task, chosen: Sequence[Example], method: Method) -> Iterator[Case]:
    remaining_traits = _traits(task, model.config.split, chosen)
    # When grouping by class, each candidate is tested against its own class. Otherwise all use the case's group.
    columns_by_class: dict[str, np.ndarray | slice] = {}
    if method.grouping.by == "class":
        classes = np.array(word_classes.classes_of(task, model.config.split, model.predictor.labels(task)))
        columns_by_class = {name: np.flatnonzero(classes == name) for name in np.unique(classes).tolist()}
    predicted = distributions(model, task, [example.query for example in chosen], "Testing")
    for example, found in zip(chosen, predicted, strict=True):
        for number, (distribution, answer) in enumerate(zip(found, example.answers, strict=True)):
            traits, best_score = next(remaining_traits), distribution.best_score
            group = method.group(traits, best_score)
            scored = with_adaptive_scores(distribution, example, number) if method.score == "aps" else distribution
            parts = columns_by_class or {group: slice(None)}
            yield Case(
                sentence=(example.sentence.in_document[0] if task.split == "document" else example.sentence).number,
                scores=np.array([scored.score(answer)]),
                ranks=np.array([distribution.rank(answer)]),
                weights=_WHOLE_WEIGHT,
                correct=distribution.labels[int(distribution.scores.argmin())] == answer,
                best_score=best_score,
                rankings={name: _FullRanking(scored, columns) for name, columns in parts.items()},
                group=group,
                traits=traits,
                text=_example_text(example) if number == len(found) // 2 else "",
                answers=[answer],
            )


def _example_text(example: Example) -> str:
    """Where every token is scored, the middle one stands for its sentence."""
    query, count = example.query, len(example.answers)
    return (query.asking([query.asked[count // 2]]) if count > 1 else query).marked_text
