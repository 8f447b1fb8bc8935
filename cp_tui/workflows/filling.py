"""Conformal sets for the blanks in anyone's text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from msgspec import UNSET

from cp_tui.errors import CpTuiError
from cp_tui.evaluation.results.filling import Blank, Filled, Member, PredictionSet
from cp_tui.exchange.tables import Row
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.inference import QUERIES_AT_ONCE, distributions
from cp_tui.tasks import Task
from cp_tui.tasks.units import Question
from cp_tui.workflows.calibrated_models import Applied, CalibratedModel


def checked_texts(rows: Iterable[Row], task: Task) -> Iterator[str]:
    """Each row's text, or an error that names its line."""
    for row in rows:
        try:
            task.unit.questions(row["text"])
        except CpTuiError as error:
            raise row.fault(error) from error
        yield row["text"]


def fill(
    texts: Iterable[str], chosen: Sequence[CalibratedModel], level: Fraction, joint: bool = False
) -> Iterator[Filled]:
    """A result for each text, computed a batch at a time."""
    task, guarantee = chosen[0].task, chosen[0].guarantee
    origins = {each.model.name: each.origin(level) for each in chosen}
    claim = " ".join(dict.fromkeys(origin.claim for origin in origins.values()))
    if joint:
        claim += " That share is of whole texts, with all of their blanks at once."
    source = ", ".join(dict.fromkeys(origin.source for origin in origins.values()))
    provisional = any(origin.provisional for origin in origins.values())
    for batch in _batches(texts, task):
        queries = [question.query for _, questions in batch for question in questions]
        streams = [distributions(each.model, task, queries) for each in chosen]
        for text, questions in batch:
            # Calibration is joint within a sentence. Across sentences the error rate is shared out.
            claims = sum(question.claims for question in questions) if joint else 1
            blanks = []
            for question in questions:
                blanks += _blanks(question, chosen, [next(stream) for stream in streams], level, joint, claims)
            if joint and (doubt := next((blank.reason for blank in blanks if blank.reason), None)):
                for blank in blanks:
                    blank.guaranteed, blank.reason = False, doubt
            yield Filled(text, guarantee.name, float(level), joint, blanks, claim, source, provisional, origins)


def _batches(texts: Iterable[str], task: Task) -> Iterator[list[tuple[str, list[Question]]]]:
    batch, size = [], 0
    for text in texts:
        questions = task.unit.questions(text)
        batch.append((text, questions))
        size += max(1, len(questions))
        if size >= QUERIES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _blanks(
    question: Question,
    chosen: Sequence[CalibratedModel],
    predicted: Sequence[list[Distribution]],
    level: Fraction,
    joint: bool,
    claims: int,
) -> list[Blank]:
    query = question.query
    blanks = [Blank(query.text, guaranteed=True, sets={}) for _ in predicted[0]]
    if not query.masked:
        for blank, token in zip(blanks, query.asked, strict=True):
            blank.word = query.tokens[token]
    for each, found in zip(chosen, predicted, strict=True):
        for blank, distribution, applied in zip(blanks, found, each.apply(question, joint), strict=True):
            if applied.doubt:
                blank.guaranteed, blank.reason = False, applied.doubt
            blank.place = applied.place or blank.place
            blank.sets[each.model.name] = _set(distribution, applied, level, claims)
    return blanks


def _set(distribution: Distribution, applied: Applied, level: Fraction, claims: int) -> PredictionSet:
    calibration, level = applied.calibration, 1 - (1 - level) / claims
    threshold, why = calibration.threshold(level), calibration.why_trivial(level)
    if why and applied.place:
        why = f"for a blank in this place ({applied.place}), {why}"
    if threshold == math.inf:
        return PredictionSet(None, [], applied.source, why or "every answer is safe")
    labels, scores = distribution.best(distribution.size(threshold))
    probabilities = np.exp(-scores.astype(float))
    p_values = np.minimum(1, claims * calibration.p_values(scores))
    members = list(map(Member, labels, probabilities.tolist(), p_values.tolist()))
    reason = UNSET if members else why or "no answer is likely enough"
    return PredictionSet(len(members), members, applied.source, reason)
