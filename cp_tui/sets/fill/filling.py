"""`fill`: conformal sets for the blanks in anyone's text."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.groups import DIFFICULTY
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL, Guarantee, guarantee_named
from cp_tui.notices import say
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions, in_batches
from cp_tui.requests import TaskRequest
from cp_tui.sets.fill.advice import how_to_calibrate
from cp_tui.sets.fill.calibrated_models import Applied, CalibratedModel
from cp_tui.sets.fill.choosing import calibrated_models
from cp_tui.sets.fill.results import Blank, Filled, Member, Origin, PredictionSet, Scored
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.storage.file import Study
from cp_tui.tables import reading as tables
from cp_tui.tables.understanding import ReadOptions, ReadReport
from cp_tui.tasks import WORD, Task, only_for_a_corpus
from cp_tui.tasks.scopes import Question
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text import prose
from cp_tui.text.marks import with_final_blank
from cp_tui.text.query import Written

_WORDS_AROUND = 5
_Predicted = Iterator[tuple[list[Distribution], ...]]  # It yields each question's distributions from every model.


@dataclass(frozen=True, kw_only=True)
class FillRequest(TaskRequest):
    text: str | None = None  # A text given here is checked before any model loads.
    models: Sequence[str] | None = None
    guarantee: Guarantee | None = ORIGINAL  # None means the one that the study's screen shows.
    source: str | None = None
    confidence: Fraction | None = None
    joint: bool = False
    top: int | None = None  # A set lists only so many of its best members. None means all.
    scored: Sequence[str] = ()
    context: bool | None = None
    group: str | None = None
    how: ReadOptions = field(default_factory=ReadOptions)
    may_use_the_default_study: bool = True

    def default_task(self, study: Study | None) -> Task:
        first = items.first_task(study)
        is_meant = not self.guarantee or self.guarantee.from_judgments or (self.study and _is_of_texts(first))
        return first if is_meant else WORD


def _is_of_texts(task: Task) -> bool:
    return isinstance(task.scope, WholeText)


def _with_blanks(text: str, task: Task, how: ReadOptions) -> str:
    text = with_final_blank(text) if how.fragments else text
    if not task.scope.questions(text):
        raise CpTuiError(
            "The text has no blank. Write one as [BLANK], [MASK] or ___.",
            "To tag a word, add --task pos-visible or upos.",
        )
    return text


class Filling(NamedTuple):
    """One text's result. Its blanks are computed as they are taken, and must be taken before the next text."""

    about: Filled  # with no blanks
    blanks: Iterator[Blank]

    def whole(self) -> Filled:
        return replace(self.about, blanks=list(self.blanks))


@dataclass(frozen=True)
class Filler:
    request: FillRequest
    task: Task
    models: list[CalibratedModel]
    show_slurs: bool  # This is the study's setting.

    @property
    def level(self) -> Fraction:
        return self.request.confidence or self.task.confidence

    def origins(self, level: Fraction) -> dict[str, Origin]:
        found = {each.model.name: each.origin(level, self.request.joint) for each in self.models}
        for each in self.models:
            if not each.own_source:
                found[each.model.name].advice = how_to_calibrate(self.task, each.guarantee, self.request.models)
        return found

    def of_texts(self, texts: Iterable[Written], level: Fraction | None = None) -> Iterator[Filling]:
        task, chosen, joint, level = self.task, self.models, self.request.joint, level or self.level
        origins, target = self.origins(level), chosen[0].guarantee.name
        claim = " ".join(dict.fromkeys(origin.claim for origin in origins.values()))
        source = ", ".join(dict.fromkeys(origin.source for origin in origins.values()))
        provisional = any(origin.provisional for origin in origins.values())
        named = list(dict.fromkeys(map(task.labels.read, self.request.scored)))
        readers = [each for each in chosen if each.model.reads_context]
        context = any(each.given_context for each in chosen) and all(each.given_context for each in readers)
        asked = ((text, task.scope.questions(text, self.request.how.final_stop, context)) for text in texts)
        at_once = max(each.model.predictor.queries_at_once for each in chosen)
        for batch in in_batches(asked, lambda pair: len(pair[1]), at_once):
            queries = [question.query for _, questions in batch for question in questions]
            predicted = zip(*(distributions(each.model, task, queries) for each in chosen), strict=True)
            for text, questions in batch:
                shown = text if isinstance(text, str) else questions[0].query.marked_text
                about = Filled(shown, target, float(level), joint, [], claim, source, provisional, origins)
                yield Filling(about, self._blanks(questions, predicted, level, named))

    def of_text(self, text: str, level: Fraction | None = None) -> Iterator[Filling]:
        return self.of_texts([_with_blanks(text, self.task, self.request.how)], level)

    def of_file(self, file: Path) -> Iterator[Filling]:
        return self.of_texts(_texts_of(file, self.request.how, self.task))

    def _blanks(
        self, questions: Sequence[Question], predicted: _Predicted, level: Fraction, named: Sequence[str]
    ) -> Iterator[Blank]:
        chosen, joint, top = self.models, self.request.joint, self.request.top
        # Calibration is joint within a sentence. Across sentences the error rate is shared out.
        claims = sum(question.claims for question in questions) if joint else 1
        everywhere = (one for question in questions for each in chosen for one in each.apply(question, joint))
        shared_doubt = next((one.doubt for one in everywhere if one.doubt), "") if joint else ""
        for question in questions:
            query = question.query
            answers = len(self.task.scope.places(query))
            by_answer = zip(*(each.apply(question, joint) for each in chosen), strict=True)
            for number, (applied, found) in enumerate(zip(by_answer, zip(*next(predicted), strict=True), strict=True)):
                doubt = next((one.doubt for one in applied if one.doubt), shared_doubt)
                sets = {
                    each.model.name: _set(distribution, one._replace(doubt=doubt), level, claims, named, top)
                    for each, distribution, one in zip(chosen, found, applied, strict=True)
                }
                reason = doubt or next(filter(None, (one.why_no_guarantee for one in applied)), "")
                blank = Blank(query.text, not reason, sets, reason=reason or UNSET, context=query.extent)
                blank.place = next((one.place for one in applied if one.place), UNSET)
                if query.asked:
                    token = query.asked[number]
                    last = token if len(query.asked) == answers else query.asked[-1]
                    blank.word = UNSET if query.masked else query.tokens[token]
                    blank.around = query.around(token, last, _WORDS_AROUND)
                    if question.stop_assumed and last == query.asked[-1]:
                        blank.assumed = "the sentence ends at this blank"
                else:
                    blank.options = list(query.options) or UNSET
                    for own, distribution, one in zip(sets.values(), found, applied, strict=True):
                        calibration = one.calibration(distribution.best_score)
                        (own.likeliest,) = _members(distribution, 1, calibration, claims)
                yield blank


def filler(request: FillRequest) -> Filler:
    has_study = request.study or (request.may_use_the_default_study and os.path.lexists(request.path))
    with request.open() if has_study else nullcontext() as study:
        task = request.task_in(study)
        if task.name in only_for_a_corpus():
            raise CpTuiError(
                f"`fill` makes no sets for {task.name}, which is what this study labels.",
                f"To use its model on new text, run `cp-tui label FILE --models {request.path} --study NEW.db`, "
                "and then `cp-tui export --labelled` on that study.",
            )
        if request.text is not None:
            _with_blanks(request.text, task, request.how)
        labelling = corpus.find(study) if study else None
        if study and labelling and labelling.task.name == task.name and labelling.kind.mode.ticks_all_that_fit:
            say(
                "This study's rows may have several labels, but `fill` names only the likeliest one. For all of them, "
                f"run `cp-tui label FILE --models {study.path}` in a new study."
            )
        if request.joint and request.group == DIFFICULTY:
            say("With --joint, a sentence with several blanks is calibrated as a whole, and not by difficulty.")
        active = calibrations.active(study, task) if study and not request.guarantee else None
        guarantee = request.guarantee or (guarantee_named(active.target) if active else ORIGINAL)
        catalog = Catalog.from_environment()
        chosen = calibrated_models(
            study, catalog, task, guarantee, request.models, request.source, request.context, request.group
        )
        show_slurs = bool(study and study.settings.show_slurs)
    return Filler(request, task, chosen, show_slurs)


def _texts_of(file: Path, how: ReadOptions, task: Task) -> Iterator[Written]:
    """Yields each row's text. Errors name the line, and a last message counts the texts that ask nothing."""
    count, idle, read_report = 0, [], ReadReport(task.scope.fields)
    for row in tables.read(file, ("text",), how.for_task(task), read_report):
        may_be_wrapped = not count and how.wrapped is None and not read_report.names and file.suffix == ".txt"
        if may_be_wrapped and file.is_file() and prose.is_wrapped(file):
            say(f"The lines of {file} look wrapped, and no guarantee covers a fragment. --wrapped joins them.")
        count += 1
        text = row.text_for(task, read_report)
        with read_report.faults.on_line(row.line):
            if not task.scope.questions(text):
                idle.append(row.line)
        if not read_report.faults:  # Later results would no longer line up with their rows.
            yield text
    for note in read_report.notes:
        say(note)
    if idle:
        lacking = "no blank" if task.scope.hidden else "no word"
        say(f"Texts with {lacking}: {len(idle):,} of {count:,}, the first on line {idle[0]:,}. {task.scope.tip}")
    elif not count:
        say("There is no text to fill.")


def _members(distribution: Distribution, count: int, calibration: Calibration, claims: int) -> list[Member]:
    labels, scores = distribution.best(count)
    p_values = np.minimum(1, claims * calibration.p_values(scores))
    return list(map(Member, labels, np.exp(-scores.astype(float)).tolist(), p_values.tolist()))


def _set(
    distribution: Distribution, applied: Applied, level: Fraction, claims: int, named: Sequence[str], top: int | None
) -> PredictionSet:
    best = distribution.best_score
    calibration, level = applied.calibration(best), 1 - (1 - level) / claims
    threshold, why = calibration.threshold(level), calibration.why_trivial(level)
    if why and applied.place and calibration.grouping.within_places:
        why = f"for a blank this hard in this place ({applied.place}), {why}"
    elif why and applied.place:
        why = f"for a blank in this place ({applied.place}), {why}"
    elif why and calibration.grouping.by == DIFFICULTY:
        why = f"for items {calibration.grouping.alike}, {why}"
    scored = [
        Scored(
            label,
            math.exp(-score),
            min(1.0, claims * float(calibration.p_values(score))),
            score / math.log(2) if math.isfinite(score) else None,
            score <= threshold,
        )
        for label, score in zip(named, map(distribution.score, named), strict=True)
    ]
    if threshold == math.inf:
        return PredictionSet(None, [], applied.source, why or "every answer is safe", scored or UNSET)
    size = distribution.size(threshold)
    members = _members(distribution, min(size, top or size), calibration, claims)
    reason = UNSET if members else why or "no answer is likely enough"
    found = PredictionSet(size, members, applied.source, reason, scored or UNSET)
    if calibration.grouping.by == DIFFICULTY:
        found.difficulty = calibration.grouping.grade(best)
    elif not applied.doubt and claims == 1 and (held := calibration.held(level)):
        found.held_when_as_hard = held.as_hard_as(best)
    return found
