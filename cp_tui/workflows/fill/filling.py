"""Conformal sets for the blanks in anyone's text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from cp_tui.conformal.calibration import Calibration
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.results.filling import Blank, Filled, Member, PredictionSet, Scored
from cp_tui.notices import say
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.inference import distributions
from cp_tui.tables import reading as tables
from cp_tui.tables.understanding import ReadOptions, Understood
from cp_tui.tasks import Task
from cp_tui.tasks.scopes import Question
from cp_tui.text import prose
from cp_tui.text.query import Written
from cp_tui.workflows.fill.calibrated_models import Applied, CalibratedModel

_WORDS_AROUND = 5

_Asked = tuple[Written, list[Question]]


def texts_of(file: Path, how: ReadOptions, task: Task) -> Iterator[Written]:
    """Each row's text, or an error that names its line. In the end it says how many ask nothing."""
    count, idle, understood = 0, [], Understood(task.scope.fields)
    for row in tables.read(file, ("text",), how.for_task(task), understood):
        if (
            not count
            and how.wrapped is None
            and not understood.names
            and file.suffix == ".txt"
            and file.is_file()
            and prose.is_wrapped(file)
        ):
            say(f"The lines of {file} look wrapped, and no guarantee covers a fragment. --wrapped joins them.")
        count += 1
        text = row.text_for(task, understood)
        try:
            if not task.scope.questions(text):
                idle.append(row.line)
        except CpTuiError as error:
            raise row.fault(error) from error
        yield text
    if idle:
        lacking = "no blank" if task.scope.hidden else "no word"
        say(f"Texts with {lacking}: {len(idle):,} of {count:,}, the first on line {idle[0]:,}. {task.scope.tip}")
    elif not count:
        say("There is no text to fill.")


class Filling(NamedTuple):
    """One text's result. Its blanks are computed as they are taken, and must be taken before the next text."""

    about: Filled  # with no blanks
    blanks: Iterator[Blank]

    def whole(self) -> Filled:
        return replace(self.about, blanks=list(self.blanks))


def fill(
    texts: Iterable[Written],
    chosen: Sequence[CalibratedModel],
    level: Fraction,
    joint: bool = False,
    final_stop: bool = True,
    scored: Sequence[str] = (),
) -> Iterator[Filling]:
    task, guarantee = chosen[0].task, chosen[0].guarantee
    origins = {each.model.name: each.origin(level, joint) for each in chosen}
    claim = " ".join(dict.fromkeys(origin.claim for origin in origins.values()))
    source = ", ".join(dict.fromkeys(origin.source for origin in origins.values()))
    provisional = any(origin.provisional for origin in origins.values())
    named = list(dict.fromkeys(map(task.labels.read, scored)))
    context = any(each.given_context for each in chosen) and all(
        each.given_context for each in chosen if each.model.reads_context
    )
    asked = ((text, task.scope.questions(text, final_stop, context)) for text in texts)
    for batch in _batches(asked, max(each.model.predictor.queries_at_once for each in chosen)):
        queries = [question.query for _, questions in batch for question in questions]
        predicted = zip(*(distributions(each.model, task, queries) for each in chosen), strict=True)
        for text, questions in batch:
            shown = text if isinstance(text, str) else questions[0].query.marked_text
            about = Filled(shown, guarantee.name, float(level), joint, [], claim, source, provisional, origins)
            yield Filling(about, _blanks(questions, chosen, predicted, level, joint, named))


def _batches(asked: Iterable[_Asked], most: int) -> Iterator[list[_Asked]]:
    batch, size = [], 0
    for text, questions in asked:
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
    named: Sequence[str],
) -> Iterator[Blank]:
    # Calibration is joint within a sentence. Across sentences the error rate is shared out.
    claims = sum(question.claims for question in questions) if joint else 1
    everywhere = (one for question in questions for each in chosen for one in each.apply(question, joint))
    shared_doubt = next((one.doubt for one in everywhere if one.doubt), "") if joint else ""
    for question in questions:
        query = question.query
        answers = len(chosen[0].task.scope.places(query))
        by_answer = zip(*(each.apply(question, joint) for each in chosen), strict=True)
        for number, (applied, found) in enumerate(zip(by_answer, zip(*next(predicted), strict=True), strict=True)):
            doubt = next((one.doubt for one in applied if one.doubt), shared_doubt)
            sets = {
                each.model.name: _set(distribution, one, level, claims, named)
                for each, distribution, one in zip(chosen, found, applied, strict=True)
            }
            blank = Blank(query.text, not doubt, sets, reason=doubt or UNSET, context=query.extent)
            blank.place = next((one.place for one in applied if one.place), UNSET)
            if query.asked:
                token = query.asked[number]
                last = token if len(query.asked) == answers else query.asked[-1]
                blank.word, blank.around = (
                    UNSET if query.masked else query.tokens[token],
                    query.around(token, last, _WORDS_AROUND),
                )
                if question.stop_assumed and last == query.asked[-1]:
                    blank.assumed = "the sentence ends at this blank"
            else:
                blank.options = list(query.options) or UNSET
                for own, distribution, one in zip(sets.values(), found, applied, strict=True):
                    (own.likeliest,) = _members(distribution, 1, one.calibration, claims)
            yield blank


def _members(distribution: Distribution, count: int, calibration: Calibration, claims: int) -> list[Member]:
    labels, scores = distribution.best(count)
    p_values = np.minimum(1, claims * calibration.p_values(scores))
    return list(map(Member, labels, np.exp(-scores.astype(float)).tolist(), p_values.tolist()))


def _set(
    distribution: Distribution, applied: Applied, level: Fraction, claims: int, named: Sequence[str]
) -> PredictionSet:
    calibration, level = applied.calibration, 1 - (1 - level) / claims
    threshold, why = calibration.threshold(level), calibration.why_trivial(level)
    if why and applied.place:
        why = f"for a blank in this place ({applied.place}), {why}"
    scored = [
        Scored(
            label,
            math.exp(-(score := distribution.score(label))),
            min(1.0, claims * float(calibration.p_values(score))),
            score / math.log(2) if math.isfinite(score) else None,
            score <= threshold,
        )
        for label in named
    ]
    if threshold == math.inf:
        return PredictionSet(None, [], applied.source, why or "every answer is safe", scored or UNSET)
    members = _members(distribution, distribution.size(threshold), calibration, claims)
    reason = UNSET if members else why or "no answer is likely enough"
    return PredictionSet(len(members), members, applied.source, reason, scored or UNSET)
