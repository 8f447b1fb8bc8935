"""Conformal sets for the blanks in anyone's text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from cp_tui.errors import CpTuiError
from cp_tui.evaluation.results.filling import Blank, Filled, Member, PredictionSet
from cp_tui.exchange.tables import Row
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.inference import distributions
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


class Filling(NamedTuple):
    """One text's result. Its blanks are computed as they are taken, and must be taken before the next text."""

    about: Filled  # with no blanks
    blanks: Iterator[Blank]

    def whole(self) -> Filled:
        return replace(self.about, blanks=list(self.blanks))


def fill(
    texts: Iterable[str], chosen: Sequence[CalibratedModel], level: Fraction, joint: bool = False
) -> Iterator[Filling]:
    task, guarantee = chosen[0].task, chosen[0].guarantee
    origins = {each.model.name: each.origin(level, joint) for each in chosen}
    claim = " ".join(dict.fromkeys(origin.claim for origin in origins.values()))
    source = ", ".join(dict.fromkeys(origin.source for origin in origins.values()))
    provisional = any(origin.provisional for origin in origins.values())
    for batch in _batches(texts, task, max(each.model.predictor.queries_at_once for each in chosen)):
        queries = [question.query for _, questions in batch for question in questions]
        predicted = zip(*(distributions(each.model, task, queries) for each in chosen), strict=True)
        for text, questions in batch:
            about = Filled(text, guarantee.name, float(level), joint, [], claim, source, provisional, origins)
            yield Filling(about, _blanks(questions, chosen, predicted, level, joint))


def _batches(texts: Iterable[str], task: Task, most: int) -> Iterator[list[tuple[str, list[Question]]]]:
    batch, size = [], 0
    for text in texts:
        questions = task.unit.questions(text)
        batch.append((text, questions))
        size += max(1, len(questions))
        if size >= most:
            yield batch
            batch, size = [], 0
    yield batch


def _blanks(
    questions: Sequence[Question],
    chosen: Sequence[CalibratedModel],
    predicted: Iterator[tuple[list[Distribution], ...]],
    level: Fraction,
    joint: bool,
) -> Iterator[Blank]:
    # Calibration is joint within a sentence. Across sentences the error rate is shared out.
    claims = sum(question.claims for question in questions) if joint else 1
    everywhere = (one for question in questions for each in chosen for one in each.apply(question, joint))
    shared_doubt = next((one.doubt for one in everywhere if one.doubt), "") if joint else ""
    for question in questions:
        query = question.query
        by_answer = zip(*(each.apply(question, joint) for each in chosen), strict=True)
        for token, applied, found in zip(query.asked, by_answer, zip(*next(predicted), strict=True), strict=False):
            doubt = next((one.doubt for one in applied if one.doubt), shared_doubt)
            sets = (_set(distribution, one, level, claims) for distribution, one in zip(found, applied, strict=True))
            yield Blank(
                sentence=query.text,
                guaranteed=not doubt,
                sets=dict(zip((each.model.name for each in chosen), sets, strict=True)),
                word=UNSET if query.masked else query.tokens[token],
                place=next((one.place for one in applied if one.place), UNSET),
                reason=doubt or UNSET,
            )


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
