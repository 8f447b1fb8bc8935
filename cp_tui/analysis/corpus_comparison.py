"""Comparing models on Brown's test split, one item at a time so that memory stays flat."""

import functools
from array import array
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from cp_tui import levels
from cp_tui.analysis.comparison import Evaluation, curve_levels, summarise
from cp_tui.conformal.calibration import GroupCalibration
from cp_tui.conformal.criteria import Outcomes, Sets
from cp_tui.corpus import examples
from cp_tui.corpus.examples import EVERY_TOKEN, Example
from cp_tui.corpus.splits import splits
from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog
from cp_tui.predictors.catalog import Model
from cp_tui.predictors.inference import distributions
from cp_tui.predictors.lexicon import Lexicon
from cp_tui.predictors.reference import calibration_examples, reference, with_adaptive_scores
from cp_tui.progress import say
from cp_tui.tasks import Task
from cp_tui.text.tags import TAGS, word_class
from cp_tui.training.runner import obtain

SCORES = ("log", "aps")
GROUPINGS = ("genre", "class")


def model_for_split(name: str, split: str) -> Model:
    model = catalog.find(f"{name}-{split}") or obtain(name)
    if model.config["split"] != split:
        raise CpTuiError(
            f"{name} trained on the {model.config['split']} split, which holds some of these test sentences. "
            f"Train it with `cp-tui train {name} --split {split}`."
        )
    return model


def compare(
    task: Task,
    names: Sequence[str],
    count: int,
    wanted: Sequence[Fraction] = (),
    split: str = "sentence",
    score: str = "log",
    grouping: str | None = None,
) -> dict[str, Any]:
    if grouping == "class" and task.joins_blanks:
        raise CpTuiError("A phrase has no one word class. Use --group genre.")
    models = [model_for_split(name, split).require(task) for name in names]
    chosen = examples.first(count, task, splits(split).test, _blanks(task))
    if len(chosen) < count:
        say(f"The test split has {len(chosen):,} sentences for {task.name}, and all are used.")
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    result = summarise(task, [evaluate(m, task, chosen, curve_levels(shown), score, grouping) for m in models], shown)
    if grouping:
        for row in result["rows"]:
            row["threshold"] = row["expected_coverage"] = None
    unit = "one blank" if task.masked else "every token"
    result["notes"].append(f"{len(chosen):,} test sentences of Brown, split by {split}, with {unit} of each scored.")
    claims = {"original": "the corpus's own answer"}
    return result | {"data": "brown", "split": split, "score": score, "group": grouping, "claims": claims}


def _blanks(task: Task) -> int:
    return 1 if task.masked else EVERY_TOKEN


@functools.cache
def _training_lexicon(split: str) -> Lexicon:
    return Lexicon.build(splits(split).training, dictionary=[])


def label_classes(task: Task, split: str, labels: Sequence[str]) -> np.ndarray:
    """Each label's coarse class. A word's comes from its commonest training tag, never from the hidden token."""
    tags = labels
    if not task.tagged:
        likeliest = _training_lexicon(split).tag_probabilities([label.split(" ")[0] for label in labels]).argmax(axis=1)
        tags = [TAGS[number] for number in likeliest]
    classes = {tag: word_class(tag) for tag in set(tags)}
    if task.masked:  # No blank is punctuation, so that class could never be calibrated.
        classes = {tag: name.replace("punctuation", "function word") for tag, name in classes.items()}
    return np.array([classes[tag] for tag in tags])


def _groups(task: Task, split: str, chosen: Sequence[Example]) -> dict[str, np.ndarray]:
    groups = {"genre": np.array([example.sentence.genre for example in chosen for _ in example.answers])}
    if not task.joins_blanks:
        groups["word class"] = label_classes(task, split, [a for example in chosen for a in example.answers])
    return groups


def evaluate(
    model: Model,
    task: Task,
    chosen: Sequence[Example],
    curve: Sequence[Fraction],
    score: str = "log",
    grouping: str | None = None,
) -> Evaluation:
    split = model.config["split"]
    stored = reference(model, task, _blanks(task))
    scores = stored.aps if score == "aps" else stored.scores
    key = {"genre": "genre", "class": "word class"}.get(grouping or "")
    groups = _groups(task, split, chosen)
    pooled = GroupCalibration(scores, np.zeros(len(scores)))
    calibrations, own_groups = pooled, np.zeros(len(groups["genre"]))
    if key:
        calibrations = GroupCalibration(
            scores, _groups(task, split, calibration_examples(model, task, _blanks(task)))[key]
        )
        own_groups = groups[key]
    # By class, each candidate is tested against its own class. Otherwise the item's group serves for all.
    parts: dict[object, np.ndarray] = {}
    if grouping == "class":
        classes = label_classes(task, split, model.predictor.labels(task.head))
        parts = {name: np.flatnonzero(classes == name) for name in np.unique(classes).tolist()}

    @functools.cache
    def thresholds(group: object) -> np.ndarray:
        return np.array([calibrations[group].threshold(level) for level in curve])

    table = array("d")
    remaining = iter(own_groups.tolist())
    predicted = distributions(model, task, [example.query for example in chosen], "Testing")
    for example, found in zip(chosen, predicted, strict=True):
        for number, (blank, answer) in enumerate(zip(found, example.answers, strict=True)):
            correct = blank.labels[int(blank.scores.argmin())] == answer
            scored = with_adaptive_scores(blank, example, number) if score == "aps" else blank
            group, true = next(remaining), scored.score(answer)
            sizes, total_p, best_p = np.zeros(len(curve)), 0.0, 0.0
            for name, columns in parts.items() or [(group, slice(None))]:
                ascending = np.sort(scored.scores[columns])
                limits = thresholds(name)
                sizes += np.where(np.isinf(limits), np.inf, np.searchsorted(ascending, limits, side="right"))
                p_values = calibrations[name].p_values(ascending)
                total_p, best_p = total_p + p_values.sum(), max(best_p, p_values[0])
            true_p, reachable = float(calibrations[group].p_values(true)), np.isfinite(true)
            table.extend([example.sentence.number, correct, reachable, best_p, true_p, total_p - true_p * reachable])
            table.extend([*(true <= thresholds(group)).tolist(), *sizes.tolist()])
    measures = np.asarray(table).reshape(len(own_groups), -1).T
    covered, set_sizes = np.split(measures[6:], 2)
    sets = {level: Sets(covered[number], set_sizes[number]) for number, level in enumerate(curve)}
    return Evaluation(
        model.name, model.fingerprint, "original", "brown", pooled[0], Outcomes(*measures[:6]), sets, groups
    )
