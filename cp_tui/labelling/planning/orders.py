"""The random orders of a labelling's units, and the draw of its sample."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cp_tui.annotation.opinions import KEPT, REVIEW, Settled
from cp_tui.seeding import digest
from cp_tui.study.labelling.corpus import Labelling

_SEED_DIGITS = 13  # So many hexadecimal digits survive any reader of JSON.


def random_order(purpose: str, labelling: Labelling, seed: int) -> np.ndarray:
    """One order of all units for each purpose and attempt. No bound rests on it, since a model may have seen it."""
    attempt = [labelling.attempt] if labelling.attempt > 1 else []
    return np.random.default_rng(int(digest(purpose, labelling.uid, seed, *attempt), 16)).permutation(labelling.units)


def sample_seed(labelling: Labelling, chosen_seed: int) -> int:
    """The seed of the present attempt's sample. It tells nothing of another attempt's.

    All that the labelling started from is mixed in, so that even with a chosen seed, a model or a file that has
    learned from one sample meets another. The uid covers the file's texts, labels and confidences.
    """
    start = (labelling.uid, sorted(labelling.taggers.values()), list(labelling.first_ids))
    return int(digest("sample", labelling.random_value or chosen_seed, *start, labelling.attempt)[:_SEED_DIGITS], 16)


def with_unasked_answers(labelling: Labelling, settled: Mapping[int, Settled]) -> Labelling:
    """For `sample_seed`. Whoever saw the sample in a copy or a simulation may have corrected just those units.

    That takes a file, a changed answer or a review, so each of those leads to another sample.
    """
    unasked = sorted(
        (unit, opinion.answer.key)
        for unit, each in settled.items()
        for opinion in (each.by, *each.opinions)
        if opinion.stage in (KEPT, REVIEW) or opinion.edit
    )
    return replace(labelling, uid=digest(labelling.uid, unasked)) if unasked else labelling


def draw_sample(seed: int, units: int, pool: np.ndarray, size: int) -> np.ndarray:
    """The sampled places in the pool. The manual gives this rule, so that a referee can repeat the draw."""
    tickets = np.frombuffer(hashlib.shake_256(str(seed).encode()).digest(8 * units), ">u8")
    return np.sort(np.argsort(tickets[pool], kind="stable")[:size])
