"""The seeded random orders of a labelling's units."""

import numpy as np

from cp_tui.seeding import digest
from cp_tui.study.labelling.corpus import Labelling


def random_order(purpose: str, labelling: Labelling, seed: int) -> np.ndarray:
    """One order of all units for each purpose and attempt. Starting again from a backup draws no luckier one."""
    attempt = [labelling.attempt] if labelling.attempt > 1 else []
    return np.random.default_rng(int(digest(purpose, labelling.uid, seed, *attempt), 16)).permutation(labelling.units)
