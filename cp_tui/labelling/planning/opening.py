"""The random rows that people answer while the model is still reading a table. It needs no torch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cp_tui.labelling.learning import settings
from cp_tui.labelling.learning.shared_words import shared_words
from cp_tui.labelling.planning.orders import random_order
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import FOR_THE_PILOT, OPENING, Batch, Work
from cp_tui.study.labelling.suggestions import SURE, Suggestions


def next_units(
    labelling: Labelling, seed: int, repeats: Mapping[int, int], asked: Collection[int], pilot: int = 0
) -> list[int]:
    """Those of a pilot of that size, which are the ones that it would have had after the reading, or else any."""
    found: dict[int, None] = {}
    for unit in random_order("pilot" if pilot else "opening", labelling, seed).tolist():
        first = repeats.get(unit, unit)
        if first not in asked:
            found[first] = None
        if len(found) == (pilot or settings.OPENING_BATCH):
            break
    return sorted(found)


def by_shared_words(labelling: Labelling, texts: Sequence[str]) -> np.ndarray:
    """Scores below any that shows as a probability. They order each text's short list until the model has loaded."""
    return shared_words(labelling, texts) / (4 * SURE)


def batch(labelling: Labelling, units: Sequence[int], chances: np.ndarray, is_a_pilot: bool = False) -> Batch:
    """`chances` has a row for each unit. Until the learner has run, the work to come is only a rule of thumb."""
    guesses = np.argsort(-chances, axis=1, kind="stable")[:, :MOST_CANDIDATES]
    listed = np.rint(SURE * np.take_along_axis(chances, guesses, axis=1)).astype(np.uint8)
    parts = (np.array(units, dtype="<u4"), guesses.astype("<u2"), listed)
    plain = Suggestions(parts[0].tobytes(), parts[1].tobytes(), parts[2].tobytes(), labelling.label_ids)
    suggestions = labelling.kind.before_learning(plain)
    prices = {it: _rule_of_thumb(replace(labelling, error=it)).plus(-len(units)) for it in labelling.goal.priced_bounds}
    work = _rule_of_thumb(labelling).plus(-len(units))
    return Batch(suggestions, work, FOR_THE_PILOT if is_a_pilot else OPENING, prices=prices)


def _rule_of_thumb(labelling: Labelling) -> Work:
    most = labelling.overlap * (labelling.units - labelling.most_wrong)
    usual = min(most, labelling.overlap * (settings.LAST_STAGES_WORK / labelling.error + labelling.units / 4))
    return Work(round(usual), round(usual * settings.LEARNING_RANGE[0] / 2), most)
