"""Precision, recall and F1 of the model's entities, estimated from the sample."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from cp_tui.annotation.answers import Entities
from cp_tui.annotation.coefficients import wilson
from cp_tui.conformal.intervals import Interval, bootstrap
from cp_tui.errors import CpTuiError
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import needs

ALL_TYPES = "(all)"


class TypeScores(Struct):
    """A figure is None if the sample has no entity to measure it on."""

    label: str
    entities: int  # that people marked in the sample
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None
    f1: float | None
    f1_interval: Interval | None


class EntityScores(Struct):
    sentences: int
    claim: str
    labels: list[TypeScores]
    overall: TypeScores


def _share(hits: np.ndarray, trials: np.ndarray) -> tuple[float | None, Interval | None]:
    """The interval resamples sentences. It also covers Wilson's, since a resample of no errors would have none."""
    if not trials.sum():
        return None, None
    share = float(hits.sum() / trials.sum())
    ends = [*wilson(share, trials.sum()), *(bootstrap(np.column_stack([hits, trials]), lambda it: it[0] / it[1]) or ())]
    return share, (float(min(ends)), float(max(ends)))


def scores(name: str, pairs: Sequence[tuple[Entities, Entities]], counts: Callable[[str], bool]) -> TypeScores:
    """Each pair has a sentence's proposed entities and its true ones. An entity is right only if it matches exactly."""
    sets = [[{it[:3] for it in answer.entities if counts(it.label)} for answer in pair] for pair in pairs]
    right, proposed, true = np.array([(len(one & other), len(one), len(other)) for one, other in sets], float).T
    return TypeScores(
        name, int(true.sum()), *_share(right, proposed), *_share(right, true), *_share(right, (proposed + true) / 2)
    )


def entity_scores(state: LabellingState) -> EntityScores:
    freeze, labels = state.freeze, state.labelling.task.labels
    settled = [state.settled.get(freeze.suggestions.units[place]) for place in freeze.sample] if freeze else []
    if not freeze or not settled or any(needs(freeze, each) for each in settled):
        why = "This corpus needed no sample" if freeze and not settled else "The sample is not complete yet"
        raise CpTuiError(f"{why}, and only random sentences can measure the model.", "`cp-tui status` shows the stage.")
    both = (
        (freeze.suggestions.answer(at), each and each.answer) for at, each in zip(freeze.sample, settled, strict=True)
    )
    pairs = [(one, other) for one, other in both if isinstance(one, Entities) and isinstance(other, Entities)]
    if not pairs:
        raise CpTuiError("Every sampled sentence was skipped, so there is nothing to measure.")
    whose = "frozen" if freeze.overlap > 1 or freeze.from_people else "file's" if state.labelling.audit else "model's"
    claim = (
        f"Estimates for the {whose} entities on the {freeze.pool:,} sentences that were frozen, against the settled "
        f"answers on {len(pairs):,} random ones, with 95% intervals. The export also has people's corrections."
    )
    by_type = [scores(labels.name_of(label), pairs, label.__eq__) for label in labels.ids]
    return EntityScores(len(pairs), claim, by_type, scores(ALL_TYPES, pairs, bool))
