"""The next step of a labelling: another batch to learn from, or the freeze."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling import sample_size, settings
from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook
from cp_tui.seeding import digest
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import SURE, Batch, Freeze

_PROGRAM = version("cp-tui")


def next_step(
    labelling: Labelling, features: Features, batches: Sequence[Batch], settled: Mapping[int, Settled], seed: int
) -> Batch | Freeze:
    labelled = {unit: label for unit, each in settled.items() for label in each.answer.labels}
    skipped = [unit for unit in settled if unit not in labelled]
    outlook = Outlook.after(features, labelled, labelling)
    pace = settings.BY_UNIT[labelling.noun]
    judged, found, expected = _recent_errors(batches, labelled)
    outlook = outlook._replace(
        risk=(outlook.risk * (found + settings.ERRORS_ASSUMED) / (expected + settings.ERRORS_ASSUMED)).clip(max=1)
    )
    fruitless = judged >= settings.SMALLEST_BATCH and found < judged * settings.POOR_YIELD
    fresh = np.ones(features.count, dtype=bool)
    fresh[[*labelled, *skipped, *(unit for batch in batches for unit in batch.suggestions.units)]] = False
    in_pool = fresh.copy()
    in_pool[list(skipped)] = True
    ties = _generator("ties", labelling, seed).permutation(features.count)
    order = ties[np.argsort(outlook.doubt[ties], kind="stable")]
    pool = order[in_pool[order]]
    excess = float(outlook.risk[pool].sum()) - pace.freezing_share * labelling.most_wrong
    if fresh.any() and excess > 0 and not fruitless:
        size = max(settings.SMALLEST_BATCH, round(pace.growth * len(labelled)))
        chosen = _varied(order[fresh[order]][::-1], features, size, labelling.audit)
        usual = excess * settings.JUDGMENTS_PER_ERROR[bool(labelled)] + settings.LAST_STAGES_WORK / labelling.error
        work = min(round(usual), _plan(labelling, outlook.risk[pool]).work)
        return Batch(outlook.suggestions(np.sort(chosen), labelling.label_ids), max(0, work - len(chosen)))
    return freeze(labelling, outlook, pool, seed)


def freeze(labelling: Labelling, outlook: Outlook, pool: np.ndarray, seed: int) -> Freeze:
    """`pool` holds the unjudged units, the least doubtful first. All others stand after any cut."""
    plan = _plan(labelling, outlook.risk[pool])
    # One random order of all units, which nothing else sees. Starting again from a backup draws no luckier sample.
    turns = _generator("sample", labelling, seed).permutation(labelling.units)
    sample = np.sort(np.argsort(turns[pool])[: plan.sample])
    order = np.concatenate([pool, np.setdiff1d(np.arange(labelling.units), pool)])
    frozen, work = outlook.suggestions(order, labelling.label_ids), plan.work - plan.sample
    return Freeze(frozen, labelling.error, len(pool), sample.tolist(), plan.allowed, work, _PROGRAM)


def _plan(labelling: Labelling, risks: np.ndarray) -> sample_size.SamplePlan:
    """The plan errs towards a larger sample, since an early cut costs far more."""
    return sample_size.plan(risks + settings.HIDDEN_SHARE_OF_THE_BOUND * float(labelling.error), labelling.most_wrong)


def _generator(purpose: str, labelling: Labelling, seed: int) -> np.random.Generator:
    return np.random.default_rng(int(digest(purpose, labelling.uid, seed), 16))


def _recent_errors(batches: Sequence[Batch], labelled: Mapping[int, str]) -> tuple[int, int, float]:
    """In the latest batches: the units labelled, the errors found among them, and those that the learner expected."""
    judged, found, expected = 0, 0, 0.0
    for batch in [batch for batch in batches if batch.suggestions.units][-settings.RECENT_BATCHES :]:
        for place, unit in enumerate(batch.suggestions.units):
            if unit in labelled:
                guess, chance = batch.suggestions.candidates(place)[0]
                judged, found, expected = judged + 1, found + (guess != labelled[unit]), expected + 1 - chance / SURE
    return judged, found, expected


def _varied(most_doubtful: np.ndarray, features: Features, size: int, audit: bool) -> np.ndarray:
    """Choose few uses of any one word, since the first may settle the rest. In an audit each error stands alone."""
    most = size if audit else math.ceil(size / settings.SMALLEST_BATCH)
    uses: Counter[int] = Counter()
    chosen = []
    near = most_doubtful[: 20 * size]
    for unit, word in zip(near, features.spelling[near, 0].tolist(), strict=True):
        uses[word] += 1
        if uses[word] <= most:
            chosen.append(unit)
    return np.array(chosen[:size])
