"""Conformal sets for the blanks in anyone's text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from cp_tui.analysis import lineup
from cp_tui.analysis.passages import Question, questions
from cp_tui.conformal.calibration import Calibration
from cp_tui.errors import CpTuiError
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.catalog import DEFAULT_MODELS, Model
from cp_tui.predictors.inference import QUERIES_AT_ONCE, distributions
from cp_tui.predictors.reference import MOST_BLANKS, reference
from cp_tui.study import calibrations, predictions
from cp_tui.study.file import Study
from cp_tui.tasks import Task


@dataclass
class Source:
    """A model with the calibration that goes with it."""

    model: Model
    task: Task
    description: str
    claim: str
    from_study: Calibration | None = None
    _from_brown: dict[tuple[int, int, bool], Calibration] = field(default_factory=dict)

    def calibration(self, question: Question, target: str, joint: bool) -> tuple[Calibration, bool]:
        """The calibration for a question, and whether its guarantee reaches that question."""
        task, hidden = self.task, question.hidden
        if self.from_study and (hidden == 1 or target != "original" or task.joins_blanks):
            return self.from_study, hidden == 1
        blanks = 1 if task.joins_blanks else min(hidden, MOST_BLANKS)
        words = len(question.query.targets) if task.joins_blanks else 1
        if (blanks, words, joint) not in self._from_brown:
            stored = reference(self.model, task, blanks)
            if task.joins_blanks:  # The user chooses a span's length, so each length has its own calibration.
                calibration = Calibration(stored.scores[stored.words == words])
            else:
                calibration = stored.joint(blanks) if joint else stored.each_blank(blanks)
            self._from_brown[blanks, words, joint] = calibration
        return self._from_brown[blanks, words, joint], hidden == blanks


def sources(study: Study | None, task: Task, target: str, names: Sequence[str] | None) -> list[Source]:
    if target not in calibrations.TARGETS:
        raise CpTuiError(f"There is no target '{target}'. Choose one of: {', '.join(calibrations.TARGETS)}.")
    current = {model.name: model for model in predictions.current_models(study, task)} if study else {}
    names = names or [name for name, model in current.items() if model.on_screen] or DEFAULT_MODELS
    found = []
    for name in names:
        stored = current.get(name)
        model = (lineup.existing(stored).model if stored else lineup.obtain(name)).require(task)
        version = calibrations.latest_for(study, task, target, stored.uid) if study and stored else None
        if study and stored and version:
            own = calibrations.scores(study, version, stored.uid) if version.source == "study" else None
            basis = f"{version.models[stored.uid].items:,} {'of its items' if own else 'Brown sentences'}"
            description = f"the study's calibration {version.version} ({basis}{', provisional' * version.provisional})"
            if own and target == "original" and task.masked and not task.joins_blanks:
                description += ", and Brown's where a sentence has several blanks"
            found.append(Source(model, task, description, version.claim, own))
        elif target == "original":
            found.append(Source(model, task, "the shipped calibration on Brown", calibrations.claim(target)))
        else:
            raise CpTuiError(
                f"The target {target} comes from people's judgments, and there is no such calibration for {name}. "
                f"Judge a study, then run `cp-tui recalibrate --task {task.name} --target {target}`."
            )
    return found


def fill(
    texts: Iterable[str], chosen: Sequence[Source], target: str, level: Fraction, joint: bool = False
) -> Iterator[dict[str, Any]]:
    """A result for each text, computed a batch at a time."""
    task = chosen[0].task
    for batch in _batches(texts, task):
        queries = [question.query for _, asked in batch for question in asked]
        streams = [distributions(source.model, task, queries) for source in chosen]
        for text, asked in batch:
            blanks = []
            for question in asked:
                # Calibration is joint within a sentence. Across sentences the error rate is shared out.
                claims = (len(asked) if task.masked else sum(len(q.query.targets) for q in asked)) if joint else 1
                blanks += _blanks(question, chosen, [next(stream) for stream in streams], target, level, joint, claims)
            if joint and not all(blank["guaranteed"] for blank in blanks):
                blanks = [blank | {"guaranteed": False} for blank in blanks]
            yield {
                "text": text,
                "target": target,
                "confidence": float(level),
                "joint": joint,
                "blanks": blanks,
            }


def _batches(texts: Iterable[str], task: Task) -> Iterator[list[tuple[str, list[Question]]]]:
    batch, size = [], 0
    for text in texts:
        batch.append((text, questions(text, task)))
        size += max(1, len(batch[-1][1]))
        if size >= QUERIES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _blanks(
    question: Question,
    chosen: Sequence[Source],
    predicted: Sequence[list[Distribution]],
    target: str,
    level: Fraction,
    joint: bool,
    claims: int,
) -> list[dict[str, Any]]:
    query = question.query
    blanks: list[dict[str, Any]] = [{"sentence": query.text, "guaranteed": True, "sets": {}} for _ in predicted[0]]
    if not query.masked:
        for blank, position in zip(blanks, query.targets, strict=True):
            blank["word"] = query.tokens[position]
    for source, found in zip(chosen, predicted, strict=True):
        calibration, guaranteed = source.calibration(question, target, joint)
        for blank, distribution in zip(blanks, found, strict=True):
            blank["guaranteed"] &= guaranteed
            blank["sets"][source.model.name] = _set(distribution, calibration, level, claims)
    return blanks


def _set(distribution: Distribution, calibration: Calibration, level: Fraction, claims: int) -> dict[str, Any]:
    level = 1 - (1 - level) / claims
    threshold = calibration.threshold(level)
    if math.isinf(threshold):
        return {"size": None, "labels": [], "reason": calibration.why_everything(level)}
    labels, scores = distribution.best(distribution.size(threshold))
    p_values = np.minimum(1, claims * calibration.p_values(scores))
    members = zip(labels, np.exp(-scores.astype(float)).tolist(), p_values.tolist(), strict=True)
    listed = [{"label": label, "probability": probability, "p_value": p} for label, probability, p in members]
    return {"size": len(listed), "labels": listed} | ({} if listed else {"reason": "no answer is likely enough"})
