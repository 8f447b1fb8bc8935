"""The next step of a labelling: another batch to learn from, or the freeze."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.labelling import sample_size
from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook
from cp_tui.seeding import digest
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import SURE, Batch, Freeze

_SMALLEST_BATCH = 50
_RECENT_BATCHES, _ERRORS_ASSUMED = 2, 5
_POOR_YIELD = 0.1  # Learning also ends once fewer of the most doubtful units than this are wrong.
_HIDDEN_SHARE_OF_THE_BOUND = 0.2  # Some errors hide among the units that the learner is sure of.
# For the estimate on screen: the usual work, before any answer and after some. The last is divided by the error rate.
_JUDGMENTS_PER_ERROR, _LAST_STAGES_WORK = (1.1, 3), 20


class _Pace(NamedTuple):
    growth: float  # of the labelled units, with each batch
    # The cut will leave about this share of the errors that are allowed, as the learner counts them. Until then a
    # doubtful unit needs a person in any case, and may as well teach the learner.
    freezing_share: float


_FOR_WORDS, _FOR_ROWS = _Pace(0.2, 0.5), _Pace(0.1, 0.7)


def next_step(
    labelling: Labelling,
    evidence: Features,
    batches: Sequence[Batch],
    labelled: Mapping[int, int],
    skipped: Sequence[int],
    seed: int,
) -> Batch | Freeze:
    outlook = Outlook.after(evidence, labelled, labelling.task)
    pace = _FOR_ROWS if labelling.task.scope.is_whole else _FOR_WORDS
    judged, found, expected = _recent_errors(batches, labelled)
    outlook = outlook._replace(
        risk=(outlook.risk * (found + _ERRORS_ASSUMED) / (expected + _ERRORS_ASSUMED)).clip(max=1)
    )
    fruitless = judged >= _SMALLEST_BATCH and found < judged * _POOR_YIELD
    fresh = np.ones(evidence.count, dtype=bool)
    fresh[[*labelled, *skipped, *(unit for batch in batches for unit in batch.suggestions.units)]] = False
    in_pool = fresh.copy()
    in_pool[list(skipped)] = True
    ties = _generator("ties", labelling, seed).permutation(evidence.count)
    order = ties[np.argsort(outlook.doubt[ties], kind="stable")]
    pool = order[in_pool[order]]
    excess = float(outlook.risk[pool].sum()) - pace.freezing_share * labelling.most_wrong
    if fresh.any() and excess > 0 and not fruitless:
        size = max(_SMALLEST_BATCH, round(pace.growth * len(labelled)))
        chosen = _varied(order[fresh[order]][::-1], evidence, size, labelling.audit)
        usual = excess * _JUDGMENTS_PER_ERROR[bool(labelled)] + _LAST_STAGES_WORK / labelling.error
        work = min(round(usual), _plan(labelling, outlook.risk[pool]).work)
        return Batch(outlook.suggestions(np.sort(chosen)), max(0, work - len(chosen)))
    return freeze(labelling, outlook, pool, seed)


def freeze(labelling: Labelling, outlook: Outlook, pool: np.ndarray, seed: int) -> Freeze:
    """`pool` holds the unjudged units, the least doubtful first. All others stand after any cut."""
    plan = _plan(labelling, outlook.risk[pool])
    # One random order of all units, which nothing else sees. Starting again from a backup draws no luckier sample.
    turns = _generator("sample", labelling, seed).permutation(labelling.units)
    sample = np.sort(np.argsort(turns[pool])[: plan.sample])
    order = np.concatenate([pool, np.setdiff1d(np.arange(labelling.units), pool)])
    work = plan.work - plan.sample
    return Freeze(outlook.suggestions(order), labelling.error, len(pool), sample.tolist(), plan.allowed, work)


def _plan(labelling: Labelling, risks: np.ndarray) -> sample_size.SamplePlan:
    """It errs towards a larger sample, since an early cut costs far more."""
    return sample_size.plan(risks + _HIDDEN_SHARE_OF_THE_BOUND * float(labelling.error), labelling.most_wrong)


def _generator(purpose: str, labelling: Labelling, seed: int) -> np.random.Generator:
    return np.random.default_rng(int(digest(purpose, labelling.uid, seed), 16))


def _recent_errors(batches: Sequence[Batch], labelled: Mapping[int, int]) -> tuple[int, int, float]:
    """In the latest batches: the units labelled, the errors found among them, and those that the learner expected."""
    judged, found, expected = 0, 0, 0.0
    for batch in [batch for batch in batches if batch.suggestions.units][-_RECENT_BATCHES:]:
        for place, unit in enumerate(batch.suggestions.units):
            if unit in labelled:
                guess, chance = next(batch.suggestions.rows(place))
                judged, found, expected = judged + 1, found + (guess != labelled[unit]), expected + 1 - chance / SURE
    return judged, found, expected


def _varied(most_doubtful: np.ndarray, evidence: Features, size: int, audit: bool) -> np.ndarray:
    """Few uses of any one word, since the first may settle the rest. An audit's errors are each their own."""
    most = size if audit else math.ceil(size / _SMALLEST_BATCH)
    uses: Counter[int] = Counter()
    chosen = []
    near = most_doubtful[: 20 * size]
    for unit, word in zip(near, evidence.spelling[near, 0].tolist(), strict=True):
        uses[word] += 1
        if uses[word] <= most:
            chosen.append(unit)
    return np.array(chosen[:size])
