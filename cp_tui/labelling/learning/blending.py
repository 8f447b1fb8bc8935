"""Mixing a fine-tuned encoder's scores with the quick head's, if answers that neither has seen show that it helps."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, log_softmax

from cp_tui.labelling.learning import settings
from cp_tui.labelling.learning.learner import Learner, LearnerInputs
from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.study.labelling.tunings import Tuning

_STEPS_IN_A_NAT = 8


class Tuned(NamedTuple):
    record: Tuning
    steps: np.ndarray  # [unit, label]: logits, as small whole numbers

    @classmethod
    def unpacked(cls, record: Tuning, content: bytes) -> "Tuned":
        return cls(record, np.frombuffer(zlib.decompress(content), np.int8).reshape(-1, len(record.label_ids)))

    def logits(self, units: np.ndarray | slice) -> np.ndarray:
        return self.steps[units] / np.float32(_STEPS_IN_A_NAT)


def packed(logits: np.ndarray) -> bytes:
    return zlib.compress(np.rint(_STEPS_IN_A_NAT * logits).clip(-127, 127).astype(np.int8).tobytes())


class Blend(NamedTuple):
    tuned: Tuned
    of_quick: float  # the weights of the two logits
    of_tuned: float

    def logits(self, quick: np.ndarray, units: np.ndarray | slice, candidates: np.ndarray) -> np.ndarray:
        own = np.take_along_axis(self.tuned.logits(units), candidates.astype(int), axis=1)
        return self.of_quick * quick + self.of_tuned * own


def if_it_helps(
    tuned: Tuned,
    answers: SeveralLessons,
    quick_without: Callable[[np.ndarray], np.ndarray],
    independent: bool,
) -> Blend | None:
    """`quick_without` takes a mask of the answers, and gives their logits from a head that learned from the others."""
    units, wanted, unknown = answers
    unseen = ~np.isin(units, tuned.record.units) & ~unknown.any(axis=1)
    if unseen.sum() < settings.LEAST_HELD_OUT:
        return None
    quick: np.ndarray = np.zeros(wanted.shape, dtype=np.float32)
    for half in (unseen & (np.cumsum(unseen) % 2 == side) for side in (0, 1)):
        quick[half] = quick_without(half)
    quick, own, wanted = quick[unseen], tuned.logits(units[unseen]), wanted[unseen]

    def fitted(hints: np.ndarray, trust: settings.Prior) -> tuple[Blend, float]:
        """The weights, and the surprise of the answers under them."""
        seen = LearnerInputs(np.indices(wanted.shape)[1], quick, np.zeros_like(quick), quick[:, :0], (), hints)
        how = settings.FOR_A_BLEND._replace(independent=independent, model_trust=trust)
        of_quick, _, of_tuned = Learner(seen, wanted, quick.shape[1], how).weights.trust.tolist()
        logits = of_quick * quick + of_tuned * hints
        log_p = log_expit(np.where(wanted, logits, -logits)) if independent else log_softmax(logits, axis=1) * wanted
        return Blend(tuned, of_quick, of_tuned), -float(log_p.sum())

    blend, surprise = fitted(own, settings.FOR_A_BLEND.model_trust)
    _, alone = fitted(np.zeros_like(own), settings.FOR_A_BLEND.model_trust._replace(mean=1))
    return blend if blend.of_tuned > 0 and surprise < alone - settings.LEAST_GAIN else None
