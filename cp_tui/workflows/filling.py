"""Conformal sets for the blanks in anyone's text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from msgspec import UNSET

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.results.filling import Blank, Filled, Member, PredictionSet
from cp_tui.exchange.tables import Row
from cp_tui.guarantees import Guarantee, claim_of
from cp_tui.predictors import corpus_scores
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.catalog import Catalog
from cp_tui.predictors.inference import QUERIES_AT_ONCE, distributions
from cp_tui.predictors.model import Model
from cp_tui.study import calibrations, models
from cp_tui.study.calibrations import Version
from cp_tui.study.file import Study
from cp_tui.study.models import StudyModel
from cp_tui.tasks import Task
from cp_tui.tasks.units import Question
from cp_tui.training.adopting import obtain
from cp_tui.workflows import study_models


@dataclass
class CalibratedModel:
    model: Model
    task: Task
    guarantee: Guarantee
    description: str  # of its calibration
    claim: str
    from_study: Calibration | None = None
    _from_corpus: dict[tuple[int, int, bool], Calibration] = field(default_factory=dict)

    def calibration(self, question: Question, joint: bool) -> tuple[Calibration, bool]:
        """The calibration for a question, and whether its guarantee reaches that question."""
        units = min(question.hidden, max(self.task.unit.calibrated_counts))
        if self.from_study and (units == 1 or self.guarantee.from_judgments):
            return self.from_study, question.hidden == 1
        key = (units, question.answer_words, joint)
        if key not in self._from_corpus:
            # The user chooses a span's length, so each length has its own calibration.
            stored = corpus_scores.obtain(self.model, self.task, units).of_length(question.answer_words)
            self._from_corpus[key] = stored.joint(units) if joint else stored.each_blank(units)
        return self._from_corpus[key], question.hidden == units


def calibrated_models(
    study: Study | None, catalog: Catalog, task: Task, guarantee: Guarantee, names: Sequence[str] | None
) -> list[CalibratedModel]:
    current = models.current(study, task) if study else {}
    found = []
    for name in names or study_models.names_on_screen(study, task):
        stored = current.get(name)
        model = (study_models.existing(catalog, stored).model if stored else obtain(catalog, name)).require(task)
        version = calibrations.latest_for(study, task, guarantee.name, stored.uid) if study and stored else None
        if study and stored and version:
            own = Calibration(*calibrations.weighted_scores(study, version, stored.uid)) if version.from_study else None
            description = _describe(task, guarantee, version, stored)
            found.append(CalibratedModel(model, task, guarantee, description, claim_of(version), own))
        elif guarantee.from_judgments:
            raise CpTuiError(
                f"The target {guarantee.name} comes from people's judgments, "
                f"and there is no such calibration for {name}.",
                f"Judge a study, then run `cp-tui recalibrate --task {task.name} --target {guarantee.name}`.",
            )
        else:
            description = f"the shipped calibration on {corpus_for(task).title}"
            found.append(CalibratedModel(model, task, guarantee, description, guarantee.claim()))
    return found


def _describe(task: Task, guarantee: Guarantee, version: Version, model: StudyModel) -> str:
    corpus = corpus_for(task).title
    basis = "of its items" if version.from_study else f"{corpus} sentences"
    provisional = ", provisional" if version.provisional else ""
    description = (
        f"the study's calibration {version.version} ({version.models[model.uid].items:,} {basis}{provisional})"
    )
    if version.from_study and not guarantee.from_judgments and max(task.unit.calibrated_counts) > 1:
        return f"{description}, and {corpus}'s where a sentence has several blanks"
    return description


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
    for batch in _batches(texts, task):
        queries = [question.query for _, questions in batch for question in questions]
        streams = [distributions(each.model, task, queries) for each in chosen]
        for text, questions in batch:
            # Calibration is joint within a sentence. Across sentences the error rate is shared out.
            claims = sum(question.claims for question in questions) if joint else 1
            blanks = []
            for question in questions:
                blanks += _blanks(question, chosen, [next(stream) for stream in streams], level, joint, claims)
            if joint and not all(blank.guaranteed for blank in blanks):
                for blank in blanks:
                    blank.guaranteed = False
            yield Filled(text, guarantee.name, float(level), joint, blanks)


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
        calibration, guaranteed = each.calibration(question, joint)
        for blank, distribution in zip(blanks, found, strict=True):
            blank.guaranteed &= guaranteed
            blank.sets[each.model.name] = _set(distribution, calibration, level, claims)
    return blanks


def _set(distribution: Distribution, calibration: Calibration, level: Fraction, claims: int) -> PredictionSet:
    level = 1 - (1 - level) / claims
    threshold = calibration.threshold(level)
    if math.isinf(threshold):
        return PredictionSet(None, [], calibration.why_everything(level) or UNSET)
    labels, scores = distribution.best(distribution.size(threshold))
    probabilities = np.exp(-scores.astype(float))
    p_values = np.minimum(1, claims * calibration.p_values(scores))
    members = list(map(Member, labels, probabilities.tolist(), p_values.tolist()))
    return PredictionSet(len(members), members, UNSET if members else "no answer is likely enough")
